//! A tournament as the API, the command line and the web pages show it.

use std::{
    collections::{BTreeMap, HashSet},
    fmt,
    str::FromStr,
};

use fairply_match::Adjudication;
use fairply_protocol::{BotOptions, RankBy, excerpt};
use serde::{Deserialize, Serialize};

use crate::{
    format::Format,
    parameters::Parameter,
    stats::{
        pentanomial::Pentanomial,
        scale::{Interval, SeatAdvantage},
        scoring::{Scoring, two_seats},
        sprt::{Sprt, Verdict},
    },
    wording::{adjudication_rules, clocks, gap},
};

/// A tournament's rules, progress and standings. Intervals are 95%, and every number is finite.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Tournament {
    /// Its id.
    pub id: String,
    /// What people call it.
    pub name: String,
    /// The game's canonical spec.
    pub game: String,
    /// How many seats the game has. Where they are not two, every field that counts pairs counts sets.
    #[serde(default = "two_seats")]
    pub seats: usize,
    /// `place`, for ratings in Elo, or `score`, for ratings in the game's own units.
    #[serde(default)]
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub rank_by: RankBy,
    /// Whether all the games of a set have one deal.
    #[serde(default)]
    pub duplicate: bool,
    /// Whether its game has chance. It is left out if it has none.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_chance: bool,
    /// Who meets whom.
    pub format: Format,
    /// Each seat's time, unless there are `clocks`.
    pub clock: String,
    /// The seed. Null while it is secret.
    pub seed: Option<u64>,
    /// The length of a random opening, or of the book's longest.
    pub opening_plies: u32,
    /// How many openings the book has. Null for random openings.
    pub book_openings: Option<u64>,
    /// The pairs that two bots share, the deals of a referee's contest, or the most that a test plays.
    pub pairs: Option<u64>,
    /// Whether pairs on a repeated opening count as evidence.
    pub count_repeats: bool,
    /// Whether it goes on.
    pub status: Status,
    /// Why it failed, if it did.
    pub failure: Option<String>,
    /// When it was created.
    pub created_at: String,
    /// The games, or attempts, that are finished.
    pub games_played: u64,
    /// How many there will be in the end, as far as is known. Null for a ladder, or a test without a limit.
    pub games_planned: Option<u64>,
    /// The entrants that owe games and have no connection that plays this game.
    pub waiting_for: Vec<String>,
    /// Those of `waiting_for` that are connected, but offer only other games.
    #[serde(default)]
    pub playing_other_games: Vec<String>,
    /// What to know before trusting the figures.
    pub warnings: Vec<String>,
    /// The entrants, best first.
    pub standings: Vec<Standing>,
    /// Every two entrants of the standings that have met. On a ladder, only those among the first 100.
    pub head_to_head: Vec<HeadToHead>,
    /// What moving first is worth, with two seats that are ranked by place. Null without a counted pair.
    pub seat_advantage: Option<Interval>,
    /// What each seat is worth, in any other game of several seats.
    #[serde(default)]
    pub seat_advantages: Vec<SeatAdvantage>,
    /// Whether all rated bots are linked by games, and so can be compared.
    pub connected: bool,
    /// Whether some bots have taken no points from the rest of their group.
    pub separated: bool,
    /// The challengers of a gauntlet.
    pub challengers: Vec<String>,
    /// The gaps between every two challengers, or with more than 10 between the best and each other. It is left out
    /// until they share five openings, and in a game without two seats.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub challenger_gaps: Vec<ChallengerGap>,
    /// The rounds of a Swiss or a knockout that are paired.
    pub rounds: Vec<Round>,
    /// How many rounds a Swiss or a knockout has in all.
    pub rounds_planned: Option<u32>,
    /// The sequential test, if there is one.
    pub sprt: Option<SprtReport>,
    /// The result in one plain sentence.
    pub summary: String,
    /// Each bot's time, by its name. It is left out if all have `clock`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub clocks: BTreeMap<String, String>,
    /// What ends a game early: `resign`, `draw` and `max_moves`, as they were asked for. It is left out if nothing does.
    #[serde(default, skip_serializing_if = "Adjudication::is_off")]
    #[cfg_attr(feature = "openapi", schema(value_type = Object, required = false))]
    pub adjudication: Adjudication,
    /// How far a tuning run has come, if it is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tuning: Option<TuningReport>,
    /// A ladder's deadline: RFC 3339, in UTC. It is left out if there is none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub closes_at: Option<String>,
}

/// How far a tuning run has come.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TuningReport {
    /// The pairs that have moved the values.
    pub pairs: u64,
    /// What is tuned.
    pub parameters: Vec<Parameter>,
    /// The value of each parameter now, not rounded.
    pub values: Vec<f64>,
}

impl TuningReport {
    /// Each parameter's value as the bot would be given it.
    pub fn options(&self) -> BotOptions {
        let values = self.parameters.iter().zip(&self.values);
        values
            .map(|(parameter, &value)| (parameter.name.clone(), parameter.rounded(value)))
            .collect()
    }
}

impl Tournament {
    /// How its game is rated.
    pub fn scoring(&self) -> Scoring {
        Scoring {
            seats: self.seats,
            rank_by: self.rank_by,
        }
    }

    /// Its clock, or each bot's if they differ, and any adjudication, each in a few words.
    pub fn conditions(&self) -> Vec<String> {
        let clock = clocks(&self.clock, self.clocks.iter());
        [clock]
            .into_iter()
            .chain(adjudication_rules(&self.adjudication))
            .collect()
    }

    /// The format by which it is ranked. A ladder of one seat is a contest that stays open.
    pub fn played_as(&self) -> Format {
        if self.seats == 1 { Format::Contest } else { self.format }
    }

    /// Whether it is a contest of Sokoban's levels, and not of a referee's game.
    pub fn has_levels(&self) -> bool {
        self.played_as() == Format::Contest && self.rank_by == RankBy::Place
    }

    /// What people call one of its games.
    pub fn game_noun(&self) -> &'static str {
        if self.has_levels() { "attempt" } else { "game" }
    }

    /// The record of its two bots, if it is a match between just two. Their gap is then taken from this alone.
    pub fn duel(&self) -> Option<&HeadToHead> {
        self.head_to_head
            .first()
            .filter(|_| self.standings.len() == 2 && self.format != Format::Ladder)
    }

    /// Its two bots, if it is a match or a test of just two. A test is of the first against the second.
    pub fn two_bots(&self) -> Option<[&Standing; 2]> {
        let mut bots = <[_; 2]>::try_from(Vec::from_iter(&self.standings)).ok()?;
        bots.sort_by_key(|row| row.starting_rank);
        (self.format != Format::Ladder && self.tuning.is_none()).then_some(bots)
    }

    /// How much stronger the first bot of a match of two is, in words, as far as their games show that.
    pub fn worded_gap(&self) -> Option<String> {
        let record = self.duel()?;
        match record.pentanomial.compare() {
            Some(result) => gap(&result),
            None => self.scoring().gap(record.gap()?),
        }
    }

    /// How much stronger the challenger `a` is than `b`, which is lower in the standings, on their shared openings.
    pub fn challenger_gap(&self, a: &str, b: &str) -> Option<Interval> {
        self.challenger_gaps.iter().find(|it| it.a == a && it.b == b)?.gap()
    }

    /// The games that were lost by a forfeit.
    pub fn forfeits(&self) -> u64 {
        self.standings.iter().map(|row| row.forfeits).sum()
    }

    /// Whether one bot has several seats of each game. It then wins more games for that alone, so wins say little.
    pub fn has_filler(&self) -> bool {
        self.format != Format::Ladder && self.standings.len() < self.seats
    }

    /// Those of `waiting_for` that have no connection at all.
    pub fn not_connected(&self) -> Vec<&str> {
        let elsewhere = HashSet::<&String>::from_iter(&self.playing_other_games);
        let names = self.waiting_for.iter().filter(|name| !elsewhere.contains(name));
        names.map(String::as_str).collect()
    }
}

/// Whether a tournament goes on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It has games to come.
    #[default]
    Running,
    /// Every game is played.
    Finished,
    /// It was stopped, and keeps its finished games.
    Cancelled,
    /// It could not go on.
    Failed,
}

impl Status {
    /// The word in JSON and the database.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Finished => "finished",
            Self::Cancelled => "cancelled",
            Self::Failed => "failed",
        }
    }
}

impl FromStr for Status {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        [Self::Running, Self::Finished, Self::Cancelled, Self::Failed]
            .into_iter()
            .find(|status| status.as_str() == text)
            .ok_or_else(|| {
                format!(
                    "`{}` is not a status; use running, finished, cancelled or failed",
                    excerpt(text)
                )
            })
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// Whether an entrant still plays.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum EntrantStatus {
    /// It does.
    #[default]
    Active,
    /// It starts no more pairs, and ranks last.
    Withdrawn,
}

impl EntrantStatus {
    /// The word in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Withdrawn => "withdrawn",
        }
    }
}

/// One entrant's row. In Sokoban, a solved level is a win and any other attempt a loss.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Standing {
    /// The place, from 1.
    pub rank: usize,
    /// The player, as `name` or `name@version`.
    pub bot: String,
    /// Its place in the list of entrants, from 1.
    #[serde(default)]
    pub starting_rank: usize,
    /// What has played as it, if fairply launched that: a hash of each program, or a house bot's spec.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub builds: Vec<String>,
    /// Whether it still plays.
    pub status: EntrantStatus,
    /// Why it was withdrawn, if it is.
    pub cause: Option<String>,
    /// Its finished games.
    pub games: u64,
    /// Games won, in which no other bot was first.
    pub wins: u64,
    /// Games drawn, in which it shared the first place.
    pub draws: u64,
    /// Games lost.
    pub losses: u64,
    /// Losses by `timeout`, `illegal_move`, `crash` or `disconnect`.
    pub forfeits: u64,
    /// 1 for a win and ½ for a draw, averaged over a game's opponents. In a Swiss, a bye gives a pairing's full points.
    pub points: f64,
    /// Its share of the points of its games, from 0 to 1. Null without a game.
    pub share: Option<f64>,
    /// The mean of its scores. Null without a game.
    pub mean_score: Option<f64>,
    /// The mean of its places, of which 1 is the best. Null without a game.
    pub mean_place: Option<f64>,
    /// Its rating. Null without a counted pair, and in a game that is ranked by score.
    pub elo: Option<f64>,
    /// The lower end of the rating's interval.
    pub elo_low: Option<f64>,
    /// The upper end of the rating's interval.
    pub elo_high: Option<f64>,
    /// Its rating in a game that is ranked by score: in the game's units from the average bot, or with one seat its
    /// mean score.
    pub rating: Option<f64>,
    /// The lower end of that rating's interval.
    pub rating_low: Option<f64>,
    /// The upper end of that rating's interval.
    pub rating_high: Option<f64>,
    /// The pairs that its rating rests on.
    pub pairs: u64,
    /// Its set of bots linked by games, from 0. Ratings compare only within a group.
    pub group: Option<usize>,
    /// In a Swiss, the sum of its opponents' points.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub buchholz: Option<f64>,
    /// In a knockout, the last round that it was in. The champion's is one past the final.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub round_reached: Option<u32>,
    /// In Sokoban, how it did.
    #[serde(flatten)]
    #[cfg_attr(feature = "openapi", schema(value_type = schema::OptionalContestScore, inline))]
    pub contest: Option<ContestScore>,
}

/// How a solver did in a contest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ContestScore {
    /// The levels that it has attempted.
    pub levels: u64,
    /// The levels that it solved.
    pub solved: u64,
    /// The sum, over those, of the contest's best length divided by its own.
    pub score: f64,
    /// The moves of its solutions.
    pub moves: u64,
    /// The pushes of its solutions.
    pub pushes: u64,
    /// The time of all its attempts.
    pub time_ms: f64,
}

/// The record of `a` against `b`. Figures are null without a counted pair.
///
/// With more than two seats, a win is a seat of `a` placed above one of `b`. With those, or with scores, there is no
/// pentanomial, `score`, `nelo` or `los`, and the gap comes from the two ratings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HeadToHead {
    /// The one with the better starting rank, from whose side everything is told.
    pub a: String,
    /// The other.
    pub b: String,
    /// Games that `a` won, counted or not.
    pub wins: u64,
    /// Games drawn.
    pub draws: u64,
    /// Games that `a` lost.
    pub losses: u64,
    /// The counted pairs that they have shared.
    #[serde(default)]
    pub pairs: u64,
    /// The counted pairs in which `a` scored 0, ½, 1, 1½ and 2.
    pub pentanomial: Pentanomial,
    /// Pairs on an opening that these two had played before.
    pub repeats: u64,
    /// The counted pairs in which one seat won both games.
    #[serde(default)]
    pub same_seat_pairs: u64,
    /// The counted pairs whose games have the same moves.
    #[serde(default)]
    pub identical_pairs: u64,
    /// The share of the counted pairs' points that `a` took.
    pub score: Option<f64>,
    /// The lower end of the score's interval.
    pub score_low: Option<f64>,
    /// The upper end of the score's interval.
    pub score_high: Option<f64>,
    /// How much stronger `a` is. Beyond ±1199 it is only a bound.
    pub elo: Option<f64>,
    /// The lower end of the gap's interval.
    pub elo_low: Option<f64>,
    /// The upper end of the gap's interval.
    pub elo_high: Option<f64>,
    /// How much more `a` scores in a game that is ranked by score.
    pub rating: Option<f64>,
    /// The lower end of that gap's interval.
    pub rating_low: Option<f64>,
    /// The upper end of that gap's interval.
    pub rating_high: Option<f64>,
    /// The gap in normalized Elo.
    pub nelo: Option<f64>,
    /// The likelihood that `a` is the stronger.
    pub los: Option<f64>,
}

/// How much stronger the challenger `a` is than `b`, by the pairs that both played on one opening against one opponent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ChallengerGap {
    /// The one that is higher in the standings.
    pub a: String,
    /// The other.
    pub b: String,
    /// How many such pairs each has.
    pub pairs: u64,
    /// The gap. Null in a game that is ranked by score.
    pub elo: Option<f64>,
    /// The lower end of the gap's interval.
    pub elo_low: Option<f64>,
    /// The upper end of the gap's interval.
    pub elo_high: Option<f64>,
    /// How much more `a` scores in a game that is ranked by score.
    pub rating: Option<f64>,
    /// The lower end of that gap's interval.
    pub rating_low: Option<f64>,
    /// The upper end of that gap's interval.
    pub rating_high: Option<f64>,
}

impl ChallengerGap {
    /// The gap, in whichever unit the ratings have.
    pub fn gap(&self) -> Option<Interval> {
        Interval::from_fields(
            [self.elo, self.elo_low, self.elo_high],
            [self.rating, self.rating_low, self.rating_high],
        )
    }
}

/// A round of a Swiss or a knockout.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Round {
    /// Its number, from 1.
    pub round: u32,
    /// From the top down. In a knockout, the winners of matches 2i and 2i+1 meet in the next round's match i.
    pub matches: Vec<RoundMatch>,
}

/// One line of a [`Round`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", schema(as = Match))]
pub struct RoundMatch {
    /// The entrant with the better starting rank. Null where withdrawals left a place in a bracket empty.
    pub a: Option<String>,
    /// The other. Null for a bye.
    pub b: Option<String>,
    /// The points of `a` in this match's games, or the sum of its scores in a game that is ranked by score.
    pub points_a: f64,
    /// The same for `b`.
    pub points_b: f64,
    /// Who came out ahead. Null until it is decided, and for a level Swiss match.
    pub winner: Option<String>,
    /// How it was decided. Null while it has games to come.
    pub decided_by: Option<Decision>,
}

/// How a [`RoundMatch`] was decided.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// By its games.
    Points,
    /// It stayed level through every extra pair.
    StartingRank,
    /// An entrant withdrew.
    Withdrawal,
    /// There was no opponent.
    Bye,
}

/// How a sequential test stands.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SprtReport {
    /// The log-likelihood ratio, which stays as it was at the verdict.
    pub llr: f64,
    /// At or below this, H0 is accepted.
    pub lower: f64,
    /// At or above this, H1 is accepted.
    pub upper: f64,
    /// Null until there is one, and if the test ended without one.
    pub verdict: Option<Verdict>,
    /// The pairs that have entered the test.
    pub pairs: u64,
    /// What is tested.
    #[serde(flatten)]
    pub test: Sprt,
}

impl Standing {
    /// Its rating, in whichever unit it has.
    pub fn interval(&self) -> Option<Interval> {
        Interval::from_fields(
            [self.elo, self.elo_low, self.elo_high],
            [self.rating, self.rating_low, self.rating_high],
        )
    }
}

impl HeadToHead {
    /// How much stronger `a` is, in whichever unit the ratings have.
    pub fn gap(&self) -> Option<Interval> {
        Interval::from_fields(
            [self.elo, self.elo_low, self.elo_high],
            [self.rating, self.rating_low, self.rating_high],
        )
    }

    /// The shares of the points of all their games that `a` and `b` took.
    pub fn shares(&self) -> [f64; 2] {
        let games = (self.wins + self.draws + self.losses).max(1) as f64;
        [self.wins, self.losses].map(|wins| (wins as f64 + self.draws as f64 / 2.0) / games)
    }
}

#[cfg(feature = "openapi")]
mod schema {
    use utoipa::{
        PartialSchema, ToSchema,
        openapi::{RefOr, Schema},
    };

    /// Describes the fields of a contest's score in a row that has either all of them or none.
    pub struct OptionalContestScore;

    impl ToSchema for OptionalContestScore {}

    impl PartialSchema for OptionalContestScore {
        fn schema() -> RefOr<Schema> {
            let mut schema = super::ContestScore::schema();
            if let RefOr::T(Schema::Object(fields)) = &mut schema {
                fields.required.clear();
            }
            schema
        }
    }
}
