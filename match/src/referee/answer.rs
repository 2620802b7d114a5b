//! Checking what a referee answers. Nothing of it is used before it has passed through here.

use fairply_protocol::{
    Ask, FromReferee, Illegal, Malformed, Over, RefereeTurn, printable, short_excerpt, shortened, strict_json, tail,
};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::spec::RefereeSpec;
use crate::seat::{SeatId, SeatSet};

/// Scores are squared and added up by the million, which must stay finite.
pub(super) const MAX_SCORE: f64 = 1e15;
/// A `state` goes into a `turn`, which must fit a bot's limit on messages.
const MAX_ANSWER_SIZE: usize = 1 << 20;
const MAX_QUOTED: usize = 400;
/// The most that is kept of an `error`. It is the end, where a traceback has its cause.
const MAX_ERROR_LENGTH: usize = 3000;

/// What the JSON parser says, in the words of a referee's author. A bare `NaN` has been given quotes before it gets here.
const PLAIN_WORDS: [(&str, &str); 10] = [
    (r#"string "NaN""#, "NaN (shown below in quotes)"),
    (r#"string "Infinity""#, "Infinity (shown below in quotes)"),
    (r#"string "-Infinity""#, "-Infinity (shown below in quotes)"),
    ("expected f64", "expected a finite number"),
    ("expected u8", "expected a small whole number"),
    ("expected u32", "expected a whole number"),
    ("expected u64", "expected a whole number"),
    ("expected a sequence", "expected a list"),
    ("struct Frame", "an object with `text`, `board` or `svg`"),
    ("struct RefereeTurn", "an object with `seat` and `state`"),
];

/// Why a referee cannot go on with a game. It is nobody's loss. The text may hold the game's secrets, and several lines.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct RefereeFault(pub String);

impl RefereeFault {
    pub(super) fn quoting(why: &str, line: &str) -> Self {
        let why = PLAIN_WORDS
            .iter()
            .fold(why.to_owned(), |why, (parsers, plain)| why.replace(parsers, plain));
        Self(format!("{why}\nIt sent: {}", printable(&shortened(line, MAX_QUOTED))))
    }

    /// The fault of a referee that has not answered within `limit`.
    pub fn silence(limit: &str) -> Self {
        Self(format!(
            "the referee did not answer within {limit}; answer each `start` and `moves` with one line of JSON that has \
             its `game_id` and the `type` ask, over, illegal or error, and flush it"
        ))
    }

    /// The same, with the referee's other output below it.
    pub fn with_log(self, log: &str) -> Self {
        Self(format!("{self}\n{log}").trim_end().to_owned())
    }
}

/// One line from a referee that is meant as an answer to `start` or `moves`.
#[derive(Debug)]
pub struct Answer {
    line: String,
    game_id: Option<String>,
    message: Result<FromReferee, Malformed>,
}

/// An answer that fits its game.
#[derive(Debug)]
pub(super) enum Ruling {
    /// Its turns are in seat order.
    Ask(Ask),
    Over(Over),
    Illegal(Illegal),
}

impl Answer {
    /// `None` for a message of a type that is to be ignored.
    pub fn read(line: String) -> Option<Self> {
        #[derive(Deserialize)]
        struct Addressed {
            game_id: String,
        }
        let message = FromReferee::parse(&line).transpose()?;
        let game_id = match &message {
            Ok(message) => Some(message.game_id().to_owned()),
            Err(_) => serde_json::from_str(&line).ok().map(|Addressed { game_id }| game_id),
        };
        Some(Self { line, game_id, message })
    }

    /// The game that it is about, unless it is too malformed to tell.
    pub fn game_id(&self) -> Option<&str> {
        self.game_id.as_deref()
    }

    /// The line as it was sent.
    pub fn line(&self) -> &str {
        &self.line
    }

    /// The fault of an answer that nothing has asked for.
    pub fn unasked(&self) -> RefereeFault {
        match &self.message {
            Ok(_) => malformed(
                "its `game_id` is of no game that waits for an answer; answer each message once",
                &self.line,
            ),
            Err(why) => malformed(&why.0, &self.line),
        }
    }

    /// `refusable` are the seats whose last moves were not taken from a list of the referee's own.
    pub(super) fn check(self, game: &RefereeSpec, refusable: SeatSet) -> Result<Ruling, RefereeFault> {
        let ruling = match self.message {
            _ if self.line.len() > MAX_ANSWER_SIZE => Err(format!("it is over {MAX_ANSWER_SIZE} bytes long")),
            Err(why) => Err(why.0),
            Ok(FromReferee::Ask(ask)) => check_ask(ask, game),
            Ok(FromReferee::Over(over)) => check_over(over, game),
            Ok(FromReferee::Illegal(illegal)) => check_illegal(illegal, refusable),
            Ok(FromReferee::Error(error)) => {
                let message = tail(error.message.trim(), MAX_ERROR_LENGTH);
                return Err(RefereeFault(format!("the referee reports an error: {message}")));
            }
        };
        ruling.map_err(|why| malformed(&why, &self.line))
    }
}

fn malformed(why: &str, line: &str) -> RefereeFault {
    RefereeFault::quoting(&format!("the referee's answer cannot be used: {why}"), line)
}

fn check_ask(mut ask: Ask, game: &RefereeSpec) -> Result<Ruling, String> {
    if ask.turns.is_empty() {
        return Err("`turns` is empty; ask a seat, or end the game with `over`".into());
    }
    let mut asked = SeatSet::EMPTY;
    for (index, turn) in ask.turns.iter().enumerate() {
        check_turn(turn, game, asked).map_err(|(field, why)| format!("`turns[{index}].{field}` {why}"))?;
        asked.insert(SeatId(turn.seat));
    }
    ask.turns.sort_by_key(|turn| turn.seat);
    Ok(Ruling::Ask(ask))
}

/// An error is a field, and what is wrong with it.
fn check_turn(turn: &RefereeTurn, game: &RefereeSpec, asked: SeatSet) -> Result<(), (&'static str, String)> {
    let RefereeTurn { seat, .. } = turn;
    let seats = game.seats;
    if usize::from(*seat) >= seats {
        return Err(("seat", format!("is {seat}, but the last seat is {}", seats - 1)));
    }
    if asked.contains(SeatId(*seat)) {
        return Err(("seat", format!("is {seat} again; ask each seat once")));
    }
    check_state(&turn.state).map_err(|why| ("state", why))?;
    if turn.default.as_ref().is_some_and(|text| text.contains(['\n', '\r'])) {
        return Err(("default", "holds a line end; a move is one line".into()));
    }
    let why = match &turn.legal {
        None if game.lists_moves => r#"is missing; list the moves, or say "lists_moves":false in hello"#.into(),
        None => return Ok(()),
        Some(legal) if legal.is_empty() => "is empty; ask only a seat that can move, or list a pass".into(),
        Some(legal) => match legal.iter().find(|text| !is_listable(text)) {
            Some(text) => format!(
                "has `{}`; a listed move is one word, without white space",
                short_excerpt(text)
            ),
            None => return Ok(()),
        },
    };
    Err(("legal", why))
}

fn is_listable(text: &str) -> bool {
    !text.is_empty() && !text.contains(|c: char| c.is_whitespace() || c.is_control())
}

/// A bot must not lose because its JSON library refuses its `turn`.
fn check_state(state: &RawValue) -> Result<(), String> {
    let text = state.get();
    if strict_json(text) != text || text.contains('\r') {
        return Err(
            "is JSON that some readers refuse; avoid huge numbers, broken characters and over 32 levels".into(),
        );
    }
    Ok(())
}

fn check_over(over: Over, game: &RefereeSpec) -> Result<Ruling, String> {
    let seats = game.seats;
    let lengths = [
        ("scores", Some(over.scores.len())),
        ("states", over.states.as_ref().map(Vec::len)),
    ];
    for (field, length) in lengths {
        if let Some(length) = length.filter(|&length| length != seats) {
            return Err(format!(
                "`{field}` has a length of {length}, not {seats}; give one for each seat"
            ));
        }
    }
    if let Some(seat) = over.scores.iter().position(|score| score.abs() > MAX_SCORE) {
        return Err(format!("`scores[{seat}]` must be within {MAX_SCORE:e} of 0"));
    }
    for (seat, state) in over.states.iter().flatten().enumerate() {
        check_state(state).map_err(|why| format!("`states[{seat}]` {why}"))?;
    }
    Ok(Ruling::Over(over))
}

fn check_illegal(illegal: Illegal, refusable: SeatSet) -> Result<Ruling, String> {
    let seat = illegal.seat;
    if !refusable.iter().any(|other| other.0 == seat) {
        return Err(format!(
            "`seat` is {seat}, which has made no move, or one that `legal` listed; only another can be `illegal`"
        ));
    }
    Ok(Ruling::Illegal(illegal))
}
