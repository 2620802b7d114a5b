//! Pairs of games between two house bots, inside this process and with no clock.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    num::NonZero,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use fairply_games::{Game, Outcome, Rng, Seat, Visitor};

use super::Position;
use crate::Strategy;

/// Draws of an opening that may end the game before a shorter one is tried.
const MOST_REDRAWS: usize = 1000;
/// Room for the deepest search of the largest position type.
const STACK: usize = 8 << 20;

/// A finished game.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Played {
    /// Who won.
    pub outcome: Outcome,
    /// Its length, the opening included.
    pub plies: u32,
    /// A hash of its moves, to tell it from other games of the same run.
    pub fingerprint: u64,
}

/// A match whose result depends on these fields alone, whatever the machine.
#[derive(Debug, Clone, Copy)]
pub struct Duel {
    /// The players. Each needs a limit of its own, as nothing else stops it.
    pub strategies: [Strategy; 2],
    /// How many pairs to play.
    pub pairs: usize,
    /// The length of each pair's random opening. Openings may repeat.
    pub opening_plies: u32,
    /// Decides the openings and every tie-break.
    pub seed: u64,
}

impl Duel {
    /// Plays every pair from the unfinished `start` on all cores, and calls `on_pair` as each ends. The first
    /// strategy has seat 0 in a pair's first game, and seat 1 in its second.
    pub fn play(&self, start: &Position, on_pair: &(dyn Fn() + Sync)) -> Vec<[Played; 2]> {
        start.visit(Match { duel: self, on_pair })
    }

    fn play_pair<G: Game>(&self, start: &G, seed: u64) -> [Played; 2] {
        let rng = &mut Rng::new(seed);
        let opening = opening(start, self.opening_plies, rng);
        let [first, second] = self.strategies;
        [[first, second], [second, first]].map(|seated| play_game(opening.clone(), seated, rng))
    }
}

struct Match<'a> {
    duel: &'a Duel,
    on_pair: &'a (dyn Fn() + Sync),
}

impl Visitor for Match<'_> {
    type Output = Vec<[Played; 2]>;

    fn visit<G: Game>(self, start: G) -> Self::Output {
        let mut rng = Rng::new(self.duel.seed);
        let seeds: Vec<u64> = (0..self.duel.pairs).map(|_| rng.next_u64()).collect();
        on_every_core(&seeds, &|seed| {
            let pair = self.duel.play_pair(&start, seed);
            (self.on_pair)();
            pair
        })
    }
}

/// The result for each seed, in the seeds' order.
fn on_every_core(seeds: &[u64], play: &(dyn Fn(u64) -> [Played; 2] + Sync)) -> Vec<[Played; 2]> {
    let next = AtomicUsize::new(0);
    let work = || -> Vec<_> {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.map_while(|index| Some((index, play(*seeds.get(index)?)))).collect()
    };
    let mut played = thread::scope(|scope| {
        // This thread works too, so a system that refuses more threads only makes the match slower.
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let spawn = |_| thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work).ok();
        let others: Vec<_> = (1..cores).filter_map(spawn).collect();
        let mut played = work();
        for other in others {
            played.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        played
    });
    played.sort_unstable_by_key(|&(index, _)| index);
    played.into_iter().map(|(_, pair)| pair).collect()
}

/// `plies` random moves that leave the game undecided, or fewer where the game is too short.
fn opening<G: Game>(start: &G, plies: u32, rng: &mut Rng) -> G {
    let mut longest = start.clone();
    for _ in 0..MOST_REDRAWS {
        let mut position = start.clone();
        while position.ply() - start.ply() < plies {
            let moves = position.legal_moves();
            let next = position.after(moves[rng.below(moves.len())]);
            if next.is_over() {
                break;
            }
            position = next;
        }
        if position.ply() - start.ply() == plies {
            return position;
        }
        longest = std::cmp::max_by_key(position, longest, G::ply);
    }
    longest
}

fn play_game<G: Game>(mut position: G, seated: [Strategy; 2], rng: &mut Rng) -> Played {
    let mut players = Seat::BOTH.map(|seat| seated[seat.index()].player(seat, rng.next_u64()));
    let mut hasher = DefaultHasher::new();
    position.hash(&mut hasher);
    loop {
        if let Some(outcome) = position.outcome() {
            return Played { outcome, plies: position.ply(), fingerprint: hasher.finish() };
        }
        let mv = players[position.to_move().index()].play(&position, None).mv;
        mv.hash(&mut hasher);
        position.play_unchecked(mv);
    }
}
