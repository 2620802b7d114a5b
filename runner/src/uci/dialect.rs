//! The dialogue with one process of an engine.

use fairply_match::GameKey;
use fairply_protocol::{FromArbiter, FromBot, GameStart, Hello, Move, PROTOCOL, Player, Ready, Resign, excerpt};

use super::{
    go::{EngineGame, Turn},
    options::DeclaredOptions,
    report::SearchReport,
};
use crate::{engine::EngineSettings, pipes::type_of};

const CHESS960: &str = "UCI_Chess960";
const THREADS: &str = "Threads";
/// An engine that keeps to `go nodes` may pass twice its limit by this much, as it counts only now and then.
const NODES_TOLERANCE: u64 = 20_000;
/// A few searches running may rightly end at once, for a forced move or a mate.
const SHALLOW_SEARCHES: u64 = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// It has been sent `uci`.
    Declaring,
    /// It has been sent its options and `isready`.
    Configuring,
    Idle,
    Searching {
        ply: u32,
        is_stopped: bool,
    },
}

/// Makes a UCI engine look like a bot.
#[derive(Debug)]
pub(crate) struct UciDialect {
    settings: EngineSettings,
    name: Option<Player>,
    options: DeclaredOptions,
    phase: Phase,
    game: Option<EngineGame>,
    report: SearchReport,
    is_set_to_960: bool,
    /// How many `isready` it has yet to answer, and the message that the last answer stands for.
    unanswered: usize,
    when_ready: Option<FromBot<'static>>,
    commands: Vec<String>,
    /// While it finishes a search of a game that is over, the commands that wait for its `bestmove`.
    held: Option<Vec<String>>,
    warnings: Vec<String>,
    has_ignored_nodes: bool,
    /// How many of its last searches ended at depth 1, far short of their nodes.
    shallow_searches: u64,
}

impl UciDialect {
    pub fn new(settings: EngineSettings) -> Self {
        Self {
            settings,
            name: None,
            options: DeclaredOptions::default(),
            phase: Phase::Declaring,
            game: None,
            report: SearchReport::default(),
            is_set_to_960: false,
            unanswered: 0,
            when_ready: None,
            commands: vec!["uci".to_owned()],
            held: None,
            warnings: Vec::new(),
            has_ignored_nodes: false,
            shallow_searches: 0,
        }
    }

    /// What the engine must be sent now. There may be more after any other call.
    pub fn take_commands(&mut self) -> impl Iterator<Item = String> {
        self.commands.drain(..)
    }

    /// Something that the engine's user should know.
    pub fn take_warning(&mut self) -> Option<String> {
        self.warnings.pop()
    }

    /// Some engines outlive the end of their input.
    pub fn quit(&mut self) {
        self.commands.push("quit".to_owned());
    }

    fn send(&mut self, command: String) {
        self.held.as_mut().unwrap_or(&mut self.commands).push(command);
    }

    fn ask_if_ready(&mut self, message: FromBot<'static>) {
        self.send("isready".to_owned());
        self.unanswered += 1;
        self.when_ready = Some(message);
    }

    /// Takes a line of the engine's, and gives the message that it stands for. An error is a setting that it lacks.
    pub fn on_line(&mut self, line: &str) -> Result<Option<String>, String> {
        let mut words = line.split_ascii_whitespace();
        match (words.next().unwrap_or_default(), self.phase) {
            ("id", Phase::Declaring) if words.next() == Some("name") => {
                self.name = Player::new(&Vec::from_iter(words).join(" "), None).ok();
            }
            ("option", Phase::Declaring) => self.options.declare(&Vec::from_iter(words)),
            ("uciok", Phase::Declaring) => self.configure()?,
            ("readyok", _) if self.unanswered > 0 => return Ok(self.on_ready()),
            ("bestmove", _) if self.held.is_some() => self.commands.extend(self.held.take().into_iter().flatten()),
            ("bestmove", Phase::Searching { ply, .. }) => return Ok(self.on_best_move(ply, words.next())),
            ("info", Phase::Searching { ply, is_stopped }) if self.held.is_none() => {
                self.report.read(words);
                if !is_stopped {
                    self.enforce_nodes(ply);
                }
            }
            _ => {}
        }
        Ok(None)
    }

    fn configure(&mut self) -> Result<(), String> {
        let EngineSettings { options, tuned, .. } = &self.settings;
        if self.settings.needs_960 {
            self.check_960()?;
        }
        for (name, ends) in tuned {
            for end in ends {
                let checked = self.options.set(name, &end.to_string());
                checked.map_err(|why| format!("{why}. Mend the file of --params"))?;
            }
        }
        // Threads come first, since an engine may clear a new table with all of them.
        let (threads, others): (Vec<_>, Vec<_>) = options.iter().partition(|it| it.0.eq_ignore_ascii_case(THREADS));
        for (name, value) in threads.iter().chain(&others) {
            self.commands.extend(self.options.set(name, value)?);
        }
        self.is_set_to_960 = others
            .iter()
            .any(|(name, value)| name.eq_ignore_ascii_case(CHESS960) && value.eq_ignore_ascii_case("true"));
        let default_threads = self
            .options
            .default_of(THREADS)
            .and_then(|count| count.parse::<u32>().ok());
        if let Some(count @ 2..) = default_threads.filter(|_| threads.is_empty()) {
            self.warnings.push(format!(
                "it uses {count} threads by default, and so more than a core; set option.{THREADS}=1"
            ));
        }
        self.phase = Phase::Configuring;
        self.ask_if_ready(FromBot::Hello(Hello {
            protocol: PROTOCOL,
            name: self.name.as_ref().map_or("engine", Player::name).to_owned(),
            games: Some(vec!["chess".to_owned()]),
            ready: Some(true),
            ..Hello::default()
        }));
        Ok(())
    }

    fn check_960(&self) -> Result<(), String> {
        match self.options.default_of(CHESS960) {
            Some(_) => Ok(()),
            None => Err(format!(
                "it has no option `{CHESS960}`, so it cannot play Chess960; play plain chess"
            )),
        }
    }

    fn on_ready(&mut self) -> Option<String> {
        self.unanswered -= 1;
        if self.phase == Phase::Configuring {
            self.phase = Phase::Idle;
        }
        let message = self.when_ready.take_if(|_| self.unanswered == 0)?;
        Some(message.to_json())
    }

    /// Whatever it names is passed on, `(none)` included, for the arbiter to judge.
    fn on_best_move(&mut self, ply: u32, text: Option<&str>) -> Option<String> {
        self.phase = Phase::Idle;
        let report = std::mem::take(&mut self.report);
        self.notice_shallow_search(&report);
        let info = (report != SearchReport::default()).then(|| serde_json::value::to_raw_value(&report).ok());
        let info = info.flatten();
        let reply = Move {
            game_id: self.game.as_ref()?.id.as_str().into(),
            ply,
            text: text.unwrap_or_default().into(),
            info: info.as_deref(),
        };
        Some(FromBot::Move(reply).to_json())
    }

    /// Some engines take `go nodes` for a search with no time at all, and so play far below their strength.
    fn notice_shallow_search(&mut self, report: &SearchReport) {
        let Some((nodes, limit)) = report.nodes.zip(self.settings.nodes) else {
            return;
        };
        let is_shallow = report.depth == Some(1) && nodes < limit / 4 && self.settings.depth.is_none();
        self.shallow_searches = if is_shallow { self.shallow_searches + 1 } else { 0 };
        if self.shallow_searches == SHALLOW_SEARCHES && !std::mem::replace(&mut self.has_ignored_nodes, true) {
            self.warnings.push(format!(
                "it stops at depth 1, far short of `go nodes {limit}`, and so seems to ignore that; give it a depth or \
                 a clock"
            ));
        }
    }

    /// An engine that ignores `go nodes` would think until it lost on time.
    fn enforce_nodes(&mut self, ply: u32) {
        let Some((nodes, limit)) = self.report.nodes.zip(self.settings.nodes) else {
            return;
        };
        if nodes <= limit.saturating_mul(2).saturating_add(NODES_TOLERANCE) {
            return;
        }
        self.commands.push("stop".to_owned());
        self.phase = Phase::Searching { ply, is_stopped: true };
        if !std::mem::replace(&mut self.has_ignored_nodes, true) {
            self.warnings.push(format!(
                "it ignores `go nodes {limit}` and is stopped only well past that, so its games do not repeat; give it \
                 a depth or a clock"
            ));
        }
    }

    /// Takes a message of the arbiter's.
    pub fn on_message(&mut self, text: &str) {
        if type_of(text).is_some_and(|kind| kind == "turn") {
            return self.on_turn(text);
        }
        match FromArbiter::parse(text) {
            Ok(Some(FromArbiter::GameStart(start))) => self.start_game(&start),
            Ok(Some(FromArbiter::GameOver(_))) => self.end_game(),
            _ => {}
        }
    }

    fn on_turn(&mut self, text: &str) {
        let (Some(game), Ok(turn)) = (&mut self.game, serde_json::from_str::<Turn>(text)) else {
            return;
        };
        let lines = game.search(&turn, &self.settings);
        self.send(lines);
        self.report = SearchReport::default();
        self.phase = Phase::Searching {
            ply: turn.ply,
            is_stopped: false,
        };
    }

    fn end_game(&mut self) {
        if matches!(self.phase, Phase::Searching { .. }) {
            self.phase = Phase::Idle;
            match &mut self.held {
                // The search has not been sent yet, and is the last that waits.
                Some(held) => drop(held.pop()),
                None => {
                    self.commands.push("stop".to_owned());
                    self.held = Some(Vec::new());
                }
            }
        }
        self.game = None;
        self.when_ready = None;
    }

    fn start_game(&mut self, start: &GameStart) {
        self.end_game();
        let game_id = start.game_id.clone();
        let game = EngineGame::new(start);
        let message = match game
            .check_limits(&self.settings)
            .and_then(|()| self.set_options_for(start))
        {
            Ok(()) => {
                self.game = Some(game);
                self.send("ucinewgame".to_owned());
                FromBot::Ready(Ready { game_id })
            }
            Err(why) => {
                self.warnings
                    .push(format!("it resigns a game of {}: {why}", excerpt(&start.game)));
                FromBot::Resign(Resign {
                    game_id,
                    log: Some(format!("the engine cannot play this game: {why}")),
                    ..Resign::default()
                })
            }
        };
        self.ask_if_ready(message);
    }

    fn set_options_for(&mut self, start: &GameStart) -> Result<(), String> {
        let is_960 = GameKey::new(&start.game).option("variant") == Some("960");
        let mut commands = Vec::new();
        if is_960 != self.is_set_to_960 {
            self.check_960()?;
            commands.extend(self.options.set(CHESS960, &is_960.to_string())?);
        }
        for (name, _) in &self.settings.tuned {
            if let Some(value) = start.options.get(name) {
                commands.extend(self.options.set(name, &value.to_string())?);
            }
        }
        self.is_set_to_960 = is_960;
        for command in commands {
            self.send(command);
        }
        Ok(())
    }
}
