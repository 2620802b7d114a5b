//! One rating list from sets of any origin.

use std::{fmt, str::FromStr};

use fairply_games::Outcome;
use fairply_match::SeatResult;
use fairply_protocol::{Player, RankBy, Reason, excerpt};
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::{
    fit::Fit,
    scale::{Interval, SeatAdvantage},
    scoring::{Scoring, two_seats},
    set_sums::{SeatedGame, SetSums},
    table::{PairTable, half_points},
};
use crate::wording::{forfeits, listed};

/// The share of games that may be forfeited before a result is in doubt.
pub const TOLERATED_FORFEITS: f64 = 0.02;

/// A bot whose rating is given, so that the others are measured from it. Written `BOT=ELO`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Anchor {
    /// The bot. A bare name stands for its last rated version, unless a player has exactly that name.
    pub bot: Player,
    /// Its rating.
    pub elo: f64,
}

/// Text that is not an anchor.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not an anchor; write a bot's name and its rating within ±100000, such as random=1000")]
pub struct AnchorError(String);

impl FromStr for Anchor {
    type Err = AnchorError;

    fn from_str(text: &str) -> Result<Self, AnchorError> {
        // A house bot's name can hold `=` itself.
        text.rsplit_once('=')
            .and_then(|(bot, elo)| {
                Some(Self {
                    bot: bot.trim().parse().ok()?,
                    elo: elo.trim().parse().ok()?,
                })
            })
            .filter(|anchor| anchor.elo.abs() <= 100_000.0)
            .ok_or_else(|| AnchorError(excerpt(text)))
    }
}

impl TryFrom<String> for Anchor {
    type Error = AnchorError;

    fn try_from(text: String) -> Result<Self, AnchorError> {
        text.parse()
    }
}

impl From<Anchor> for String {
    fn from(anchor: Anchor) -> Self {
        anchor.to_string()
    }
}

impl fmt::Display for Anchor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.bot, self.elo)
    }
}

impl Fit {
    /// The rating of each of `players`, and what a reader must know before trusting them.
    pub fn explained(&self, players: &[Player], anchor: Option<&Anchor>) -> (Vec<Option<Interval>>, Vec<String>) {
        let mut warnings = Vec::new();
        if self.group_count() > 1 {
            warnings.push(format!(
                "the bots fall into {} groups that have not met: ratings cannot be compared between groups",
                self.group_count()
            ));
        }
        if let Some(sides) = self.split() {
            let verb = if sides[0].len() == 1 { "has" } else { "have" };
            let [below, above] =
                sides.map(|side| listed(&Vec::from_iter(side.iter().map(|&bot| players[bot].as_str())), 3));
            let or_anchor = if anchor.is_none() {
                ", or measure from one bot with an anchor"
            } else {
                ""
            };
            warnings.push(format!(
                "{below} {verb} taken no points from {above} in the counted {}s, so the prior sets that gap and it \
                 may be far larger: add a bot of middle strength{or_anchor}",
                self.scoring().set_noun()
            ));
        }
        let origin = anchor.and_then(|Anchor { bot, elo }| {
            let rated = (0..players.len()).filter(|&player| self.pairs(player) > 0 && bot.selects(&players[player]));
            let found = rated.max_by_key(|&player| players[player] == *bot);
            if found.is_none() {
                warnings.push(format!(
                    "the anchor {bot} has no rating here, so it has no effect: check its name"
                ));
            }
            found.map(|player| (player, *elo))
        });
        (self.ratings(origin), warnings)
    }
}

/// Collects sets, from any number of tournaments, for one rating list.
#[derive(Debug, Clone, Default)]
pub struct Pool {
    scoring: Scoring,
    players: Vec<Player>,
    indices: HashMap<Player, usize>,
    tables: HashMap<(usize, usize), PairTable>,
    used_openings: HashSet<(u32, u32, u64)>,
    /// Where sets have no pentanomial: by the players of a table, its sums and the openings that it has had.
    sums: HashMap<Vec<usize>, (SetSums, HashSet<u64>)>,
    /// The tables whose sets came already summed.
    whole_sums: Vec<(Vec<usize>, SetSums)>,
    repeats: u64,
    /// By player, the builds that are known to have played under its name.
    builds: HashMap<usize, HashSet<String>>,
    /// By player, the games that it forfeited.
    forfeits: HashMap<usize, u64>,
}

/// What the games of one pairing add up to.
pub(crate) struct Counted<'a> {
    pub table: PairTable,
    pub sums: Option<&'a SetSums>,
    /// By side.
    pub forfeits: &'a [u32],
    /// The complete sets that are in neither `table` nor `sums`.
    pub repeats: u64,
}

/// The ratings of a [`Pool`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RatingList {
    /// Every rated bot: group by group, the largest first, and best first within each.
    pub ratings: Vec<Rating>,
    /// How many seats the game has.
    #[serde(default = "two_seats")]
    pub seats: usize,
    /// `place`, for ratings in Elo, or `score`, for ratings in the game's own units.
    #[serde(default)]
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub rank_by: RankBy,
    /// What moving first is worth, with two seats that are ranked by place. Null without a pair.
    pub seat_advantage: Option<Interval>,
    /// What each seat is worth, in any other game.
    #[serde(default)]
    pub seat_advantages: Vec<SeatAdvantage>,
    /// Whether all the bots are linked by games, and so can be compared.
    pub connected: bool,
    /// Whether some bots have taken no points from the rest of their group.
    pub separated: bool,
    /// The pairs, or sets, counted.
    pub pairs: u64,
    /// The pairs left out, because the same two bots had played that opening before.
    pub repeats: u64,
    /// What to know before trusting the figures.
    pub warnings: Vec<String>,
}

/// A row of a [`RatingList`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Rating {
    /// The place within its group, from 1.
    pub rank: usize,
    /// The player, as `name` or `name@version`.
    pub bot: String,
    /// Its rating. Null in a game that is ranked by score.
    pub elo: Option<f64>,
    /// The lower end of the 95% interval.
    pub elo_low: Option<f64>,
    /// The upper end of the 95% interval.
    pub elo_high: Option<f64>,
    /// Its rating in a game that is ranked by score, in the game's units from the average bot.
    pub rating: Option<f64>,
    /// The lower end of that rating's 95% interval.
    pub rating_low: Option<f64>,
    /// The upper end of that rating's 95% interval.
    pub rating_high: Option<f64>,
    /// Its counted pairs, or sets.
    pub pairs: u64,
    /// Its set of bots linked by games, from 0. Ratings compare only within a group.
    pub group: usize,
}

impl RatingList {
    /// How its game is rated.
    pub fn scoring(&self) -> Scoring {
        Scoring {
            seats: self.seats,
            rank_by: self.rank_by,
        }
    }
}

impl Rating {
    /// Its rating, in whichever unit it has.
    pub fn interval(&self) -> Interval {
        Interval::from_fields(
            [self.elo, self.elo_low, self.elo_high],
            [self.rating, self.rating_low, self.rating_high],
        )
        .unwrap_or(Interval::around(0.0, 0.0))
    }
}

impl Pool {
    /// An empty pool for a game with this `scoring`. The default is for two seats that are ranked by place.
    pub fn new(scoring: Scoring) -> Self {
        Self {
            scoring,
            ..Self::default()
        }
    }

    /// Adds a complete set that has no pentanomial, with its forfeits. Each of its `games` is by seat. It is left out
    /// if the same bots have had its `opening_key` before, and a set that is new evidence in any case has none.
    pub fn add_set(&mut self, games: &[Vec<(&Player, SeatResult)>], opening_key: Option<u64>) {
        let mut sides = Vec::from_iter(games.iter().take(1).flatten().map(|(player, _)| self.index(player)));
        sides.sort_unstable();
        sides.dedup();
        let seated = |game: &Vec<(&Player, SeatResult)>| -> Option<SeatedGame> {
            let side = |player: &Player| sides.binary_search(self.indices.get(player)?).ok();
            game.iter()
                .map(|&(player, result)| Some((side(player)?, result)))
                .collect()
        };
        let games: Option<Vec<_>> = games.iter().map(seated).collect();
        let Some(games) = games.filter(|_| sides.len() > 1) else {
            return;
        };
        for game in &games {
            for (side, &player) in sides.iter().enumerate() {
                let mut own = game.iter().filter(|seat| seat.0 == side);
                if own.any(|seat| seat.1.fault.is_some_and(Reason::is_forfeit)) {
                    *self.forfeits.entry(player).or_default() += 1;
                }
            }
        }
        let size = sides.len();
        let (sums, openings) = self.sums.entry(sides).or_default();
        if opening_key.is_none_or(|key| openings.insert(key)) {
            sums.add(self.scoring, size, &games);
        } else {
            self.repeats += 1;
        }
    }

    /// Adds a pair: `a` had seat 0 in the `first` game, and `b` in the `second`. It is left out if these two have
    /// played the opening before, unless its tournament had `count_repeats`.
    pub fn add(
        &mut self,
        a: &Player,
        b: &Player,
        first: Outcome,
        second: Outcome,
        opening_key: u64,
        count_repeats: bool,
    ) {
        let (a, b) = (self.index(a), self.index(b));
        if self
            .used_openings
            .insert((a.min(b) as u32, a.max(b) as u32, opening_key))
            || count_repeats
        {
            self.tables
                .entry((a, b))
                .or_default()
                .add([half_points(first, 0), half_points(second, 1)]);
        } else {
            self.repeats += 1;
        }
    }

    /// Adds pairs of `a` and `b` that are already counted.
    pub fn add_table(&mut self, a: &Player, b: &Player, table: PairTable) {
        let pairing = (self.index(a), self.index(b));
        *self.tables.entry(pairing).or_default() += table;
    }

    /// Gives `player` its place in the order of versions, of which an anchor takes the last.
    pub fn add_player(&mut self, player: &Player) {
        self.index(player);
    }

    /// Adds what a tournament has counted for the players `sides`. Their openings are not noted as used.
    pub(crate) fn add_counted(&mut self, sides: &[&Player], counted: Counted<'_>) {
        let sides = Vec::from_iter(sides.iter().map(|player| self.index(player)));
        for (&player, &forfeits) in sides.iter().zip(counted.forfeits).filter(|&(_, &count)| count > 0) {
            *self.forfeits.entry(player).or_default() += u64::from(forfeits);
        }
        self.repeats += counted.repeats;
        match counted.sums {
            Some(sums) => self.whole_sums.push((sides, sums.clone())),
            None => *self.tables.entry((sides[0], sides[1])).or_default() += counted.table,
        }
    }

    /// Notes the builds that played as `player` in a tournament whose pairs are added.
    pub fn add_builds(&mut self, player: &Player, builds: &[String]) {
        let player = self.index(player);
        self.builds.entry(player).or_default().extend(builds.iter().cloned());
    }

    /// Notes that `player` forfeited a game of a pair that is added.
    pub fn add_forfeit(&mut self, player: &Player) {
        let player = self.index(player);
        *self.forfeits.entry(player).or_default() += 1;
    }

    /// That forfeits, and not play, decided more of the `games` than a test would put up with.
    fn forfeits_warning(&self, games: u64) -> Option<String> {
        let counts = self
            .forfeits
            .iter()
            .map(|(&player, &count)| (self.players[player].as_str(), count));
        let total: u64 = self.forfeits.values().sum();
        (total as f64 > TOLERATED_FORFEITS * games as f64).then(|| forfeits(counts.collect(), games))
    }

    /// What is amiss with the pairs themselves: names that stand for several programs, and repeated openings.
    fn warnings(&self) -> Vec<String> {
        let mixed = self.builds.iter().filter(|(_, builds)| builds.len() > 1);
        let mut mixed: Vec<_> = mixed
            .map(|(&player, builds)| format!("{} ({} builds)", self.players[player], builds.len()))
            .collect();
        mixed.sort();
        let mut warnings = Vec::new();
        if !mixed.is_empty() {
            warnings.push(format!(
                "different programs, or one with different files, have played under one name, and share its rating: {}; \
                 choose among them with \
                 --tournament, --exclude-tournament or --since, and give each build its own name or version",
                listed(&mixed, 5)
            ));
        }
        if self.repeats > 0 {
            let same = if self.scoring.seats == 2 {
                "the same two"
            } else {
                "the same"
            };
            let cause = if mixed.is_empty() {
                "bots had played the opening before: use another seed, or longer openings"
            } else {
                "names had met in that position before, perhaps as other builds"
            };
            warnings.push(format!(
                "{} not counted, because {same} {cause}",
                self.scoring.sets(self.repeats)
            ));
        }
        warnings
    }

    fn index(&mut self, player: &Player) -> usize {
        self.indices.get(player).copied().unwrap_or_else(|| {
            self.indices.insert(player.clone(), self.players.len());
            self.players.push(player.clone());
            self.players.len() - 1
        })
    }

    fn fit(&self) -> Fit {
        if !self.scoring.has_pentanomial() {
            let tables = self.sums.iter().map(|(sides, (sums, _))| (&sides[..], sums));
            let whole = self.whole_sums.iter().map(|(sides, sums)| (&sides[..], sums));
            return Fit::of_sets(self.scoring, &self.players, tables.chain(whole), |_| 0.0);
        }
        let mut folded: HashMap<_, PairTable> = HashMap::default();
        for (&(a, b), table) in &self.tables {
            *folded.entry((a.min(b), a.max(b))).or_default() += if a < b { *table } else { table.reversed() };
        }
        let tables = folded.into_iter().map(|((a, b), table)| (a, b, table));
        Fit::of_pairs(&self.players, tables, |_| 0.0)
    }

    /// Fits the ratings.
    pub fn report(&self, anchor: Option<&Anchor>) -> RatingList {
        let fit = self.fit();
        let (intervals, mut warnings) = fit.explained(&self.players, anchor);
        warnings.extend(self.warnings());
        let rating = |player: usize| {
            let (interval, group) = intervals[player].zip(fit.group(player))?;
            let ([elo, elo_low, elo_high], [rating, rating_low, rating_high]) = self.scoring.fields(Some(interval));
            let bot = self.players[player].to_string();
            Some(Rating {
                rank: 0,
                bot,
                elo,
                elo_low,
                elo_high,
                rating,
                rating_low,
                rating_high,
                pairs: fit.pairs(player),
                group,
            })
        };
        let mut ratings: Vec<_> = (0..self.players.len()).filter_map(rating).collect();
        // Equal ratings differ in their last bits, and not in the same way on every system.
        let millionths = |rating: &Rating| (rating.interval().value * 1e6).round() as i64;
        ratings.sort_by(|a, b| millionths(b).cmp(&millionths(a)).then_with(|| a.bot.cmp(&b.bot)));
        let places = fit.group_places();
        ratings.sort_by_key(|rating| places[rating.group]);
        for group in ratings.chunk_by_mut(|a, b| a.group == b.group) {
            for (rating, rank) in group.iter_mut().zip(1..) {
                rating.rank = rank;
            }
        }
        let pairs = fit.sets();
        warnings.extend(self.forfeits_warning(self.scoring.games_in_a_set() as u64 * (pairs + self.repeats)));
        RatingList {
            pairs,
            ratings,
            seats: self.scoring.seats,
            rank_by: self.scoring.rank_by,
            seat_advantage: fit.seat_advantage(),
            seat_advantages: fit.seat_advantages(),
            connected: fit.group_count() <= 1,
            separated: fit.separated(),
            repeats: self.repeats,
            warnings,
        }
    }
}
