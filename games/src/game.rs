//! The trait that every two-player game implements.

use std::{
    fmt::{Debug, Display},
    hash::Hash,
};

use crate::{
    illegal_move::IllegalMove,
    notation::Notation,
    options::{Options, SpecError},
    outcome::{DrawFacts, GameStatus, Outcome, Seat},
    spec::Spec,
};

/// Seals [`Game`]. Only the registry implements it, for each game that it lists.
pub trait Registered {}

/// A position in a two-player game, with the rules that it is played by. `Display` draws it.
///
/// A position is a small value with nothing on the heap: to look ahead, clone it and play on the clone.
/// The trait is sealed.
pub trait Game: Registered + Clone + Eq + Hash + Debug + Display + Send + Sync + 'static {
    /// The game's name in a spec.
    const NAME: &'static str;

    /// A move. `Display` gives its text in the protocol.
    type Move: Notation + Copy + Eq + Hash + Debug + Display + Send + Sync + 'static;

    /// The start position of `spec`, or `None` if that is another game.
    fn from_spec(spec: &Spec) -> Option<Self> {
        spec.start_as().cloned()
    }

    /// The same game, with its options, set up at `position` and with no ply played. Of the games, only chess has such
    /// a notation, which is FEN.
    fn starting_at(&self, _position: &str) -> Result<Self, SpecError> {
        Err(SpecError::new(format!(
            "{} has no notation for positions; reach one by its moves",
            Self::NAME
        )))
    }

    /// The number of plies played so far.
    #[inline]
    fn ply(&self) -> u32 {
        self.status().ply
    }

    /// The ply at which an undecided game is drawn, if there is a limit.
    #[inline]
    fn max_plies(&self) -> Option<u32> {
        match self.status().max_plies {
            0 => None,
            limit => Some(limit),
        }
    }

    /// The seat whose turn it is.
    #[inline]
    fn to_move(&self) -> Seat {
        self.status().to_move()
    }

    /// The result, once the game is over.
    #[inline]
    fn outcome(&self) -> Option<Outcome> {
        self.status().outcome
    }

    /// Whether the game is over. Until it is, there is a legal move.
    #[inline]
    fn is_over(&self) -> bool {
        self.outcome().is_some()
    }

    /// The legal moves, in a fixed order.
    fn legal_moves(&self) -> Vec<Self::Move> {
        let mut moves = Vec::with_capacity(32);
        self.append_legal_moves(&mut moves);
        moves
    }

    /// Appends the legal moves to `out`, so that a search can reuse one buffer.
    #[inline]
    fn append_legal_moves(&self, out: &mut Vec<Self::Move>) {
        if !self.is_over() {
            self.for_each_move(|mv| out.push(mv));
        }
    }

    /// The legal move that `text` names. Letter case and surrounding spaces are ignored.
    fn parse_legal(&self, text: &str) -> Result<Self::Move, IllegalMove> {
        let text = text.trim();
        let mv = Self::Move::parse(text).ok_or_else(|| IllegalMove::new(text, Self::Move::FORMAT_HINT))?;
        check_move(self, mv).map_err(|why| IllegalMove::new(text, why))?;
        Ok(mv)
    }

    /// Plays `mv` if it is legal, and otherwise changes nothing.
    fn try_play(&mut self, mv: Self::Move) -> Result<(), IllegalMove> {
        check_move(self, mv).map_err(|why| IllegalMove::new(mv.text().as_str(), why))?;
        self.play_unchecked(mv);
        Ok(())
    }

    /// Plays `mv`.
    ///
    /// # Panics
    /// If `mv` is not legal here.
    #[track_caller]
    fn play(&mut self, mv: Self::Move) {
        if let Err(illegal) = self.try_play(mv) {
            panic!("{illegal}");
        }
    }

    /// The position after `mv`.
    ///
    /// # Panics
    /// If `mv` is not legal here.
    #[must_use]
    #[track_caller]
    fn after(&self, mv: Self::Move) -> Self {
        let mut next = self.clone();
        next.play(mv);
        next
    }

    /// Plays `mv`, which the caller promises is one of this position's legal moves. Any other move may panic or
    /// leave a meaningless position.
    fn play_unchecked(&mut self, mv: Self::Move);

    /// A well-mixed hash of the state and the seat to move, the same on every machine. It leaves out the ply.
    fn key(&self) -> u64;

    /// The length of a random opening, unless a tournament sets its own.
    #[doc(hidden)]
    const OPENING_PLIES: u32;

    /// The default of the `max_plies` option.
    #[doc(hidden)]
    const MAX_PLIES: u32 = 0;

    /// Reads the game's own options and sets up the start position.
    #[doc(hidden)]
    fn set_up(options: &mut Options, status: GameStatus) -> Result<Self, SpecError>;

    /// The ply, the ply limit and the result.
    #[doc(hidden)]
    fn status(&self) -> &GameStatus;

    /// Calls `visit` with each legal move of an unfinished game, in a fixed order.
    #[doc(hidden)]
    fn for_each_move(&self, visit: impl FnMut(Self::Move));

    /// Why `mv` is not legal in an unfinished game, or `None` if it is.
    #[doc(hidden)]
    fn why_illegal(&self, mv: Self::Move) -> Option<&'static str>;

    /// An upper bound on the plies still to be played, were there no `max_plies`.
    #[doc(hidden)]
    fn plies_left_by_rules(&self) -> u32;

    /// Appends the protocol's `state`, as JSON.
    #[doc(hidden)]
    fn write_state(&self, out: &mut Vec<u8>);

    /// Says why the game's own rules ended it with `outcome`.
    #[doc(hidden)]
    fn describe_outcome(&self, outcome: Outcome) -> String;

    /// The text that [`starting_at`](Self::starting_at) reads as this position.
    #[doc(hidden)]
    fn as_start(&self) -> Option<String> {
        None
    }

    /// The count of [`perft`](crate::perft), if the game's published counts go on past some of its endings.
    #[doc(hidden)]
    fn customary_perft(&self, _depth: u32) -> Option<u64> {
        None
    }

    /// What adjudication and the clock need to know beside the result.
    #[doc(hidden)]
    fn draw_facts(&self) -> DrawFacts {
        DrawFacts::after_plies(self.ply())
    }

    /// An upper bound on the plies still to be played, or `u32::MAX`.
    #[doc(hidden)]
    #[inline]
    fn plies_left(&self) -> u32 {
        match self.max_plies() {
            Some(limit) => self.plies_left_by_rules().min(limit - self.ply()),
            None => self.plies_left_by_rules(),
        }
    }
}

/// Checks that `mv` is legal, in a game that may be over.
fn check_move<G: Game>(position: &G, mv: G::Move) -> Result<(), &'static str> {
    if position.is_over() {
        return Err("the game is over");
    }
    match position.why_illegal(mv) {
        Some(why) => Err(why),
        None => Ok(()),
    }
}
