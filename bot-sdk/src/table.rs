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
    Turn,
    readiness::Readiness,
    thinking::{Answer, Factory, Mind, think},
};

pub(crate) struct Table {
    factory: Factory,
    pace: Duration,
    games: HashMap<String, Game>,
    thoughts: JoinSet<Thought>,
    /// The bots of finished games, while they are being dropped.
    discards: JoinSet<()>,
    readiness: Readiness,
    /// Whether the present connection's arbiter waits for `ready`.
    says_ready: bool,
    idle_since: Instant,
    /// Messages to send on the present connection.
    pub outbox: Vec<String>,
}

struct Game {
    start: Arc<GameStart>,
    /// Absent before the first turn, and while a thread has it.
    mind: Option<Mind>,
    thinking: bool,
    /// The ply that the present connection waits for.
    asked: Option<u32>,
    /// A turn that came while the mind was away.
    queued: Option<(wire::Turn, Instant)>,
    last_answer: Option<Answer>,
}

/// What a thread hands back.
pub(crate) struct Thought {
    game_id: String,
    mind: Option<Mind>,
    answer: Answer,
}

impl Game {
    fn new(start: GameStart) -> Self {
        Self { start: Arc::new(start), mind: None, thinking: false, asked: None, queued: None, last_answer: None }
    }

    fn record(&mut self, ply: u32, played: Option<&String>) {
        if self.start.moves.len() == ply as usize {
            Arc::make_mut(&mut self.start).moves.extend(played.cloned());
        }
    }

    /// The last answer's message, if the arbiter is waiting for just that.
    fn take_due_answer(&mut self) -> Option<String> {
        let answer = self.last_answer.clone().filter(|answer| self.asked == Some(answer.ply))?;
        self.asked = None;
        self.record(answer.ply, answer.played.as_ref());
        Some(answer.message)
    }
}

impl Table {
    pub fn new(factory: Factory, pace: Duration) -> Self {
        Self {
            factory,
            pace,
            games: HashMap::new(),
            thoughts: JoinSet::new(),
            discards: JoinSet::new(),
            readiness: Readiness::default(),
            says_ready: false,
            idle_since: Instant::now(),
            outbox: Vec::new(),
        }
    }

    /// Since when there has been no game.
    pub fn idle_since(&self) -> Option<Instant> {
        self.games.is_empty().then_some(self.idle_since)
    }

    /// Whether a turn is still to be answered.
    pub fn owes_a_move(&self) -> bool {
        self.games.values().any(|game| game.asked.is_some())
    }

    /// Notes what the arbiter understands.
    pub fn welcome(&mut self, welcome: &Welcome) {
        self.says_ready = welcome.offers(Feature::Ready);
    }

    /// Begins a new connection, on which only the games in `resumed` go on.
    pub fn resume(&mut self, resumed: &[String]) {
        self.outbox.clear();
        let ended: Vec<_> = self.games.keys().filter(|id| !resumed.contains(id)).cloned().collect();
        ended.iter().for_each(|id| self.end(id));
        for game in self.games.values_mut() {
            (game.asked, game.queued) = (None, None);
        }
    }

    pub fn start(&mut self, start: GameStart) {
        let game_id = start.game_id.clone();
        let ready = if let Some(game) = self.games.get_mut(&game_id) {
            game.start = Arc::new(start);
            Some(game_id)
        } else {
            self.games.insert(game_id.clone(), Game::new(start));
            self.readiness.game_started(game_id)
        };
        self.say_ready(ready);
    }

    fn say_ready(&mut self, game_id: Option<String>) {
        if let Some(game_id) = game_id.filter(|_| self.says_ready) {
            self.outbox.push(FromBot::Ready(Ready { game_id }).to_json());
        }
    }

    pub fn end(&mut self, game_id: &str) {
        let Some(game) = self.games.remove(game_id) else { return };
        self.idle_since = Instant::now();
        self.readiness.forget(game_id);
        if game.thinking || game.mind.is_some() {
            self.readiness.game_closing();
        }
        if game.mind.is_some() {
            self.discard(game.mind);
        }
    }

    /// Dropping a bot runs its code, which may be slow or panic, so that too stays off the socket's task.
    fn discard(&mut self, mind: Option<Mind>) {
        self.discards.spawn_blocking(move || drop(mind));
    }

    pub fn ask(&mut self, message: wire::Turn, read_at: Instant) {
        self.readiness.forget(&message.game_id);
        let game = self.games.entry(message.game_id.clone()).or_insert_with(|| Game::new(start_of(&message)));
        game.record(message.ply.wrapping_sub(1), message.last_move.as_ref());
        game.asked = Some(message.ply);
        if let Some(answer) = game.take_due_answer() {
            self.outbox.push(answer);
        } else if game.thinking {
            game.queued = Some((message, read_at));
        } else {
            game.thinking = true;
            let game_id = message.game_id.clone();
            let turn = Turn { message, game: game.start.clone(), read_at, info: Default::default() };
            let (factory, mut mind, pace) = (self.factory.clone(), game.mind.take(), self.pace);
            self.thoughts.spawn_blocking(move || {
                let answer = think(&factory, &mut mind, turn, pace);
                Thought { game_id, mind, answer }
            });
        }
    }

    /// Waits for a thread to finish, and puts every answer that is ready in the outbox. Safe to cancel.
    pub async fn collect(&mut self) {
        let first = tokio::select! {
            Some(first) = self.thoughts.join_next() => first,
            Some(_) = self.discards.join_next() => {
                let ready = self.readiness.game_closed();
                return self.say_ready(ready);
            }
            else => return std::future::pending().await,
        };
        let mut next = Some(first);
        while let Some(joined) = next {
            joined.into_iter().for_each(|thought| self.accept(thought));
            next = self.thoughts.try_join_next();
        }
    }

    fn accept(&mut self, thought: Thought) {
        let Some(game) = self.games.get_mut(&thought.game_id) else { return self.discard(thought.mind) };
        (game.thinking, game.mind, game.last_answer) = (false, thought.mind, Some(thought.answer));
        match game.queued.take() {
            Some((message, read_at)) => self.ask(message, read_at),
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
    }
}
