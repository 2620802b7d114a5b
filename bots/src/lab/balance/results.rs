//! What a balance study finds.

use fairply_games::Spec;
use serde::Serialize;

/// A share of the points, with its 95% interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Share {
    /// From 0 to 1.
    pub score: f64,
    /// The interval's lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

/// One depth against itself.
#[derive(Debug, Clone, Serialize)]
pub struct EqualSkill {
    /// The depth.
    pub depth: u32,
    /// Seat 0's share.
    #[serde(flatten)]
    pub first_seat: Share,
    /// The pairs in which seat 0 took 0, ½, 1, 1½ and 2 points over both games.
    pub pentanomial: [u64; 5],
    /// Drawn games over games.
    pub draw_rate: f64,
    /// The mean length of a game.
    pub mean_plies: f64,
    /// How many of the games differ.
    pub distinct_games: usize,
}

/// The deepest player against a shallower one.
#[derive(Debug, Clone, Serialize)]
pub struct UnequalSkill {
    /// The shallower depth.
    pub against: u32,
    /// The deepest player's share in seat 0, and in seat 1.
    pub by_seat: [Share; 2],
}

/// That depth seems worth nothing only because of the evaluation.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct HiddenDepth {
    /// The mean share of deeper players against shallower ones, in the study.
    pub with_eval: f64,
    /// The deepest player's share against the shallowest, with the evaluation `null`.
    pub without_eval: f64,
}

/// What a study found for one game.
#[derive(Debug, Clone, Serialize)]
pub struct Balance {
    /// The game.
    pub game: Spec,
    /// The players.
    pub depths: Vec<u32>,
    /// The pairs that any two depths played.
    pub pairs: usize,
    /// The length of the random openings.
    pub opening_plies: u32,
    /// The study's seed.
    pub seed: u64,
    /// All the games played.
    pub games: usize,
    /// How many of them differ.
    pub distinct_games: usize,
    /// Seat 0's share of the points, by the depth in seat 0 and then the depth in seat 1.
    pub table: Vec<Vec<f64>>,
    /// Seat 0's wins, draws and losses, in the cells of `table`.
    pub outcomes: Vec<Vec<[usize; 3]>>,
    /// For each depth.
    pub equal_skill: Vec<EqualSkill>,
    /// For each depth but the deepest.
    pub unequal_skill: Vec<UnequalSkill>,
    /// From the deepest self-play.
    pub seat_verdict: String,
    /// From the deepest against the shallowest. It takes two depths.
    pub skill_verdict: Option<String>,
    /// If the evaluation hides what depth is worth.
    pub hidden_depth: Option<HiddenDepth>,
}

impl Balance {
    /// The deepest player against itself.
    pub fn deepest(&self) -> &EqualSkill {
        self.equal_skill.last().expect("a study has a depth")
    }
}
