//! The flags `--engine` and `--each`. They are read by hand, since clap's derive keeps neither the words of each
//! occurrence together nor its place among the other bots.

use anyhow::Result;
use clap::{Arg, ArgAction, ArgMatches, Command};
use fairply_match::GameKey;

use super::engine::Engine;
use crate::{failure::usage, keys::Keys};

/// The ids of the arguments that engines are listed among.
const OTHER_BOTS: [&str; 2] = ["bots", "players"];

/// The engines of a command, as they were typed.
#[derive(Debug, Clone, Default)]
pub struct EngineArgs {
    pub engines: Vec<TypedEngine>,
    each: Vec<String>,
}

/// One `--engine`.
#[derive(Debug, Clone)]
pub struct TypedEngine {
    /// How many of the command's other bots come before it.
    pub after: usize,
    pub words: Vec<String>,
}

impl EngineArgs {
    /// The keys of each engine, with those of `--each` that it does not have itself.
    pub fn keys(&self) -> Result<Vec<Keys>> {
        if self.engines.is_empty() && !self.each.is_empty() {
            return Err(usage(
                "--each is for the bots of --engine, and there is none; drop it, or give one",
            ));
        }
        let each = Keys::new("--each", &self.each)?;
        let with_each = |engine: &TypedEngine| {
            let mut keys = Keys::new("--engine", &engine.words)?;
            let mut each = each.clone();
            if keys.has("tc") || keys.has("st") {
                each.take("tc");
                each.take("st");
            }
            keys.add_missing(&each);
            Ok(keys)
        };
        self.engines.iter().map(with_each).collect()
    }

    /// The engines, to play `game`.
    pub fn read(&self, game: &GameKey) -> Result<Vec<Engine>> {
        self.keys()?.into_iter().map(|keys| Engine::read(keys, game)).collect()
    }

    /// The engine of a command that takes one bot, if that is an engine.
    pub fn read_one(&self, game: &GameKey) -> Result<Option<Engine>> {
        if self.engines.len() > 1 {
            return Err(usage("this command takes one bot; give --engine once"));
        }
        Ok(self.read(game)?.pop())
    }
}

impl clap::Args for EngineArgs {
    fn augment_args(command: Command) -> Command {
        let flag = |name: &'static str, help: &'static str| {
            let words = Arg::new(name).long(name).value_name("KEY=VALUE").num_args(1..);
            words.action(ArgAction::Append).help(help).help_heading("Engines")
        };
        command
            .arg(flag(
                "engine",
                "A UCI engine, or any bot with settings of its own: cmd, args, dir, name, proto, option.NAME, tc, st, \
                 nodes, depth, timemargin and restart",
            ))
            .arg(flag("each", "Keys for every --engine that does not have them itself"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for EngineArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let others = OTHER_BOTS
            .into_iter()
            .filter(|id| matches.try_contains_id(id).unwrap_or(false));
        let others: Vec<_> = others.filter_map(|id| matches.indices_of(id)).flatten().collect();
        let mut indices = matches.indices_of("engine").into_iter().flatten();
        let mut engines = Vec::new();
        for words in matches.get_occurrences::<String>("engine").into_iter().flatten() {
            let words: Vec<_> = words.cloned().collect();
            let last_index = indices.nth(words.len() - 1).unwrap_or(usize::MAX);
            let after = others.iter().filter(|&&index| index < last_index).count();
            engines.push(TypedEngine { after, words });
        }
        let each = matches.get_many::<String>("each").into_iter().flatten();
        Ok(Self {
            engines,
            each: each.cloned().collect(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|args| *self = args)
    }
}
