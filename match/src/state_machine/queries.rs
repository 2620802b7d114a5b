//! What can be asked of a match.

use std::{sync::Arc, time::Duration};

use fairply_protocol::{Clock, Reason};

use super::state::{Match, Phase};
use crate::{
    clock::Moment,
    frames::PlyFrame,
    key::GameKey,
    rules::GameRules,
    seat::{SeatId, SeatSet},
    transcript::Transcript,
};

/// All that a spectator is given of a match in play. A move is in it only once its step is over. Of a hidden game it
/// has no move and no frame.
#[derive(Debug, Clone)]
pub struct PublicView {
    /// By seat.
    pub players: Vec<String>,
    /// How many of the moves were given.
    pub opening_plies: u32,
    /// The moves so far.
    pub moves: Vec<String>,
    /// The seat that made each of them.
    pub movers: Vec<SeatId>,
    /// The seats whose moves are awaited.
    pub to_move: SeatSet,
    /// The latest frame of a referee's game.
    pub frame: Option<Arc<PlyFrame>>,
    /// Whether all that tells how the game goes is left out.
    pub is_withheld: bool,
    /// By seat, the most that its next move may take.
    pub time_left: Vec<Duration>,
}

impl Match {
    /// The `game_id` of its messages.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The `game_id` of the messages for `seat`.
    pub fn id_of(&self, seat: SeatId) -> &str {
        self.seats[seat.index()].own_id.as_deref().unwrap_or(&self.id)
    }

    /// Its game.
    pub fn game(&self) -> &GameKey {
        &self.game
    }

    /// The position.
    pub fn rules(&self) -> &dyn GameRules {
        &*self.rules
    }

    /// Its seats, in order.
    pub fn seats(&self) -> impl ExactSizeIterator<Item = SeatId> + Clone + use<> {
        SeatId::all(self.seats.len())
    }

    /// The seat after `seat`, which the protocol calls its opponent. A seat that plays alone has none.
    pub fn opponent_of(&self, seat: SeatId) -> Option<SeatId> {
        let seats = self.seats.len() as u8;
        (seats > 1).then(|| SeatId((seat.0 + 1) % seats))
    }

    /// The name of the player in `seat`.
    pub fn player(&self, seat: SeatId) -> &str {
        &self.seats[seat.index()].player
    }

    /// The seed that `seat` is given.
    pub fn seed(&self, seat: SeatId) -> u32 {
        self.seats[seat.index()].seed
    }

    /// The time control of `seat`.
    pub fn clock(&self, seat: SeatId) -> Clock {
        self.seats[seat.index()].clock.control.clock
    }

    /// The time control of each seat, or nothing if all are the same.
    pub fn differing_clocks(&self) -> Vec<Clock> {
        let clocks = self.seats().map(|seat| self.clock(seat));
        if clocks.clone().all(|clock| clock == self.clock(SeatId(0))) {
            return Vec::new();
        }
        clocks.collect()
    }

    /// The most that the next move of `seat` may take, counted from the start of its turn.
    pub fn time_allowed(&self, seat: SeatId) -> Duration {
        self.seats[seat.index()].clock.allowed
    }

    /// The most that the next move of `seat` may take from `now`.
    pub fn time_left(&self, now: Moment, seat: SeatId) -> Duration {
        self.seats[seat.index()].clock.time_left(now)
    }

    /// The seats whose moves it waits for. Once it is over, those whose moves it was still waiting for.
    pub fn waiting(&self) -> SeatSet {
        self.waiting
    }

    /// The ply of the move that `seat` is asked for. The moves of one step take consecutive plies, in seat order.
    pub fn ply_of(&self, seat: SeatId) -> u32 {
        self.transcript.plies() + self.asked.iter().take_while(|&other| other < seat).count() as u32
    }

    /// The running time at which the clock of `seat` started, while it runs.
    pub fn turn_started_at(&self, seat: SeatId) -> Option<Duration> {
        self.seats[seat.index()].clock.started_at()
    }

    /// The running time after which `seat` is late, while its clock runs.
    pub fn seat_deadline(&self, seat: SeatId) -> Option<Duration> {
        self.seats[seat.index()].clock.deadline()
    }

    /// The seats that are past their deadlines.
    pub fn late_seats(&self, now: Moment) -> SeatSet {
        self.waiting
            .iter()
            .filter(|seat| self.seats[seat.index()].clock.is_late(now))
            .collect()
    }

    /// Why `seat` has forfeited, if it has.
    pub fn fault(&self, seat: SeatId) -> Option<Reason> {
        self.seats[seat.index()].fault.as_ref().map(|fault| fault.reason)
    }

    /// What `seat` sent, if it forfeited by a move that was refused.
    pub fn refused_move(&self, seat: SeatId) -> Option<&str> {
        let is_refused = matches!(self.fault(seat), Some(Reason::IllegalMove | Reason::Incomplete));
        is_refused.then(|| self.seats[seat.index()].reply.text.as_str())
    }

    /// What has been played.
    pub fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    /// Each move with its seat, and then those that the referee has yet to accept.
    pub fn moves_sent(&self) -> impl Iterator<Item = (SeatId, &str)> {
        let played = self.transcript.movers.iter().copied().zip(self.transcript.moves.iter());
        played.chain(self.rules.unjudged().iter().map(|(seat, text)| (*seat, text.as_str())))
    }

    /// What has been played, for keeping.
    pub fn into_transcript(self) -> Transcript {
        self.transcript
    }

    /// What a spectator may see at `now`. With `withhold`, that is no more than of a hidden game.
    pub fn public_view(&self, now: Moment, withhold: bool) -> PublicView {
        let mut view = PublicView {
            players: self.seats.iter().map(|seat| seat.player.clone()).collect(),
            opening_plies: 0,
            moves: Vec::new(),
            movers: Vec::new(),
            to_move: SeatSet::EMPTY,
            frame: None,
            is_withheld: withhold || self.is_hidden(),
            time_left: self.seats().map(|seat| self.time_allowed(seat)).collect(),
        };
        // Whose clock runs would tell who is asked, so that is hidden too.
        if !view.is_withheld {
            view.opening_plies = self.transcript.opening_plies;
            view.moves = self.transcript.moves.to_vec();
            view.movers.clone_from(&self.transcript.movers);
            view.to_move = self.waiting;
            view.frame = self.rules.frames().last().cloned();
            view.time_left = self.seats().map(|seat| self.time_left(now, seat)).collect();
        }
        view
    }

    /// Whether a seat may know nothing but its own view.
    pub fn is_hidden(&self) -> bool {
        self.properties.is_hidden
    }

    /// Whether its referee has yet to finish the opening.
    pub fn is_opening(&self) -> bool {
        matches!(self.phase, Phase::Opening(_))
    }

    /// Whether it has a result.
    pub fn is_over(&self) -> bool {
        matches!(self.phase, Phase::Over(_))
    }
}
