//! The games in play, which outlive any one connection.
//!
//! A move is sent only in answer to a `turn` that was read on the present connection. So after a reconnect a move that
//! was lost is sent again, and one that had arrived is not.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use fairply_protocol::{self as wire, Clock, Feature, FromBot, GameStart, Ready, Welcome};
use tokio::task::JoinSet;

use crate::{
    bot_instance::{Answer, BotFactory, BotInstance, answer_turn},
    readiness::Readiness,
    turn::Turn,
};

/// Runs the bot for each turn on a blocking thread, and gathers the messages to send.
pub(crate) struct ActiveGames {
    factory: BotFactory,
    pace: Duration,
    by_id: HashMap<String, ActiveGame>,
    move_tasks: JoinSet<MoveResult>,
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
    start: Arc<GameStart>,
    /// Absent before the first turn, and while a thread has it.
    instance: Option<BotInstance>,
    thinking: bool,
    /// The ply that the present connection waits for.
    awaited_ply: Option<u32>,
    /// A turn that came while a thread had the bot.
    queued_turn: Option<(wire::Turn, Instant)>,
    last_answer: Option<Answer>,
}

/// What the thread that ran the bot for a turn returns.
struct MoveResult {
    game_id: String,
    instance: Option<BotInstance>,
    answer: Answer,
}

impl ActiveGame {
    fn new(start: GameStart) -> Self {
        Self {
            start: Arc::new(start),
            instance: None,
            thinking: false,
            awaited_ply: None,
            queued_turn: None,
            last_answer: None,
        }
    }

    /// Adds the move of `ply` to the game's moves, if it is the next one.
    fn record_move(&mut self, ply: u32, played: Option<&String>) {
        if let Some(played) = played
            && self.start.moves.len() == ply as usize
        {
            Arc::make_mut(&mut self.start).moves.push(played.clone());
        }
    }

    /// The last answer's message, if the arbiter is waiting for just that.
    fn take_due_answer(&mut self) -> Option<String> {
        let answer = self
            .last_answer
            .clone()
            .filter(|answer| self.awaited_ply == Some(answer.ply))?;
        self.awaited_ply = None;
        self.record_move(answer.ply, answer.played.as_ref());
        Some(answer.message)
    }
}

impl ActiveGames {
    pub fn new(factory: BotFactory, pace: Duration) -> Self {
        Self {
            factory,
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

    /// Notes what the arbiter understands.
    pub fn welcome(&mut self, welcome: &Welcome) {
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
        let ready = if let Some(game) = self.by_id.get_mut(&game_id) {
            game.start = Arc::new(start);
            Some(game_id)
        } else {
            self.by_id.insert(game_id.clone(), ActiveGame::new(start));
            self.readiness.game_started(game_id)
        };
        self.send_ready(ready);
    }

    fn send_ready(&mut self, game_id: Option<String>) {
        if self.sends_ready
            && let Some(game_id) = game_id
        {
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

    pub fn on_turn(&mut self, message: wire::Turn, read_at: Instant) {
        self.readiness.forget(&message.game_id);
        let game = self
            .by_id
            .entry(message.game_id.clone())
            .or_insert_with(|| ActiveGame::new(start_of(&message)));
        game.record_move(message.ply.wrapping_sub(1), message.last_move.as_ref());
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
                game: game.start.clone(),
                read_at,
                info: Default::default(),
            };
            let factory = self.factory.clone();
            let mut instance = game.instance.take();
            let pace = self.pace;
            self.move_tasks.spawn_blocking(move || {
                let answer = answer_turn(&factory, &mut instance, turn, pace);
                MoveResult {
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
                        let ready = self.readiness.game_closed();
                        self.send_ready(ready);
        return;
                    }
                    else => return std::future::pending().await,
                };
        let mut next = Some(first);
        while let Some(joined) = next {
            if let Ok(result) = joined {
                self.on_move_result(result);
            }
            next = self.move_tasks.try_join_next();
        }
    }

    fn on_move_result(&mut self, result: MoveResult) {
        let Some(game) = self.by_id.get_mut(&result.game_id) else {
            self.drop_in_background(result.instance);
            return;
        };
        game.thinking = false;
        game.instance = result.instance;
        game.last_answer = Some(result.answer);
        match game.queued_turn.take() {
            Some((message, read_at)) => self.on_turn(message, read_at),
            None => self.outbox.extend(game.take_due_answer()),
        }
    }
}

/// Stands in for the `game_start` of a lone `turn`, such as one that is fed to a bot in a debugger.
fn start_of(turn: &wire::Turn) -> GameStart {
    GameStart {
        game_id: turn.game_id.clone(),
        game: turn.game.clone(),
        seat: turn.seat,
        opponent: None,
        clock: Clock::PerMove { move_ms: turn.time_ms },
        moves: Vec::new(),
        seed: 0,
        seats: 0,
        players: Vec::new(),
    }
}
