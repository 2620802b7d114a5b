//! Games between house bots, inside this process and with no clock.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    num::NonZero,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use fairply_competition::{Fixture, Places};
use fairply_games::{Game, Outcome, Rng, Seat, Visitor};
use fairply_match::{GameType, LengthLimits, Match, Moment, ResultLabel, SeatSetup, Setup, TimeControl};
use fairply_protocol::Clock;

use super::position::Position;
use crate::strategy::Strategy;

/// Draws of an opening that may end the game before a shorter one is tried.
const MAX_REDRAWS: usize = 1000;
/// Room for the deepest search of the largest position type.
const STACK: usize = 8 << 20;

/// A finished game.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct DuelGame {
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
    pub fn play(&self, start: &Position, on_pair: &(dyn Fn() + Sync)) -> Vec<[DuelGame; 2]> {
        start.visit(Pairs {
            duel: self,
            start,
            on_pair,
        })
    }
}

/// The work of [`Duel::play`], for whichever game it is.
struct Pairs<'a> {
    duel: &'a Duel,
    start: &'a Position,
    on_pair: &'a (dyn Fn() + Sync),
}

impl Visitor for Pairs<'_> {
    type Output = Vec<[DuelGame; 2]>;

    fn visit<G: Game>(self, start: G) -> Self::Output {
        let game = GameType::from(self.start.spec());
        let mut rng = Rng::new(self.duel.seed);
        let seeds: Vec<u64> = (0..self.duel.pairs).map(|_| rng.next_u64()).collect();
        let start = Opening {
            position: start,
            moves: self.start.moves().to_vec(),
        };
        on_every_core(&seeds, &|&seed| {
            let rng = &mut Rng::new(seed);
            let opening = random_opening(&start, self.duel.opening_plies, rng);
            let [first, second] = self.duel.strategies;
            let pair = [[first, second], [second, first]].map(|seated| play_game(&game, &opening, seated, rng));
            (self.on_pair)();
            pair
        })
    }
}

/// Plays `fixtures` on all cores, from the game's own `start`. Their bots are those of `strategies`, each of which needs a
/// limit of its own.
pub fn play_fixtures(start: &Position, strategies: &[Strategy], fixtures: &[Fixture]) -> Vec<Places> {
    start.visit(Fixtures {
        game: GameType::from(start.spec()),
        strategies,
        fixtures,
    })
}

/// The work of [`play_fixtures`], for whichever game it is.
struct Fixtures<'a> {
    game: GameType,
    strategies: &'a [Strategy],
    fixtures: &'a [Fixture],
}

impl Visitor for Fixtures<'_> {
    type Output = Vec<Places>;

    fn visit<G: Game>(self, start: G) -> Self::Output {
        on_every_core(self.fixtures, &|fixture| {
            let mut position = start.clone();
            for text in &fixture.opening {
                position.play_unchecked(position.parse_legal(text).expect("an opening is legal"));
            }
            let moves = fixture.opening.clone();
            let seated = [0, 1].map(|seat| self.strategies[fixture.bots[seat]]);
            let game = play_game(
                &self.game,
                &Opening { position, moves },
                seated,
                &mut Rng::new(fixture.seed),
            );
            Places::from(Seat::BOTH.map(|seat| 1 + u8::from(game.outcome == Outcome::Win(seat.other()))))
        })
    }
}

/// A position, and the moves that lead to it.
#[derive(Clone)]
struct Opening<G> {
    position: G,
    moves: Vec<String>,
}

/// The result for each of `jobs`, in their order.
fn on_every_core<J: Sync, R: Send>(jobs: &[J], play: &(dyn Fn(&J) -> R + Sync)) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let work = || -> Vec<_> {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices
            .map_while(|index| Some((index, play(jobs.get(index)?))))
            .collect()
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
    played.into_iter().map(|(_, result)| result).collect()
}

/// `start` and `plies` random moves that leave the game undecided, or fewer where the game is too short.
fn random_opening<G: Game>(start: &Opening<G>, plies: u32, rng: &mut Rng) -> Opening<G> {
    let length = start.moves.len() + plies as usize;
    let mut longest = start.clone();
    for _ in 0..MAX_REDRAWS {
        let mut opening = start.clone();
        while opening.moves.len() < length {
            let legal = opening.position.legal_moves();
            let mv = legal[rng.below(legal.len())];
            let next = opening.position.after(mv);
            if next.is_over() {
                break;
            }
            opening.position = next;
            opening.moves.push(mv.to_string());
        }
        if opening.moves.len() == length {
            return opening;
        }
        if opening.moves.len() > longest.moves.len() {
            longest = opening;
        }
    }
    longest
}

/// The players search a position of the game's own type, and a [`Match`] judges the moves that they choose.
fn play_game<G: Game>(game: &GameType, opening: &Opening<G>, seated: [Strategy; 2], rng: &mut Rng) -> DuelGame {
    let mut players = Seat::BOTH.map(|seat| seated[seat.index()].player(seat, rng.next_u64()));
    let mut position = opening.position.clone();
    let mut hasher = DefaultHasher::new();
    position.hash(&mut hasher);
    let now = Moment::default();
    let mut state = untimed_match(game, &opening.moves);
    let _ = state.start(now);
    loop {
        if let Some(result) = state.result() {
            let outcome = match result.label {
                ResultLabel::FirstWins => Outcome::Win(Seat::First),
                ResultLabel::SecondWins => Outcome::Win(Seat::Second),
                _ => Outcome::Draw,
            };
            return DuelGame {
                outcome,
                plies: state.transcript().plies(),
                fingerprint: hasher.finish(),
            };
        }
        let seat = state.waiting().first().expect("a match that goes on waits for a seat");
        let mv = players[seat.index()].play(&position, None).mv;
        let _ = state
            .on_move(now, seat, state.ply_of(seat), &mv.to_string(), None)
            .expect("it is this seat's turn");
        mv.hash(&mut hasher);
        position.play_unchecked(mv);
    }
}

fn untimed_match(game: &GameType, opening: &[String]) -> Match {
    let seat = SeatSetup {
        player: String::new(),
        time: TimeControl::unenforced(Clock::PerMove { move_ms: 1 }),
        seed: 0,
    };
    let setup = Setup {
        id: String::new(),
        seats: vec![seat; game.seats()],

        opening,
        limits: LengthLimits::NONE,
        ..Setup::default()
    };
    game.new_match(setup)
        .expect("an opening is legal, and leaves the game undecided")
}
