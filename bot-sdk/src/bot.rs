//! The three kinds of player, and how each reads a turn.

use fairply_games::{Game, Metric, Spec, sokoban::Level};
use serde_json::Value;

use crate::{bot_instance::BotInstance, turn::Turn};

/// A player of the game `G`. Any function or closure with the signature of [`choose`](Self::choose) is one.
///
/// Each game has its own value, so `self` can hold what is learnt from move to move.
pub trait Bot<G: Game>: Send + 'static {
    /// The move to play in `position`, which has at least one. It may block until the turn's deadline.
    fn choose(&mut self, position: &G, turn: &mut Turn) -> G::Move;
}

impl<G: Game, F: FnMut(&G, &mut Turn) -> G::Move + Send + 'static> Bot<G> for F {
    fn choose(&mut self, position: &G, turn: &mut Turn) -> G::Move {
        self(position, turn)
    }
}

/// A Sokoban solver. Any function or closure with the signature of [`solve`](Self::solve) is one.
pub trait Solver: Send + 'static {
    /// A solution in LURD text, or `None` to give the level up. It may block until the turn's deadline.
    fn solve(&mut self, level: &Level, metric: Metric, turn: &mut Turn) -> Option<String>;
}

impl<F: FnMut(&Level, Metric, &mut Turn) -> Option<String> + Send + 'static> Solver for F {
    fn solve(&mut self, level: &Level, metric: Metric, turn: &mut Turn) -> Option<String> {
        self(level, metric, turn)
    }
}

/// A position as the protocol sends it, in a game whose rules this SDK need not know.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Untyped {
    /// The game's own description of the position.
    pub state: Value,
    /// The legal moves. It is empty in a game that cannot list them.
    pub legal: Vec<String>,
    /// The move that led here, unless the game is hidden.
    pub last_move: Option<String>,
}

/// Keeps a position in step by replaying the game's moves, which unlike `state` say everything about it.
pub(crate) fn typed_instance<G: Game>(mut bot: impl Bot<G>, first: &Turn) -> Result<BotInstance, String> {
    let mut position = G::from_spec(&spec_of(first)?).ok_or_else(|| format!("{} is not {}", first.game(), G::NAME))?;
    if let Some(start) = first.start() {
        position = position.starting_at(start).map_err(|why| why.to_string())?;
    }
    Ok(Box::new(move |turn| {
        for text in turn.game.moves.iter().skip(position.ply() as usize) {
            let mv = position.parse_legal(text).map_err(|illegal| illegal.to_string())?;
            position.play_unchecked(mv);
        }
        if position.ply() != turn.ply() {
            let remedy = "send game_start first, as `fairply show --turn PLY --with-start` does";
            return Err(format!("the moves before ply {} are not known; {remedy}", turn.ply()));
        }
        Ok(Some(bot.choose(&position, turn).to_string()))
    }))
}

pub(crate) fn untyped_instance(mut bot: impl FnMut(&Untyped, &mut Turn) -> String + Send + 'static) -> BotInstance {
    Box::new(move |turn| {
        let state = serde_json::from_str(turn.message.state.get()).map_err(|error| error.to_string())?;
        let position = Untyped {
            state,
            legal: turn.message.legal.take().unwrap_or_default(),
            last_move: turn.message.last_move.take(),
        };
        Ok(Some(bot(&position, turn)))
    })
}

pub(crate) fn solver_instance(mut solver: impl Solver) -> BotInstance {
    Box::new(move |turn| {
        let metric = spec_of(turn)?.sokoban_metric().unwrap_or_default();
        let level = serde_json::from_str(turn.message.state.get()).map_err(|why| format!("bad level: {why}"))?;
        Ok(solver.solve(&level, metric, turn))
    })
}

fn spec_of(turn: &Turn) -> Result<Spec, String> {
    turn.game()
        .parse()
        .map_err(|why| format!("{why}; build the bot with a newer fairply-sdk"))
}
