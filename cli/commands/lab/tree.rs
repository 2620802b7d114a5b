//! `fairply lab tree`.

use std::path::PathBuf;

use anyhow::Result;
use fairply_bots::{lab::tree::Tree, search::MAX_DEPTH};

use super::common::{Evaluation, Start, write_svg};
use crate::{
    failure::usage,
    output::{json_line, say},
};

const DEFAULT_DEPTH: u32 = 2;

/// Show a small game tree with minimax's values, alpha-beta's bounds and the branches that it prunes
///
/// Alpha-beta goes from left to right, with no table and no ordering. Every value is the maximiser's, and in a game
/// the maximiser is the seat to move.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply lab tree \"[[3,12,8],[2,4,6],[14,5,2]]\" --svg tree.svg
  fairply lab tree nim:heaps=1-2 --depth 3
  fairply lab tree tictactoe --moves \"b2 a1 c3 a3 a2\" --depth 4")]
pub struct Args {
    /// Nested lists of numbers, or a game
    tree: String,
    /// In a game: start after these moves, separated by spaces
    #[arg(long)]
    moves: Option<String>,
    /// In a game: the plies to show [default: 2]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_DEPTH)))]
    depth: Option<u32>,
    #[command(flatten)]
    evaluation: Evaluation,
    /// In nested lists: the minimiser moves first
    #[arg(long, conflicts_with_all = ["moves", "depth", "eval"])]
    min: bool,
    /// Also draw the tree into this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let is_game = args.tree.trim_start().starts_with(char::is_alphabetic);
    let tree = if is_game { of_game(&args) } else { of_lists(&args) }?;
    if let Some(path) = &args.svg {
        write_svg(path, &tree.to_svg())?;
    }
    if args.json {
        json_line(&tree)
    } else {
        Ok(say!("{tree}")?)
    }
}

fn of_game(args: &Args) -> Result<Tree> {
    if args.min {
        return Err(usage(
            "--min is for nested lists; in a game the seat to move maximises, so leave it out",
        ));
    }
    let start = Start {
        game: args.tree.parse().map_err(usage)?,
        moves: args.moves.clone(),
    };
    let eval = args.evaluation.of(&start.game)?;
    Tree::from_position(&start.unfinished()?, args.depth.unwrap_or(DEFAULT_DEPTH), eval).map_err(usage)
}

fn of_lists(args: &Args) -> Result<Tree> {
    if args.moves.is_some() || args.depth.is_some() || args.evaluation.eval.is_some() {
        return Err(usage(
            "--moves, --depth and --eval are for a game; leave them out for nested lists",
        ));
    }
    Tree::from_lists(&args.tree, !args.min).map_err(usage)
}
