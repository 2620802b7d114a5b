//! Choosing the openings of a book that a tournament keeps, and their order, while the book is being read.

use std::{
    collections::{BTreeMap, hash_map::Entry},
    str::FromStr,
};

use fairply_games::mix;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::{
    openings::{Book, BookEntry},
    rules::Rules,
    schedule::knockout::MAX_EXTRA_PAIRS,
    wording::counted,
};

/// The most openings that are kept for a test or a tuning run, which may be far shorter than its limit.
const MAX_KEPT_WHEN_OPEN_ENDED: u64 = 250_000;
/// How many repeated lines of a book are named one by one.
const MAX_NAMED: usize = 10;

/// The order in which a book's openings are played.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum OpeningsOrder {
    /// As in the book.
    #[default]
    Sequential,
    /// Shuffled by the seed.
    Random,
    /// Shuffled by the seed, with earlier lines likelier to come soon. It suits a book that has its best lines first.
    Weighted,
}

impl FromStr for OpeningsOrder {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match &*text.trim().to_ascii_lowercase() {
            "sequential" => Ok(Self::Sequential),
            "random" => Ok(Self::Random),
            "weighted" => Ok(Self::Weighted),
            _ => Err("the order is sequential, random or weighted"),
        }
    }
}

/// The first openings in the order of play, as many as can be played, without those that reach a position again.
pub(super) struct Selection {
    order: OpeningsOrder,
    seed: u64,
    capacity: usize,
    /// By their places in the order of play.
    kept: BTreeMap<u64, BookEntry>,
    /// By the key of its position, the line that first reached it.
    first_lines: HashMap<u64, u32>,
    longest: usize,
    repeats: u64,
    named_repeats: Vec<String>,
}

impl Selection {
    /// For a tournament whose pairings play this many `sets` in a round, if there is a limit.
    pub fn new(rules: &Rules, order: OpeningsOrder, sets: Option<u64>) -> Self {
        let playable = sets.map(|sets| (sets + MAX_EXTRA_PAIRS) * u64::from(rules.rounds));
        let capacity = match playable {
            Some(playable) if rules.sprt.is_none() && rules.tuning.is_none() => playable,
            _ => playable.unwrap_or(u64::MAX).min(MAX_KEPT_WHEN_OPEN_ENDED),
        };
        Self {
            order,
            seed: rules.seed,
            capacity: capacity.try_into().unwrap_or(usize::MAX),
            kept: BTreeMap::new(),
            first_lines: HashMap::default(),
            longest: 0,
            repeats: 0,
            named_repeats: Vec::new(),
        }
    }

    /// Takes the opening of `line`, whose `plies` reach the position `key`. Its `entry` is made only if it is kept.
    pub fn offer(&mut self, line: u32, key: u64, plies: usize, entry: impl FnOnce() -> BookEntry) {
        match self.first_lines.entry(key) {
            Entry::Vacant(first) => first.insert(line),
            Entry::Occupied(first) => {
                self.repeats += 1;
                if self.named_repeats.len() < MAX_NAMED {
                    self.named_repeats
                        .push(format!("line {line} (as line {})", first.get()));
                }
                return;
            }
        };
        self.longest = self.longest.max(plies);
        let place = self.place(self.first_lines.len() as u64, key);
        if self.kept.len() == self.capacity {
            match self.kept.last_entry().filter(|last| place < *last.key()) {
                Some(last) => last.remove(),
                None => return,
            };
        }
        self.kept.insert(place, entry());
    }

    /// A number by which the book's `rank`th opening, whose position has this `key`, is sorted into the order of play.
    fn place(&self, rank: u64, key: u64) -> u64 {
        // For one seed, `mix` gives each key a number of its own.
        let random = mix(mix(0, self.seed), key);
        match self.order {
            OpeningsOrder::Sequential => rank,
            OpeningsOrder::Random => random,
            // Exponential waiting times draw without replacement, here with weights of 1/rank. Floats that are not
            // negative sort as their bits do.
            OpeningsOrder::Weighted => (libm::log(random as f64 / u64::MAX as f64).abs() * rank as f64).to_bits(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    /// Notes in `rules` what the book held, and gives the openings that are kept.
    pub fn finish(self, rules: &mut Rules) -> Book {
        if self.repeats > 0 {
            rules.warnings.push(format!(
                "left out {} of the openings for reaching an earlier line's position: {}{}",
                counted(self.repeats, "line"),
                self.named_repeats.join(", "),
                if self.repeats > MAX_NAMED as u64 {
                    " and more"
                } else {
                    ""
                }
            ));
        }
        rules.opening_plies = self.longest as u32;
        rules.openings_in_file = Some(self.first_lines.len() as u64);
        rules.distinct_openings = Some(self.kept.len() as u64);
        drop(self.first_lines);
        self.kept.into_values().collect()
    }
}
