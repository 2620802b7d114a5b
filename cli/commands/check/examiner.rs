//! A program under test: the lines exchanged with it, and why it may be silent.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use fairply_protocol::{FromArbiter, FromBot, GameStart, Hello, Player, Resign, Welcome, format_duration, shortened};
use fairply_runner::{EXIT_GRACE, Fault, Launch, Log, Program};
use fairply_server::Limits;

use super::Verdict;
use crate::fleet::note;

const LINES_SHOWN: usize = 8;
/// How long a program is silent before the reason is looked for.
const SUSPICIOUS: Duration = Duration::from_millis(1500);
/// How long each of two programs is listened to in turn.
const GLANCE: Duration = Duration::from_millis(25);
const UNFLUSHED: &str = "its output was never flushed, and came out only when it exited. Flush after every line: \
    print(..., flush=True) in Python, std::endl in C++, fflush(stdout) in C";

pub struct Examiner {
    program: Program,
    lines: VecDeque<String>,
    says_ready: bool,
    /// The games begun so far.
    pub games: u32,
    /// Whether it exited after a game, as if that were its only one.
    pub left_after_a_game: bool,
}

impl Examiner {
    pub fn start(launch: &Launch) -> Result<Self, Fault> {
        Ok(Self {
            program: Program::launch(launch)?,
            lines: VecDeque::new(),
            says_ready: false,
            games: 0,
            left_after_a_game: false,
        })
    }

    pub fn hello(&mut self, launch: &Launch) -> Result<(Hello, Player), String> {
        let (hello, player) = fairply_runner::read_hello(&self.first_message(launch)?)?;
        self.says_ready = hello.ready == Some(true);
        self.send(FromArbiter::Welcome(Welcome::new(player.to_string(), Vec::new())));
        Ok((hello, player))
    }

    /// Sends `start`, and waits for the `ready` that the bot's `hello` promised. If the program ends meanwhile, the
    /// game's first turn finds that out.
    pub fn start_game(&mut self, start: &GameStart) -> Result<(), String> {
        self.send(FromArbiter::GameStart(start.clone()));
        if !self.says_ready {
            return Ok(());
        }
        let limit = Limits::default().ready_timeout;
        let remedy =
            "Its hello has `\"ready\": true`, so answer each `game_start` with a `ready` that has its `game_id`";
        match self.receive(Instant::now() + limit) {
            Ok(Some(line)) if is_ready(&line, &start.game_id) => Ok(()),
            Ok(Some(_)) => Err(format!("it answered `game_start` with something else. {remedy}")),
            Ok(None) => {
                Err(format!("no `ready` came within {}. {remedy}, and flush the output", format_duration(limit)))
            }
            Err(_) => Ok(()),
        }
    }

    /// The next message that may answer a turn. A `ready` that nothing waits for is passed over, as an arbiter does.
    pub fn receive_answer(&mut self, deadline: Instant) -> Result<Option<String>, Fault> {
        loop {
            match self.receive(deadline)? {
                Some(line) if matches!(FromBot::parse(&line), Ok(FromBot::Ready(_))) => {}
                answer => return Ok(answer),
            }
        }
    }

    /// Waits for as long as the launch allows, unless it becomes clear sooner that no message will come.
    fn first_message(&mut self, launch: &Launch) -> Result<String, String> {
        let (began, limit) = (Instant::now(), format_duration(launch.start_timeout));
        let (mut deadline, mut twin, mut cause, mut announced) = (began + launch.start_timeout, None, None, false);
        while Instant::now() < deadline {
            let line = self.receive(Instant::now() + GLANCE).map_err(|fault| format!("{fault} before its hello"))?;
            if let Some(line) = line {
                return Ok(line);
            }
            if cause.is_some() || began.elapsed() < SUSPICIOUS {
                continue;
            }
            cause = self.garbled().or_else(|| twin.get_or_insert_with(|| Twin::launch(launch)).testimony());
            if cause.is_some() {
                // A program that is only slow to load speaks at about the time that its twin does.
                deadline = deadline.min(Instant::now() + SUSPICIOUS.max(began.elapsed() / 2));
            } else if began.elapsed() > 2 * SUSPICIOUS && !std::mem::replace(&mut announced, true) {
                note(&format!("waiting up to {limit} for its hello"));
            }
        }
        let silent = format!("it said nothing within {limit}. Send hello first of all, and flush the output");
        Err(self.garbled().or(cause).unwrap_or(silent))
    }

    pub fn send(&mut self, message: FromArbiter) {
        self.remember("to bot:  ", &message.to_json());
        self.program.send(&message);
    }

    fn receive(&mut self, deadline: Instant) -> Result<Option<String>, Fault> {
        let line = self.program.receive(deadline)?;
        line.iter().for_each(|line| self.remember("from bot:", &without_log(line)));
        Ok(line)
    }

    /// Why a turn got no answer within `waited`. Finding out ends the program.
    pub fn explain_silence(&mut self, waited: Duration, ply: u32, legal: &[String]) -> String {
        if let Some(cause) = self.program.take_unreadable(ply, legal).or_else(|| self.garbled()) {
            return cause;
        }
        self.remember("to bot:  ", "(no answer came, so its input was ended)");
        self.program.close_input();
        let answered_at_once = matches!(self.receive_answer(Instant::now() + SUSPICIOUS), Ok(Some(_)));
        if answered_at_once {
            return UNFLUSHED.to_owned();
        }
        format!(
            "no answer came within {}. Answer every `turn` with a `move` inside its `time_ms`, and flush the output",
            format_duration(waited)
        )
    }

    /// What is wrong with output that was meant as a message but is none.
    fn garbled(&self) -> Option<String> {
        let log = self.log();
        let meant = |text: &str| text.lines().last().is_some_and(|line| line.contains('{') && line.contains("type"));
        let cause = if meant(&log.unfinished) {
            "its message does not end with a newline. Write one message to a line"
        } else if meant(&log.stdout) {
            "its last line on stdout is not one JSON object with a \"type\". Use a JSON library, print nothing else on \
             that line, and do not print a Python dict as it is"
        } else if log.stdout.trim_end().ends_with("\n}") {
            "its JSON is spread over several lines. Write one message to a line"
        } else {
            return None;
        };
        Some(cause.to_owned())
    }

    pub fn finish(&mut self) -> Verdict {
        if self.program.finish() {
            return Ok(String::new());
        }
        let grace = format_duration(EXIT_GRACE);
        Err(format!("it was still running {grace} after its input ended. Leave the loop when there is no more to read"))
    }

    pub fn exited_cleanly(&self) -> bool {
        self.program.exited_cleanly()
    }

    pub fn last_lines(&self) -> Vec<String> {
        self.lines.iter().cloned().collect()
    }

    pub fn log(&self) -> Log {
        self.program.log()
    }

    fn remember(&mut self, direction: &str, line: &str) {
        self.lines.push_back(format!("{direction} {}", shortened(line, 600)));
        if self.lines.len() > LINES_SHOWN {
            self.lines.pop_front();
        }
    }
}

fn is_ready(line: &str, game_id: &str) -> bool {
    matches!(FromBot::parse(line), Ok(FromBot::Ready(ready)) if ready.game_id == game_id)
}

/// `line`, with only the last line of its `log` if it is a resignation. A whole traceback cannot be read as JSON text.
fn without_log(line: &str) -> String {
    match FromBot::parse(line) {
        Ok(FromBot::Resign(resign)) => {
            let log = resign.log.as_deref().map(|log| last_line(log).to_owned());
            FromBot::Resign(Resign { log, ..resign }).to_json()
        }
        _ => line.to_owned(),
    }
}

/// Where a traceback names its error: Python does so last, and others above the indented lines of the stack.
pub fn last_line(log: &str) -> &str {
    log.trim().lines().rfind(|line| line.starts_with(|c: char| !c.is_whitespace())).unwrap_or_default().trim()
}

/// A second copy of the program, whose input has ended. It tells one that is loading from one that waits with its
/// `hello` unsent.
struct Twin(Option<Program>);

impl Twin {
    fn launch(launch: &Launch) -> Self {
        let mut program = Program::launch(launch).ok();
        program.iter_mut().for_each(Program::close_input);
        Self(program)
    }

    /// What it has shown by now about the silence of the first copy.
    fn testimony(&mut self) -> Option<String> {
        let program = self.0.as_mut()?;
        match program.receive(Instant::now() + GLANCE) {
            Ok(Some(_)) => Some(UNFLUSHED.to_owned()),
            Err(_) if program.exited_cleanly() => {
                Some("it waits for input without saying hello. The bot speaks first, on stdout, and flushes".to_owned())
            }
            _ => None,
        }
    }
}
