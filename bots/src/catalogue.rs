//! The list of house bots, and the named sets of them.

use fairply_solvers::{SolverHelp, SolverSpec};

/// What `fairply bots` says about one house bot.
#[derive(Debug, Clone, Copy)]
pub struct BotHelp {
    /// Its name in a spec.
    pub name: &'static str,
    /// A short name, which may be followed by a depth.
    pub short: Option<&'static str>,
    /// What it does.
    pub about: &'static str,
    /// Its options, each as `key=VALUE` with its meaning.
    pub options: &'static [(&'static str, &'static str)],
    pub(crate) kind: Kind,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Kind {
    Random,
    Minimax,
    AlphaBeta,
    Mcts,
    NimHeuristic,
    NimPerfect,
    Solver,
}

const DEPTH: (&str, &str) = ("depth=N", "look N plies ahead (default: as far as the clock allows)");
const NODES: (&str, &str) = ("nodes=N", "visit at most N positions a move");
const EVAL: (&str, &str) = ("eval=NAME", "judge positions by this evaluation");

/// Every house bot.
pub const BOTS: &[BotHelp] = &[
    BotHelp {
        name: "random",
        short: None,
        about: "any legal move",
        options: &[],
        kind: Kind::Random,
    },
    BotHelp {
        name: "minimax",
        short: Some("mm"),
        about: "plain search with no pruning: the reference",
        options: &[DEPTH, NODES, EVAL],
        kind: Kind::Minimax,
    },
    BotHelp {
        name: "alphabeta",
        short: Some("ab"),
        about: "pruned search with iterative deepening",
        options: &[
            DEPTH,
            NODES,
            EVAL,
            ("table=false", "keep no transposition table"),
            ("ordering=false", "try moves in the order that the rules list them"),
        ],
        kind: Kind::AlphaBeta,
    },
    BotHelp {
        name: "mcts",
        short: None,
        about: "Monte Carlo tree search (UCT), which needs no evaluation",
        options: &[(
            "playouts=N",
            "play N random games a move (default: as many as the clock allows)",
        )],
        kind: Kind::Mcts,
    },
    BotHelp {
        name: "nim-heuristic",
        short: None,
        about: "rules of thumb, without the nim-sum",
        options: &[("depth=N", "look N plies ahead (default 1)")],
        kind: Kind::NimHeuristic,
    },
    BotHelp {
        name: "nim-perfect",
        short: None,
        about: "the nim-sum",
        options: &[],
        kind: Kind::NimPerfect,
    },
    solver(SolverSpec::HELP[0]),
    solver(SolverSpec::HELP[1]),
];

const fn solver(SolverHelp { name, summary, options }: SolverHelp) -> BotHelp {
    BotHelp {
        name,
        short: None,
        about: summary,
        options,
        kind: Kind::Solver,
    }
}

/// The named sets: for each, its members' display names and specs.
pub const SETS: &[(&str, &[(&str, &str)])] = &[(
    "classic",
    &[
        ("Random", "random"),
        ("MM_Open", "minimax:depth=3,eval=open"),
        ("MM_Center", "minimax:depth=3,eval=center"),
        ("MM_Improved", "minimax:depth=3,eval=improved"),
        ("AB_Open", "alphabeta:eval=open"),
        ("AB_Center", "alphabeta:eval=center"),
        ("AB_Improved", "alphabeta:eval=improved"),
    ],
)];

/// The display name and the spec of each bot in the set `name`, which may be given with or without its `@`.
pub fn set(name: &str) -> Option<Vec<(String, String)>> {
    let (_, members) = SETS
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name.trim().trim_start_matches('@')))?;
    Some(
        members
            .iter()
            .map(|&(name, spec)| (name.to_owned(), spec.to_owned()))
            .collect(),
    )
}

/// The bot that the lower-case `name` stands for, and the digits of the depth in a name such as `ab3`.
pub(crate) fn find(name: &str) -> Option<(&'static BotHelp, Option<&str>)> {
    let (letters, digits) = name.split_at(without_depth(name).len());
    let listing = BOTS
        .iter()
        .find(|listing| listing.name == name || listing.short == Some(letters))?;
    Some((listing, Some(digits).filter(|digits| !digits.is_empty())))
}

/// The name that is within one or two typing mistakes of the lower-case `typed`.
pub(crate) fn nearest(typed: &str) -> Option<&'static str> {
    let typed = without_depth(typed);
    let names = BOTS
        .iter()
        .flat_map(|listing| listing.short.into_iter().chain([listing.name]));
    let is_close =
        |&(distance, name): &(usize, &str)| distance <= name.len().div_ceil(3).min(2) && distance < typed.len();
    names
        .map(|name| (strsim::osa_distance(typed, name), name))
        .filter(is_close)
        .min()
        .map(|(_, name)| name)
}

fn without_depth(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit())
}
