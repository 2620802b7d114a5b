//! A set: the same entrants and opening, with every entrant in every seat. A set of two games is a *pair*.

use fairply_match::{Deal, SeatId, SeatResult};
use smallvec::SmallVec;

use crate::{
    openings::Opening,
    pairing::{PairingId, Sides},
    rules::{Rules, referee_number},
};

/// Names a set within its tournament.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SetKey {
    /// Its pairing.
    pub pairing: PairingId,
    /// The index of its opening, which goes on across Swiss rematches.
    pub number: u64,
}

/// How many games a set has in a game of `seats`. Three seats take every order, since who sits after whom matters.
pub fn games_in_a_set(seats: usize) -> usize {
    if seats == 3 { 6 } else { seats }
}

/// A set to play. Its games are its *legs*, counted from 0, and the sides move round by one seat for each.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GameSet {
    /// Its name.
    pub key: SetKey,
    /// Who plays it, by seat in the first leg.
    pub sides: Sides,
    /// Where each of its games starts.
    pub opening: Opening,
    /// Whether these entrants have had the opening before.
    pub repeat: bool,
}

impl GameSet {
    /// How many games it has.
    pub fn legs(&self) -> u8 {
        self.sides.len() as u8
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
            seed: referee_number(rules.seed, format_args!("seed {number}")),
            secret: referee_number(rules.seed, format_args!("secret {number} {sides:?} {leg}")),
        }
    }

    /// The side that has `seat` in `leg`.
    pub fn side_in(&self, leg: u8, seat: SeatId) -> usize {
        (seat.index() + usize::from(leg)) % self.sides.len()
    }

    /// The seat that `side` has in `leg`.
    pub fn seat_of(&self, leg: u8, side: usize) -> SeatId {
        seat_of(self.sides.len(), leg, side)
    }
}

fn seat_of(sides: usize, leg: u8, side: usize) -> SeatId {
    SeatId(((side + sides - usize::from(leg)) % sides) as u8)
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
}

impl RecordedGame {
    pub(crate) fn result_of(&self, side: usize) -> SeatResult {
        self.seats[seat_of(self.seats.len(), self.leg, side).index()]
    }

    /// What the first side took: 2 for the first place alone, 1 for a share of it, and otherwise 0.
    pub(crate) fn half_points(&self) -> u8 {
        let winners = self.seats.iter().filter(|seat| seat.place == 1).count();
        match self.result_of(0).place {
            1 if winners == 1 => 2,
            1 => 1,
            _ => 0,
        }
    }
}
