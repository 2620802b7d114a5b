//! A bot that is entered with `--engine`, and what its keys mean.

use std::{
    num::{NonZeroU32, NonZeroU64},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Result;
use fairply_bots::HouseBot;
use fairply_match::GameKey;
use fairply_protocol::{Clock, Player, excerpt, parse_duration};
use fairply_runner::{CommandLine, EngineSettings, Protocol, find_program};

use super::bot_arg::{BotArg, BotKind, Program};
use crate::{failure::usage, keys::Keys, notes::warn};

const KNOWN_KEYS: &str =
    "cmd, args, dir, name, proto, tc, st, nodes, depth, timemargin, restart, or option.NAME as in option.Threads=1";
/// Where Debian installs engines, which is not in root's `PATH`.
const GAMES_FOLDER: &str = "/usr/games";
/// The clock of an engine that has only `nodes` or `depth`, so that it still loses if it hangs.
const HANG_CLOCK: Clock = Clock::PerMove { move_ms: 60_000 };

/// A bot with a time of its own.
#[derive(Debug, Clone)]
pub struct Engine {
    pub bot: BotArg,
    pub time: EngineTime,
}

/// What an engine's keys say of its time.
#[derive(Debug, Clone, Copy, Default)]
pub struct EngineTime {
    /// From `tc` or `st`.
    pub clock: Option<Clock>,
    pub margin: Option<Duration>,
    /// Whether it has `nodes` or `depth`.
    has_limits: bool,
    is_uci: bool,
}

impl EngineTime {
    /// Its clock, where `--clock` is `common`. `None` is the command's default.
    pub fn clock_or(self, common: Option<Clock>) -> Result<Option<Clock>> {
        let clock = self.clock.or(common).or(self.has_limits.then_some(HANG_CLOCK));
        let is_endless =
            clock.is_some_and(|clock| clock.initial() >= Duration::from_secs(24 * 3600) && clock.increment().is_none());
        if is_endless && self.is_uci && !self.has_limits {
            return Err(usage(
                "without a clock an engine would think for ever; give it a depth= or nodes=",
            ));
        }
        Ok(clock)
    }

    /// Whether it is a UCI engine with no key that limits its search.
    pub fn is_engine_without_time(self) -> bool {
        self.is_uci && self.clock.is_none() && !self.has_limits
    }

    /// Its clock in a command that has no `--margin`.
    pub fn clock_without_margin(self, common: Option<Clock>) -> Result<Option<Clock>> {
        if self.margin.is_some() {
            return Err(usage("only `run` and `tune` take timemargin=; drop it"));
        }
        self.clock_or(common)
    }
}

impl Engine {
    pub fn read(mut keys: Keys, game: &GameKey) -> Result<Self> {
        let name = keys.take("name").map(|name| name.parse::<Player>());
        let name = name.transpose().map_err(|why| usage(format!("name=: {why}")))?;
        let mut program = read_program(&mut keys)?;
        let house = house_bot(&program).transpose().map_err(usage)?;
        program.settings = read_settings(&mut keys, game.is_chess() && house.is_none())?;
        let settings = &mut program.settings;
        let is_uci = settings.protocol == Protocol::Uci;
        if is_uci && !game.is_chess() {
            return Err(usage(format!("proto=uci is for chess, not {game}; drop it")));
        }
        settings.needs_960 = is_uci && game.option("variant").is_some();
        let time = EngineTime {
            clock: read_clock(&mut keys)?,
            margin: keys.take_with("timemargin", "milliseconds, such as 100", |text| {
                parse_duration(&format!("{text}ms"))
                    .or_else(|_| parse_duration(text))
                    .ok()
            })?,
            has_limits: settings.nodes.is_some() || settings.depth.is_some(),
            is_uci,
        };
        keys.finish(KNOWN_KEYS)?;
        if time.has_limits && !is_uci {
            return Err(usage(
                "nodes= and depth= are for UCI's `go`; give any other bot an option that it knows, as in option.depth=3",
            ));
        }
        let bot = match house {
            Some(house) => as_house_bot(name, &house, &program.settings)?,
            None => as_program(name, program)?,
        };
        Ok(Self { bot, time })
    }
}

/// `cmd` is a path, or if there is no such file, a whole command line.
fn read_program(keys: &mut Keys) -> Result<Program> {
    let cmd = keys.take("cmd");
    let cmd = cmd.ok_or_else(|| usage("--engine has no program; name it, as in cmd=./my-engine"))?;
    let folder = PathBuf::from(
        keys.take("dir")
            .filter(|dir| !dir.is_empty())
            .unwrap_or_else(|| ".".to_owned()),
    );
    let mut command = CommandLine {
        program: cmd.clone(),
        args: Vec::new(),
    };
    let in_folder = format!("./{cmd}");
    if command.is_bare() && find_program(&in_folder, &folder).is_some() {
        command.program = in_folder;
    } else if command.find(&folder).is_none() {
        command = cmd.parse().map_err(usage)?;
    }
    if let Some(args) = keys.take("args") {
        let with_args: CommandLine = format!("args= {args}").parse().map_err(usage)?;
        command.args.extend(with_args.args);
    }
    Ok(Program {
        folder,
        ..Program::new(command)
    })
}

fn house_bot(program: &Program) -> Option<Result<HouseBot, fairply_games::SpecError>> {
    let CommandLine { program: spec, args } = &program.command;
    (args.is_empty() && HouseBot::is_house_bot(spec)).then(|| spec.parse())
}

fn read_settings(keys: &mut Keys, is_uci_by_default: bool) -> Result<EngineSettings> {
    let protocol = keys.take_with("proto", "uci or fairply", |text| match &*text.to_ascii_lowercase() {
        "uci" => Some(Protocol::Uci),
        "fairply" => Some(Protocol::Fairply),
        _ => None,
    })?;
    let restart = keys.take_with("restart", "on or off", |text| match &*text.to_ascii_lowercase() {
        "on" => Some(true),
        "off" => Some(false),
        _ => None,
    })?;
    let count = "a whole number from 1 up";
    let plies = keys.take_parsed("plies", count)?;
    Ok(EngineSettings {
        protocol: protocol.unwrap_or(if is_uci_by_default {
            Protocol::Uci
        } else {
            Protocol::Fairply
        }),
        options: keys.take_prefixed("option."),
        nodes: keys.take_parsed("nodes", count)?.map(NonZeroU64::get),
        depth: keys.take_parsed("depth", count)?.or(plies).map(NonZeroU32::get),
        restart: restart.unwrap_or(false),
        ..EngineSettings::default()
    })
}

/// A bare number is a bank of seconds in `tc`, and the seconds of one move in `st`.
fn read_clock(keys: &mut Keys) -> Result<Option<Clock>> {
    let bank: Option<Clock> = keys.take_with("tc", "a clock such as 10+0.1, 1:30+1, 40/60, 0+1 or inf", |text| {
        text.parse().or_else(|_| format!("{text}+0").parse()).ok()
    })?;
    if let Some(clock) = bank.filter(|&clock| clock.increment().is_none() && clock != Clock::UNLIMITED) {
        warn(&format!(
            "tc={clock} is the time for each move; for a whole game, give the seconds without a unit"
        ));
    }
    let per_move = keys.take_with("st", "the seconds for a move, such as 0.1", |text| {
        let clock = format!("{text}s").parse().or_else(|_| text.parse()).ok();
        clock.filter(|clock: &Clock| clock.increment().is_none())
    })?;
    match (bank, per_move) {
        (Some(_), Some(_)) => Err(usage("an engine has both tc= and st=; give it one clock")),
        _ => Ok(bank.or(per_move)),
    }
}

fn as_house_bot(name: Option<Player>, house: &HouseBot, settings: &EngineSettings) -> Result<BotArg> {
    if settings.protocol == Protocol::Uci || settings.restart {
        return Err(usage(format!(
            "`{house}` is a house bot, which takes neither proto=uci nor restart=on; drop that"
        )));
    }
    let options = settings
        .options
        .iter()
        .map(|(key, value)| (key.as_str(), value.clone()));
    let house = match settings.options.len() {
        0 => house.clone(),
        _ => house.with_options(options).map_err(usage)?,
    };
    Ok(BotArg {
        name,
        kind: BotKind::House(house),
    })
}

/// Without a `name` it has that of its file. Of `python3 bot.py`, that is the script.
fn as_program(name: Option<Player>, program: Program) -> Result<BotArg> {
    let Program { command, folder, .. } = &program;
    if command.find(folder).is_none() {
        return Err(usage(not_found(command, folder)));
    }
    let script = command
        .args
        .iter()
        .find(|word| command.is_bare() && folder.join(word).is_file());
    let file = Path::new(script.unwrap_or(&command.program)).file_name();
    let file = file.unwrap_or_default().to_string_lossy();
    let of_file = || {
        let file: String = file
            .trim_end_matches(".exe")
            .replace('@', "_")
            .chars()
            .take(64)
            .collect();
        file.parse()
            .map_err(|why| usage(format!("{why}; give the engine a name=")))
    };
    Ok(BotArg {
        name: Some(name.map_or_else(of_file, Ok)?),
        kind: BotKind::Program(program),
    })
}

fn not_found(command: &CommandLine, folder: &Path) -> String {
    let program = excerpt(&command.program);
    let installed = Path::new(GAMES_FOLDER).join(&command.program);
    if !folder.is_dir() {
        format!("the folder dir={} was not found; check the path", folder.display())
    } else if command.is_bare() && installed.is_file() {
        format!(
            "the engine `{program}` is not in PATH; write cmd={}",
            installed.display()
        )
    } else if folder != Path::new(".") {
        format!(
            "the engine `{program}` was not found; cmd= starts from dir=, which is {}",
            folder.display()
        )
    } else {
        format!("the engine `{program}` was not found; check its path, and that it has been built")
    }
}
