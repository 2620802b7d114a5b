//! Playing the moves that come before the seats take over.

use fairply_games::Rng;
use smallvec::SmallVec;

use super::state::{Match, Opening, Phase};
use crate::{
    rules::{SeatMove, Step},
    seat::SeatId,
    setup::{RandomOpening, SetupError},
    transcript::Transcript,
};

impl Opening {
    pub fn new(given: &[String], random: Option<RandomOpening>) -> Self {
        match random {
            Some(RandomOpening { plies, seed }) => Self::Random {
                plies,
                rng: Box::new(Rng::new(seed)),
            },
            None => Self::Given(Vec::from(given).into_iter()),
        }
    }
}

impl Match {
    /// Goes on from `step` until the opening is over, or must wait for the referee.
    pub(super) fn play_opening(&mut self, mut opening: Opening, mut step: Step) -> Result<(), SetupError> {
        loop {
            step = match step {
                Step::Pending(request) => {
                    self.request = Some(request);
                    self.phase = Phase::Opening(Box::new(opening));
                    return Ok(());
                }
                Step::Illegal { why, .. } => return Err(SetupError(why)),
                Step::Over(ending) if self.asked.is_empty() => {
                    self.phase = Phase::Over(Some(ending));
                    return Ok(());
                }
                Step::Over(_) => self.restart_shorter(&mut opening)?,
                Step::Ask(seats) => {
                    self.transcript.movers.extend(self.asked.iter());
                    self.transcript.opening_plies = self.transcript.plies();
                    self.asked = seats;
                    let Some(texts) = self.next_opening_step(&mut opening)? else {
                        break;
                    };
                    let seat_move = |(seat, text)| SeatMove {
                        seat,
                        text,
                        fault: None,
                    };
                    let moves: SmallVec<[_; 2]> = seats
                        .iter()
                        .zip(texts.iter().map(String::as_str))
                        .map(seat_move)
                        .collect();
                    self.rules.apply(&moves, &mut self.transcript.moves)
                }
            };
        }
        self.phase = Phase::NotStarted;
        self.waiting = self.asked;
        for seat in &mut self.seats {
            seat.told = self.transcript.mark();
        }
        Ok(())
    }

    /// A move for each seat that is asked, or `None` if the opening is over.
    fn next_opening_step(&self, opening: &mut Opening) -> Result<Option<SmallVec<[String; 2]>>, SetupError> {
        let asked = self.asked.iter();
        match opening {
            Opening::Given(rest) if rest.len() == 0 => Ok(None),
            Opening::Given(rest) => {
                let next = |seat: SeatId| {
                    let mut text = rest.next().ok_or("the opening stops in the middle of a step")?;
                    self.rules.screen(seat, &mut text).map(|()| text)
                };
                asked
                    .map(next)
                    .collect::<Result<_, String>>()
                    .map(Some)
                    .map_err(SetupError)
            }
            Opening::Random { plies, .. } if self.transcript.plies() >= *plies => Ok(None),
            Opening::Random { rng, .. } => {
                let draw = |seat: SeatId| {
                    let mut legal = self.rules.legal(seat)?;
                    Some(legal.swap_remove(rng.below(legal.len())))
                };
                Ok(asked.map(draw).collect())
            }
        }
    }

    /// Random moves have ended the game, so it starts again with an opening that stops before that step.
    fn restart_shorter(&mut self, opening: &mut Opening) -> Result<Step, SetupError> {
        let Opening::Random { plies, .. } = opening else {
            return Err(SetupError("the opening ends the game".into()));
        };
        *plies = self.transcript.plies();
        self.transcript = Transcript::new();
        self.asked = Default::default();
        Ok(self.rules.begin())
    }
}
