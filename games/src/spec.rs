//! A game with its options. Reading one takes the list of games, so `FromStr` and `Deserialize` are in `registry`.

use std::{
    any::Any,
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
    sync::Arc,
};

use serde::{Deserialize, Serialize, Serializer};

use crate::{
    any_game::AnyGame,
    options::{Options, SpecError},
};

/// What a Sokoban solution is ranked by.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Metric {
    /// Every step of the player.
    #[default]
    Moves,
    /// Only the steps that push a box.
    Pushes,
}

impl Metric {
    /// Reads the `metric` option.
    #[doc(hidden)]
    pub fn from_options(options: &mut Options) -> Result<Self, SpecError> {
        let choices = [Metric::Moves, Metric::Pushes].map(|metric| (metric.as_str(), metric));
        options.choice("metric", &choices)
    }

    /// `moves` or `pushes`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Metric::Moves => "moves",
            Metric::Pushes => "pushes",
        }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// A game and its options, such as `nim:heaps=7-6-5,misere=true`. It is cheap to clone, and two specs are equal
/// when their canonical texts are.
#[derive(Clone)]
pub struct Spec(Arc<Parsed>);

struct Parsed {
    name: &'static str,
    canonical: String,
    start: Start,
}

/// What a game starts from.
pub(crate) enum Start {
    TwoPlayer {
        /// The start position, to be downcast to its own type.
        typed: Box<dyn Any + Send + Sync>,
        /// The same position.
        erased: Box<dyn AnyGame>,
        opening_plies: u32,
    },
    Sokoban(Metric),
}

impl Spec {
    pub(crate) fn new(name: &'static str, canonical: String, start: Start) -> Self {
        Self(Arc::new(Parsed { name, canonical, start }))
    }

    /// The canonical text: the name, then the options that differ from their defaults, sorted by key.
    pub fn as_str(&self) -> &str {
        &self.0.canonical
    }

    /// The game's name, without options.
    pub fn name(&self) -> &'static str {
        self.0.name
    }

    /// The length of a random opening, unless a tournament sets its own.
    #[doc(hidden)]
    pub fn default_opening_plies(&self) -> u32 {
        match self.0.start {
            Start::TwoPlayer { opening_plies, .. } => opening_plies,
            Start::Sokoban(_) => 0,
        }
    }

    /// The start position. Only Sokoban has none.
    #[doc(hidden)]
    pub fn start(&self) -> Option<Box<dyn AnyGame>> {
        match &self.0.start {
            Start::TwoPlayer { erased, .. } => Some(erased.boxed_clone()),
            Start::Sokoban(_) => None,
        }
    }

    /// What solutions are ranked by, if the game is Sokoban.
    #[doc(hidden)]
    pub fn sokoban_metric(&self) -> Option<Metric> {
        match self.0.start {
            Start::TwoPlayer { .. } => None,
            Start::Sokoban(metric) => Some(metric),
        }
    }

    pub(crate) fn start_as<G: Any>(&self) -> Option<&G> {
        match &self.0.start {
            Start::TwoPlayer { typed, .. } => typed.downcast_ref(),
            Start::Sokoban(_) => None,
        }
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Spec").field(&self.as_str()).finish()
    }
}

impl PartialEq for Spec {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Spec {}

impl PartialOrd for Spec {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Spec {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl Hash for Spec {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl Serialize for Spec {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
