//! The games in play, which outlive any one connection.
//!
//! A move is sent only in answer to a `turn` that was read on the present connection. So after a reconnect a move that
//! was lost is sent again, and one that had arrived is not.

use std::{
    collections::HashMap,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::{Duration, Instant},
};

use fairply_protocol::{self as wire, Feature, FromBot, GameStart, Ready, Welcome};
use tokio::task::JoinSet;

use crate::{
    bot_instance::{Answer, BotFactories, BotInstance, answer_turn},
    known_game::KnownGame,
    readiness::Readiness,
    turn::Turn,
};

/// Runs the bot for each turn on a blocking thread, and gathers the messages to send.
pub(crate) struct ActiveGames {
    factories: Arc<BotFactories>,
    /// The bot's name, as the arbiter spells it.
    name: String,
    pace: Duration,
    by_id: HashMap<String, ActiveGame>,
    move_tasks: JoinSet<TaskResult>,
    /// The bots of finished games, while they are being dropped.
    drop_tasks: JoinSet<()>,
    readiness: Readiness,
    /// Whether the present connection's arbiter waits for `ready`.
    sends_ready: bool,
    idle_since: Instant,
    /// Messages to send on the present connection.
    pub outbox: Vec<String>,
}

struct ActiveGame {
    known: KnownGame,
    /// Absent until it is made, and while a thread has it.
    instance: Option<BotInstance>,
    thinking: bool,
    /// The ply that the present connection waits for.
    awaited_ply: Option<u32>,
    /// A turn that came while a thread had the bot.
    queued_turn: Option<(wire::Turn, Instant)>,
    last_answer: Option<Answer>,
}

/// What a thread that had the bot returns.
struct TaskResult {
    game_id: String,
    instance: Option<BotInstance>,
    /// `None` if the thread only made the bot.
    answer: Option<Answer>,
}

impl ActiveGame {
    fn new(known: KnownGame) -> Self {
        Self {
            known,
            instance: None,
            thinking: false,
            awaited_ply: None,
            queued_turn: None,
            last_answer: None,
        }
    }

    /// The last answer's message, if the arbiter is waiting for just that.
    fn take_due_answer(&mut self) -> Option<String> {
        let answer = self
            .last_answer
            .clone()
            .filter(|answer| self.awaited_ply == Some(answer.ply))?;
        self.awaited_ply = None;
        self.known.record_move(answer.ply, answer.played.as_ref());
        Some(answer.message)
    }
}

impl ActiveGames {
    pub fn new(factories: BotFactories, pace: Duration) -> Self {
        Self {
            factories: Arc::new(factories),
            name: String::new(),
            pace,
            by_id: HashMap::new(),
            move_tasks: JoinSet::new(),
            drop_tasks: JoinSet::new(),
            readiness: Readiness::default(),
            sends_ready: false,
            idle_since: Instant::now(),
            outbox: Vec::new(),
        }
    }

    /// Since when there has been no game.
    pub fn idle_since(&self) -> Option<Instant> {
        self.by_id.is_empty().then_some(self.idle_since)
    }

    /// Whether a turn is still to be answered.
    pub fn has_unanswered_turn(&self) -> bool {
        self.by_id.values().any(|game| game.awaited_ply.is_some())
    }

    /// Notes what the arbiter understands, and what it calls the bot.
    pub fn welcome(&mut self, welcome: &Welcome) {
        self.name.clone_from(&welcome.name);
        self.sends_ready = welcome.offers(Feature::Ready);
    }

    /// Begins a new connection, on which only the games in `resumed` go on.
    pub fn resume(&mut self, resumed: &[String]) {
        self.outbox.clear();
        let ended: Vec<_> = self.by_id.keys().filter(|id| !resumed.contains(id)).cloned().collect();
        for id in &ended {
            self.end(id);
        }
        for game in self.by_id.values_mut() {
            game.awaited_ply = None;
            game.queued_turn = None;
        }
    }

    pub fn start(&mut self, start: GameStart) {
        let game_id = start.game_id.clone();
        let known = KnownGame::new(start, &self.name);
        if let Some(game) = self.by_id.get_mut(&game_id) {
            game.known = known;
            self.send_ready(game_id);
            return;
        }
        self.by_id.insert(game_id.clone(), ActiveGame::new(known));
        if let Some(game_id) = self.readiness.game_started(game_id) {
            self.get_ready(game_id);
        }
    }

    /// Makes the game's bot if it is an untyped one, and then says `ready`.
    fn get_ready(&mut self, game_id: String) {
        let Some(game) = self.by_id.get_mut(&game_id) else {
            return;
        };
        let spec = game.known.start().game.clone();
        let Some(factory) = self.factories.untyped_for(&spec).cloned() else {
            self.send_ready(game_id);
            return;
        };
        game.thinking = true;
        self.move_tasks.spawn_blocking(move || TaskResult {
            game_id,
            // After a panic the first turn tries again, and reports it.
            instance: catch_unwind(AssertUnwindSafe(|| factory(&spec))).ok(),
            answer: None,
        });
    }

    fn send_ready(&mut self, game_id: String) {
        if self.sends_ready {
            self.outbox.push(FromBot::Ready(Ready { game_id }).to_json());
        }
    }

    pub fn end(&mut self, game_id: &str) {
        let Some(game) = self.by_id.remove(game_id) else { return };
        self.idle_since = Instant::now();
        self.readiness.forget(game_id);
        if game.thinking || game.instance.is_some() {
            self.readiness.game_closing();
        }
        if game.instance.is_some() {
            self.drop_in_background(game.instance);
        }
    }

    /// Dropping a bot runs its code, which may be slow or panic, so that too stays off the socket's task.
    fn drop_in_background(&mut self, instance: Option<BotInstance>) {
        self.drop_tasks.spawn_blocking(move || drop(instance));
    }

    pub fn on_turn(&mut self, mut message: wire::Turn, read_at: Instant) {
        self.readiness.forget(&message.game_id);
        let game = self
            .by_id
            .entry(message.game_id.clone())
            .or_insert_with(|| ActiveGame::new(KnownGame::of_turn(&message)));
        game.known.read_turn(&mut message);
        self.take_turn(message, read_at);
    }

    fn take_turn(&mut self, message: wire::Turn, read_at: Instant) {
        let Some(game) = self.by_id.get_mut(&message.game_id) else {
            return;
        };
        game.awaited_ply = Some(message.ply);
        if let Some(answer) = game.take_due_answer() {
            self.outbox.push(answer);
        } else if game.thinking {
            game.queued_turn = Some((message, read_at));
        } else {
            game.thinking = true;
            let game_id = message.game_id.clone();
            let turn = Turn {
                message,
                game: game.known.start().clone(),
                read_at,
                info: Default::default(),
            };
            let factories = self.factories.clone();
            let mut instance = game.instance.take();
            let pace = self.pace;
            self.move_tasks.spawn_blocking(move || {
                let answer = Some(answer_turn(&factories, &mut instance, turn, pace));
                TaskResult {
                    game_id,
                    instance,
                    answer,
                }
            });
        }
    }

    /// Waits for a blocking task to finish, and puts every answer that is ready in the outbox. Safe to cancel.
    pub async fn wait_for_task(&mut self) {
        let first = tokio::select! {
            Some(first) = self.move_tasks.join_next() => first,
            Some(_) = self.drop_tasks.join_next() => {
                if let Some(game_id) = self.readiness.game_closed() {
                    self.get_ready(game_id);
                }
                return;
            }
            else => return std::future::pending().await,
        };
        let mut next = Some(first);
        while let Some(joined) = next {
            if let Ok(result) = joined {
                self.on_task_result(result);
            }
            next = self.move_tasks.try_join_next();
        }
    }

    fn on_task_result(&mut self, result: TaskResult) {
        if result.answer.is_none() && self.by_id.contains_key(&result.game_id) {
            self.send_ready(result.game_id.clone());
        }
        let Some(game) = self.by_id.get_mut(&result.game_id) else {
            self.drop_in_background(result.instance);
            return;
        };
        game.thinking = false;
        game.instance = result.instance;
        game.last_answer = result.answer;
        match game.queued_turn.take() {
            Some((message, read_at)) => self.take_turn(message, read_at),
            None => self.outbox.extend(game.take_due_answer()),
        }
    }
}
