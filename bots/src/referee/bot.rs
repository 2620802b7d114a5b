//! `random` and `mcts` as untyped bots of the SDK.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use fairply_games::{Rng, two_player_games};
use fairply_match::{Catalogue, RefereeGame, SeatId};
use fairply_protocol::excerpt;
use fairply_sdk::{Client, Turn, Untyped};

use super::{
    searchable::search_obstacle,
    searcher::{Findings, Question, Searcher},
};
use crate::time_management::thinking_time;

/// How long `ready` waits for the referee to start. It is less than an arbiter waits by default.
const MAX_START_WAIT: Duration = Duration::from_secs(4);

/// Has `client` play at random in every game that lists its moves and has no other bot.
pub(crate) fn install_random(client: Client) -> Client {
    client.untyped_bot(|position: &Untyped, turn: &mut Turn| random_move(position, turn))
}

/// Has `client` offer the referees' games that can be searched, beside the built-in ones.
pub(crate) fn install_mcts(playouts: Option<u64>, games: &Catalogue, client: Client) -> Client {
    let hellos = games.referees().map(|referee| &referee.hello);
    let searchable = hellos.filter(|hello| search_obstacle(hello).is_none());
    let built_in = two_player_games().map(str::to_owned);
    let client = client.games(built_in.chain(searchable.map(|hello| hello.name.clone())));
    let games = games.clone();
    let idle = IdleSearchers::default();
    client.untyped_bot_factory(move |spec| {
        let game = games.parse(spec).ok();
        let game = game.as_ref().and_then(|game| game.referee());
        let bot = MctsBot {
            searcher: game.map(|game| idle.take(game)),
            idle: idle.clone(),
            playouts,
        };
        move |position: &Untyped, turn: &mut Turn| bot.choose(position, turn)
    })
}

/// A stream for each ply, so that a game resumed after a reconnect goes on as it would have.
fn rng_of(turn: &Turn) -> Rng {
    Rng::new(turn.seed() ^ u64::from(turn.ply()) << 32)
}

fn random_move(position: &Untyped, turn: &Turn) -> String {
    match position.legal.len() {
        0 => String::new(),
        count => position.legal[rng_of(turn).below(count)].clone(),
    }
}

/// The searchers of finished games, whose referees are kept running for later ones.
#[derive(Clone, Default)]
struct IdleSearchers(Arc<Mutex<Vec<Searcher>>>);

impl IdleSearchers {
    fn lock(&self) -> MutexGuard<'_, Vec<Searcher>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A new searcher replaces an idle one, so there are never more than games were played at once.
    fn take(&self, game: &RefereeGame) -> Searcher {
        let mut idle = self.lock();
        let searcher = match idle.iter().position(|searcher| searcher.plays(game)) {
            Some(index) => idle.swap_remove(index),
            None => {
                idle.pop();
                Searcher::new(game)
            }
        };
        drop(idle);
        searcher.get_ready(MAX_START_WAIT);
        searcher
    }
}

/// One seat of one game.
struct MctsBot {
    /// `None` if its referee does not know the arbiter's spec.
    searcher: Option<Searcher>,
    idle: IdleSearchers,
    playouts: Option<u64>,
}

impl MctsBot {
    fn choose(&self, position: &Untyped, turn: &mut Turn) -> String {
        if position.legal.len() < 2 {
            return random_move(position, turn);
        }
        let findings = self.search(position, turn);
        if let Some(failure) = &findings.failure {
            let cause = excerpt(failure.lines().next().unwrap_or_default());
            turn.info("note", format!("the search failed: {cause}"));
        }
        if self.playouts.is_some() && !findings.is_complete {
            turn.info("truncated", true);
        }
        let Some(decision) = findings.best else {
            turn.info("nodes", 0);
            return random_move(position, turn);
        };
        for (key, value) in decision.info() {
            turn.info(key, value);
        }
        decision.mv
    }

    fn search(&self, position: &Untyped, turn: &Turn) -> Findings {
        let Some(searcher) = &self.searcher else {
            return Findings {
                failure: Some(format!("its own referee does not know {}", turn.game())),
                ..Findings::default()
            };
        };
        // A referee does not say how long its game can last.
        let thinking = thinking_time(turn.clock(), turn.time(), u32::MAX, self.playouts.is_some());
        searcher.ask(Question {
            moves: turn.moves().to_vec(),
            seat: SeatId(turn.seat() as u8),
            legal: position.legal.clone(),
            rng: rng_of(turn),
            playouts: self.playouts,
            deadline: turn.deadline() - turn.time() + thinking,
        })
    }
}

impl Drop for MctsBot {
    fn drop(&mut self) {
        self.idle.lock().extend(self.searcher.take());
    }
}
