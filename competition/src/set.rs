//! A set: the same entrants and opening, with every entrant in every seat. A set of two games is a *pair*.

use fairply_games::Rng;
use fairply_match::{Deal, SeatId, SeatResult};
use fairply_protocol::BotOptions;
use smallvec::SmallVec;

use crate::{
    openings::Opening,
    pairing::{PairingId, Sides},
    rules::{Rules, referee_number},
    stats::{scoring::games_in_a_set, set_sums::SeatedGame},
};

/// Names a set within its tournament.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SetKey {
    /// Its pairing.
    pub pairing: PairingId,
    /// Which of the pairing's sets it is. The count goes on across Swiss rematches.
    pub number: u64,
}

/// A set to play. Its games are its *legs*, counted from 0, and the sides move round by one seat for each. Three sides
/// then go round again in the opposite order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GameSet {
    /// Its name.
    pub key: SetKey,
    /// Who plays it, by seat in the first leg. An entrant that fills several seats is here once for each.
    pub sides: Sides,
    /// Which of the tournament's openings and seeds it has.
    pub draw: u64,
    /// Where each of its games starts.
    pub opening: Opening,
    /// Whether these entrants have had the opening before.
    pub repeat: bool,
    /// By side, the options that it plays with in a tuning run. It is empty in any other.
    pub options: Vec<BotOptions>,
}

impl GameSet {
    /// How many games it has.
    pub fn legs(&self) -> u8 {
        games_in_a_set(self.sides.len()) as u8
    }

    /// The randomness that a referee is given for `leg`. In a contest, every entrant gets the same.
    pub fn deal(&self, rules: &Rules, leg: u8) -> Deal {
        let number = self.key.number;
        let (sides, leg) = match &self.sides[..] {
            [_] => (&[][..], 0),
            sides if rules.duplicate => (sides, 0),
            sides => (sides, leg),
        };
        Deal {
            seed: referee_number(rules.seed, format_args!("seed {}", self.draw)),
            secret: referee_number(rules.seed, format_args!("secret {number} {sides:?} {leg}")),
        }
    }

    /// The side that has `seat` in `leg`.
    pub fn side_in(&self, leg: u8, seat: SeatId) -> usize {
        first_seat(self.sides.len(), leg, seat.index())
    }

    /// The seat that `side` has in `leg`.
    pub fn seat_of(&self, leg: u8, side: usize) -> SeatId {
        let mut seats = (0..self.sides.len() as u8).map(SeatId);
        seats
            .find(|&seat| self.side_in(leg, seat) == side)
            .expect("every side has a seat")
    }
}

/// The seat that whoever has `seat` in `leg` had in the first leg.
fn first_seat(seats: usize, leg: u8, seat: usize) -> usize {
    let leg = usize::from(leg);
    if leg < seats {
        (leg + seat) % seats
    } else {
        (leg - seat) % seats
    }
}

/// `sides` with its last item repeated to fill `seats`.
pub(crate) fn filled(sides: impl IntoIterator<Item = usize>, seats: usize) -> Sides {
    let mut filled = Sides::from_iter(sides);
    filled.resize(seats, filled[filled.len() - 1]);
    filled
}

/// By seat in the first leg of set `number`, the index in `sides` of the entrant who sits there.
pub(crate) fn seating(rules: &Rules, sides: &[usize], number: u64) -> Sides {
    let mut seating = filled(0..sides.len(), rules.seats);
    if rules.seats > 3 {
        Rng::new(referee_number(rules.seed, format_args!("order {number} {sides:?}"))).shuffle(&mut seating);
    }
    seating
}

/// What a competition needs to know about a finished game.
#[derive(Debug, Clone, PartialEq)]
pub struct RecordedGame {
    /// Its set.
    pub key: SetKey,
    /// Which game of the set it was.
    pub leg: u8,
    /// By seat.
    pub seats: SmallVec<[SeatResult; 2]>,
    /// A hash of its moves, if they are at hand.
    pub moves_hash: Option<u64>,
}

impl RecordedGame {
    /// Its results with the sides that had them, given its set's [`seating`].
    pub(crate) fn seated(&self, seating: &[usize]) -> SeatedGame {
        let side = |seat| seating[first_seat(seating.len(), self.leg, seat)];
        self.seats
            .iter()
            .enumerate()
            .map(|(seat, &result)| (side(seat), result))
            .collect()
    }
}
