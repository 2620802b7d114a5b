//! One game of random moves with a referee under test.

use fairply_games::Rng;
use fairply_match::{GameResult, GameType, Moment, SeatSetup, Setup, TimeControl};
use fairply_protocol::{Clock, Reason};

use super::dialogue::{Recording, ask, new_game_id, stop};
use crate::{
    check::{checker::Checker, exercise::random_move},
    local::LocalMatch,
};

/// What the first seat to be asked at or after some ply does wrong.
#[derive(Debug, Clone, Copy)]
pub enum Mishap<'a> {
    /// It forfeits on time.
    Forfeit { ply: u32 },
    /// It sends `text`, in a turn that lists no moves.
    Nonsense { ply: u32, text: &'a str },
}

/// A game that has been played.
#[derive(Debug)]
pub struct RandomGame {
    /// Decides the deal and the moves.
    pub seed: u64,
    pub recording: Recording,
    pub result: GameResult,
    pub plies: u32,
}

impl RandomGame {
    /// Plays random moves where they are listed, and default ones elsewhere. An error is the referee's fault.
    pub fn play(checker: &mut Checker, game: &GameType, seed: u64, mut mishap: Option<Mishap>) -> Result<Self, String> {
        let rng = &mut Rng::new(seed);
        let id = new_game_id(checker);
        let seat = |seat| SeatSetup {
            player: format!("Seat {seat}"),
            time: TimeControl::unenforced(Clock::PerMove { move_ms: 1 }),
            seed: 0,
        };
        let setup = Setup {
            id: id.clone(),
            seats: (0..game.seats()).map(seat).collect(),
            deal: LocalMatch::draw_deal(rng),
            ..Setup::default()
        };
        let mut state = game.new_match(setup).map_err(|error| error.to_string())?;
        let mut recording = Recording::default();
        let now = Moment::default();
        let result = loop {
            while let Some(request) = state.take_request() {
                let answer = ask(checker, &id, request.clone())?;
                recording.add(&request, &answer);
                let _ = state.on_answer(now, answer).map_err(|fault| fault.0)?;
            }
            let _ = state.start(now);
            if let Some(result) = state.result() {
                break result;
            }
            let seat = state.waiting().first().expect("a match that goes on waits for a seat");
            let next_ply = state.ply_of(seat);
            let is_due = |mishap: &mut Mishap| match *mishap {
                Mishap::Forfeit { ply } => next_ply >= ply,
                Mishap::Nonsense { ply, .. } => next_ply >= ply && state.rules().legal(seat).is_none(),
            };
            let text = match mishap.take_if(is_due) {
                Some(Mishap::Forfeit { .. }) => {
                    let _ = state.forfeit(now, seat, Reason::Timeout, format!("Seat {seat} was late."));
                    continue;
                }
                Some(Mishap::Nonsense { text, .. }) => text.to_owned(),
                None => random_move(&state, seat, rng),
            };
            let _ = state
                .on_move(now, seat, next_ply, &text, None)
                .map_err(|stale| stale.0)?;
        };
        recording.was_stopped = state.rules().stop_message().is_some();
        if recording.was_stopped {
            stop(checker, &id);
        }
        Ok(Self {
            seed,
            recording,
            result,
            plies: state.transcript().plies(),
        })
    }
}
