//! How an arbiter plays.

use std::time::Duration;

use fairply_competition::{Request, Rules};
use fairply_match::{Catalogue, GameType};
use fairply_protocol::{Clock, Player};
use fairply_store::rfc3339;
use jiff::Timestamp;

use crate::limits::Limits;

/// Everything about an arbiter that does not concern its port or its file.
#[derive(Debug, Clone)]
pub struct Settings {
    /// Which bots may connect.
    pub access: Access,
    /// Tokens that last for this run alone, for bots that the operator's own process launches.
    pub house_tokens: Vec<(Player, String)>,
    /// The games that it can play. Whoever starts it must run the processes of their referees.
    pub games: Catalogue,
    /// The most games in play at once.
    pub max_games: usize,
    /// Which stored tournaments to take up.
    pub resume: Resume,
    /// Ladders to open, or to take up again.
    pub ladders: Vec<LadderSettings>,
    /// Whether code may be handed in, and whether other bots may play.
    pub submissions: SubmissionMode,
    /// The deadline for uploads, and for the `ladders`. Without one, each ladder keeps what is stored.
    pub closes_at: Option<Timestamp>,
    /// The sets that each last version is to have had before a ladder closes at its deadline.
    pub final_sets: u64,
    /// How many people may play in the web view at once.
    pub max_guests: usize,
    /// The clock of their opponents. Without one, it is that of the game's ladder, or else a second for each move.
    pub clock_against_guests: Option<Clock>,
    /// What one client may cost.
    pub limits: Limits,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            access: Access::Open,
            house_tokens: Vec::new(),
            games: Catalogue::default(),
            max_games: usize::MAX,
            resume: Resume::Nothing,
            ladders: Vec::new(),
            submissions: SubmissionMode::Off,
            closes_at: None,
            final_sets: 20,
            max_guests: 0,
            clock_against_guests: None,
            limits: Limits::default(),
        }
    }
}

/// Which bots may connect. Except under `Secret`, a name that has a token always needs it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Access {
    /// Any name that has no token is free to use.
    Open,
    /// Every bot needs its name's token.
    Tokens,
    /// Every bot needs this one token, whatever its name.
    Secret(String),
}

/// What an arbiter does about code that is handed in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SubmissionMode {
    /// It takes none, and those that are stored do not play.
    Off,
    /// Submissions play beside the bots that connect.
    Beside,
    /// Only submissions and house bots play.
    Only,
}

/// Which unfinished tournaments an arbiter takes up when it starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Resume {
    /// None.
    Nothing,
    /// All but those that `run` made, whose bots nobody would launch.
    Served,
}

/// A ladder to keep open. A setting left out keeps its stored value, or else its default.
#[derive(Debug, Clone, PartialEq)]
pub struct LadderSettings {
    /// The game.
    pub game: GameType,
    /// The time control.
    pub clock: Option<Clock>,
    /// How far past its time a move may arrive.
    pub margin: Option<Duration>,
    /// The most lag credit for one move.
    pub max_lag: Option<Duration>,
    /// How long an owed game waits for an absent bot.
    pub absence: Option<Duration>,
    /// With one seat, its `levels`, `level` and `count`. They are fixed when the ladder is made.
    pub contest: Request,
}

impl LadderSettings {
    /// A ladder with no setting of its own.
    pub fn new(game: GameType) -> Self {
        Self {
            game,
            clock: None,
            margin: None,
            max_lag: None,
            absence: None,
            contest: Request::default(),
        }
    }

    /// Puts its settings, and the arbiter's deadline, into `rules`.
    pub(crate) fn apply(&self, rules: &mut Rules, closes_at: Option<Timestamp>) {
        rules.closes_at = closes_at.map(rfc3339).or(rules.closes_at.take());
        rules.clock = self.clock.unwrap_or(rules.clock);
        rules.margin = self.margin.unwrap_or(rules.margin);
        rules.absence = self.absence.unwrap_or(rules.absence);
        if let Some(max_lag) = self.max_lag {
            rules.choose_max_lag(max_lag);
        }
    }
}
