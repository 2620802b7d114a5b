//! The flags that set the rules of a tournament.

mod games;

use std::path::PathBuf;

use anyhow::Result;
use fairply_competition::{Request, SprtModel, SprtRequest};

pub use games::GameRuleArgs;

use crate::{failure::usage, level_file};

/// The rules of a tournament, as `run` and `tournament new` take them.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct RuleArgs {
    #[command(flatten)]
    pub schedule: ScheduleArgs,
    #[command(flatten)]
    pub games: GameRuleArgs,
}

/// Who meets whom, and for how long.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct ScheduleArgs {
    /// Who meets whom: round-robin, gauntlet, swiss or knockout [default: round-robin]
    #[arg(long, help_heading = "Rules")]
    pub format: Option<String>,
    /// Pairs of games, or sets, for each two bots that meet [default: 10]; with --sprt, the most to play
    #[arg(long, visible_alias = "sets", value_name = "N", help_heading = "Rules")]
    pub pairs: Option<u64>,
    /// Rounds of a Swiss [default: log2 of the number of bots, rounded up]
    #[arg(long, value_name = "N", help_heading = "Rules")]
    pub rounds: Option<u32>,
    /// How many of the first bots meet all the others in a gauntlet [default: 1]; in run, `roster` for the roster's bots
    #[arg(long, value_name = "N", value_parser = challengers, help_heading = "Rules")]
    pub challengers: Option<Challengers>,
    /// Count pairs on a repeated opening as evidence; only for bots that randomise their play
    #[arg(long, help_heading = "Openings")]
    pub count_repeats: bool,
    /// Test whether the first of two bots is ELO1 stronger than the second or only ELO0, and stop once that is clear
    #[arg(long, value_name = "ELO0,ELO1", value_parser = elo_bounds, allow_hyphen_values = true)]
    #[arg(help_heading = "Sequential test")]
    pub sprt: Option<(f64, f64)>,
    /// The chance of accepting ELO1 when the gap is ELO0 [default: 0.05]
    #[arg(long, value_name = "CHANCE", requires = "sprt", help_heading = "Sequential test")]
    pub alpha: Option<f64>,
    /// The chance of accepting ELO0 when the gap is ELO1 [default: 0.05]
    #[arg(long, value_name = "CHANCE", requires = "sprt", help_heading = "Sequential test")]
    pub beta: Option<f64>,
    /// The scale of ELO0 and ELO1: logistic or normalized [default: logistic, if two seats are ranked by place]
    #[arg(long, value_name = "MODEL", requires = "sprt", help_heading = "Sequential test")]
    pub sprt_model: Option<SprtModel>,

    /// A file of levels [default: levels generated from the seed]
    #[arg(long, value_name = "FILE", help_heading = "Contest")]
    pub levels: Option<PathBuf>,
    /// Which levels to play, such as 1-20,25
    #[arg(long, value_name = "LIST", help_heading = "Contest")]
    pub level: Option<String>,
    /// How many levels to generate, or deals to play in a referee's game of one seat [default: 20]
    #[arg(long, value_name = "N", conflicts_with = "levels", help_heading = "Contest")]
    pub count: Option<usize>,
}

/// Who meets all the others in a gauntlet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Challengers {
    First(usize),
    Roster,
}

impl RuleArgs {
    /// The request for a tournament of `bots` at `game`, with its levels read into it, but not its book.
    pub fn request(&self, game: &str, bots: Vec<String>) -> Result<Request> {
        self.schedule.clone().add_to(Request {
            bots,
            ..self.games.request(game)?
        })
    }
}

impl ScheduleArgs {
    /// The ids of the flags that stay as they are once a tournament has begun.
    pub const ALL_BUT_PAIRS: [&str; 11] = [
        "format",
        "rounds",
        "challengers",
        "count_repeats",
        "sprt",
        "alpha",
        "beta",
        "sprt_model",
        "levels",
        "level",
        "count",
    ];

    fn add_to(self, request: Request) -> Result<Request> {
        let levels = self
            .levels
            .map(|path| level_file::read_with_text(&path))
            .transpose()?
            .map(|(_, text)| text);
        if [self.alpha, self.beta]
            .into_iter()
            .flatten()
            .any(|chance| !chance.is_finite())
        {
            return Err(usage(
                "--alpha and --beta are chances; use numbers between 0 and 1, such as 0.05",
            ));
        }
        let challengers = match self.challengers {
            Some(Challengers::Roster) => {
                return Err(usage(
                    "--challengers roster needs `run` with a --roster; give one, or a number of bots",
                ));
            }
            Some(Challengers::First(count)) => Some(count),
            None => None,
        };
        let alpha = self.alpha;
        let beta = self.beta;
        let model = self.sprt_model;
        Ok(Request {
            format: self.format,
            pairs: self.pairs,
            rounds: self.rounds,
            challengers,
            count_repeats: self.count_repeats.then_some(true),
            sprt: self.sprt.map(|(elo0, elo1)| SprtRequest {
                elo0,
                elo1,
                alpha,
                beta,
                model,
            }),
            levels,
            level: self.level,
            count: self.count,
            ..request
        })
    }
}

fn challengers(text: &str) -> Result<Challengers, &'static str> {
    if text.eq_ignore_ascii_case("roster") {
        return Ok(Challengers::Roster);
    }
    text.parse()
        .map(Challengers::First)
        .map_err(|_| "write a number of bots, or `roster`")
}

/// Reads `0,20`, or `[0, 20]` as papers write it.
fn elo_bounds(text: &str) -> Result<(f64, f64), &'static str> {
    let number = |part: &str| part.trim().parse().ok().filter(|elo: &f64| elo.is_finite());
    let bounds = text
        .trim()
        .trim_start_matches('[')
        .trim_end_matches(']')
        .split_once(',');
    bounds
        .and_then(|(elo0, elo1)| number(elo0).zip(number(elo1)))
        .ok_or("write two Elo gaps with a comma between them, such as 0,20 or -10,0")
}

#[cfg(test)]
mod tests {
    use super::elo_bounds;

    #[test]
    fn bounds_are_two_finite_numbers() {
        assert_eq!(elo_bounds("-10,0.5"), Ok((-10.0, 0.5)));
        assert_eq!(elo_bounds("[0, 20]"), Ok((0.0, 20.0)));
        for text in ["20", "0,5,10", "0,inf", "nan,1", ","] {
            assert!(elo_bounds(text).is_err(), "{text}");
        }
    }
}
