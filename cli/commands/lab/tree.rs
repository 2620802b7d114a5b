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
    #[arg(required_unless_present = "referee")]
    tree: Option<String>,
    /// It is taken only to be refused with the remedy.
    #[arg(long, hide = true)]
    referee: Option<String>,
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
    let is_lists = |text: &&str| args.referee.is_none() && !text.trim_start().starts_with(char::is_alphabetic);
    let tree = match args.tree.as_deref().filter(is_lists) {
        Some(lists) => of_lists(&args, lists)?,
        None => of_game(&args)?,
    };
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
        game: args.tree.as_deref().map(str::parse).transpose().map_err(usage)?,
        referee: args.referee.clone(),
        start: None,
        moves: args.moves.clone(),
    };
    let position = start.unfinished()?;
    let eval = args.evaluation.of(position.spec())?;
    Tree::from_position(&position, args.depth.unwrap_or(DEFAULT_DEPTH), eval).map_err(usage)
}

fn of_lists(args: &Args, lists: &str) -> Result<Tree> {
    if args.moves.is_some() || args.depth.is_some() || args.evaluation.eval.is_some() {
        return Err(usage(
            "--moves, --depth and --eval are for a game; leave them out for nested lists",
        ));
    }
    Tree::from_lists(lists, !args.min).map_err(usage)
}
