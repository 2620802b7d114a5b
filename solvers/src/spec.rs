//! A solver's spec, such as `astar:heuristic=steps,memory=256M`.

use std::{fmt, str::FromStr};

use fairply_games::{
    Metric, SpecError,
    options::{Options, split_name},
};
use fairply_protocol::parse_size;

use crate::astar::Heuristic;

const DEFAULT_MEMORY: u64 = 1 << 30;
const MAX_THREADS: usize = 64;

/// What `fairply bots` says about one solver.
#[derive(Debug, Clone, Copy)]
pub struct SolverHelp {
    /// Its name in a spec.
    pub name: &'static str,
    /// What it does.
    pub summary: &'static str,
    /// Its options, each as `key=VALUE` with its meaning.
    pub options: &'static [(&'static str, &'static str)],
}

/// A house solver and its options. It displays as its canonical spec.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SolverSpec {
    canonical: String,
    pub(super) method: Method,
    memory: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Method {
    /// Without a metric of its own, it follows the contest's.
    AStar(Heuristic, Option<Metric>),
    Quick {
        threads: usize,
    },
}

const MEMORY: (&str, &str) = (
    "memory=SIZE",
    "give a level up rather than use more memory (default 1G)",
);

impl SolverSpec {
    /// The names of the solvers.
    pub const NAMES: &[&str] = &["astar", "quick"];

    /// Every solver, with its options.
    pub const HELP: &[SolverHelp] = &[
        SolverHelp {
            name: "astar",
            summary: "A* search for a shortest solution",
            options: &[
                (
                    "heuristic=NAME",
                    "matching (default), manhattan, or steps, which may miss the shortest",
                ),
                ("metric=NAME", "moves or pushes (default: the contest's, or else moves)"),
                MEMORY,
            ],
        },
        SolverHelp {
            name: "quick",
            summary: "any solution, as soon as possible",
            options: &[
                MEMORY,
                ("threads=N", "search on N threads, which share the memory (default 1)"),
            ],
        },
    ];

    /// Caps the memory at `bytes`, unless the spec has a `memory` option of its own.
    pub fn or_memory(self, bytes: u64) -> Self {
        Self {
            memory: self.memory.or(Some(bytes)),
            ..self
        }
    }

    pub(super) fn memory(&self) -> usize {
        self.memory.unwrap_or(DEFAULT_MEMORY).try_into().unwrap_or(usize::MAX)
    }
}

impl FromStr for SolverSpec {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        let (name, rest) = split_name(text);
        let Some(&name) = Self::NAMES.iter().find(|&&known| known == name) else {
            return Err(SpecError::unknown("solver", &name, Self::NAMES.iter().copied()));
        };
        let mut options = Options::new(name, rest)?;
        let method = if name == "astar" {
            read_astar_options(&mut options)?
        } else {
            Method::Quick {
                threads: options.number("threads", 1, 1..=MAX_THREADS)?,
            }
        };
        let size = |text: &str| Some((parse_size(text).ok()?, text.replace(' ', "")));
        let memory = options.get("memory", "a size such as 512M or 2G", size)?;
        if let Some((_, text)) = &memory {
            options.set_canonical("memory", text);
        }
        Ok(Self {
            canonical: options.finish()?,
            method,
            memory: memory.map(|(bytes, _)| bytes),
        })
    }
}

impl fmt::Display for SolverSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.canonical)
    }
}

fn read_astar_options(options: &mut Options) -> Result<Method, SpecError> {
    let heuristics = [
        ("matching", Heuristic::Matching),
        ("manhattan", Heuristic::Manhattan),
        ("steps", Heuristic::Steps),
    ];
    let heuristic = options.choice("heuristic", &heuristics)?;
    let metric = Metric::from_options(options)?;
    if !options.has("metric") {
        return Ok(Method::AStar(heuristic, None));
    }
    // Even `metric=moves` differs from the default, which is to follow the contest.
    options.set_canonical("metric", metric);
    Ok(Method::AStar(heuristic, Some(metric)))
}
