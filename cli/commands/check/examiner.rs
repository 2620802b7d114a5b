//! A program under test: the lines exchanged with it, and why it may be silent.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use fairply_protocol::{FromArbiter, Hello, PROTOCOL, Player, Welcome, format_duration, head};
use fairply_runner::{EXIT_GRACE, Fault, Launch, Log, Program};

use super::Verdict;

const LINES_SHOWN: usize = 8;
/// How long a program is silent before the reason is looked for.
const SUSPICIOUS: Duration = Duration::from_millis(1500);
const UNFLUSHED: &str = "its output was never flushed, and came out only when it exited. Flush after every line: \
    print(..., flush=True) in Python, std::endl in C++, fflush(stdout) in C";

pub struct Examiner {
    program: Program,
    lines: VecDeque<String>,
    /// The games begun so far.
    pub games: u32,
}

impl Examiner {
    pub fn start(launch: &Launch) -> Result<Self, Fault> {
        Ok(Self { program: Program::launch(launch)?, lines: VecDeque::new(), games: 0 })
    }

    pub fn hello(&mut self, launch: &Launch) -> Result<(Hello, Player), String> {
        let deadline = Instant::now() + launch.start_timeout;
        let ended = |fault: Fault| format!("{fault} before its hello");
        let mut line = self.receive(deadline.min(Instant::now() + SUSPICIOUS)).map_err(ended)?;
        if line.is_none() {
            let cause = self.garbled().or_else(|| ask_a_twin(launch, deadline));
            if cause.is_none() && Instant::now() < deadline {
                eprintln!("waiting up to {} for its hello", format_duration(launch.start_timeout));
            }
            // A program that is only slow to load speaks at about the time that its twin does.
            line = self.receive(if cause.is_some() { Instant::now() + SUSPICIOUS } else { deadline }).map_err(ended)?;
            if line.is_none() {
                let limit = format_duration(launch.start_timeout);
                let silent = format!("it said nothing within {limit}. Send hello first of all, and flush the output");
                return Err(self.garbled().or(cause).unwrap_or(silent));
            }
        }
        let (hello, player) = fairply_runner::read_hello(&line.unwrap_or_default())?;
        let server = concat!("fairply ", env!("CARGO_PKG_VERSION")).to_owned();
        self.send(FromArbiter::Welcome(Welcome {
            protocol: PROTOCOL,
            name: player.to_string(),
            server,
            resumed: vec![],
        }));
        Ok((hello, player))
    }

    pub fn send(&mut self, message: FromArbiter) {
        self.note("to bot:  ", &message.to_json());
        self.program.send(&message);
    }

    pub fn receive(&mut self, deadline: Instant) -> Result<Option<String>, Fault> {
        let line = self.program.receive(deadline)?;
        line.iter().for_each(|line| self.note("from bot:", line));
        Ok(line)
    }

    /// Why a turn got no answer within `waited`. Finding out ends the program.
    pub fn explain_silence(&mut self, waited: Duration) -> String {
        if let Some(cause) = self.garbled() {
            return cause;
        }
        self.program.close_input();
        let answered_at_once = matches!(self.receive(Instant::now() + Duration::from_millis(500)), Ok(Some(_)));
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

    pub fn last_lines(&self) -> Vec<String> {
        self.lines.iter().cloned().collect()
    }

    pub fn log(&self) -> Log {
        self.program.log()
    }

    fn note(&mut self, direction: &str, line: &str) {
        let start = head(line, 600);
        self.lines.push_back(format!("{direction} {start}{}", if start.len() < line.len() { "…" } else { "" }));
        if self.lines.len() > LINES_SHOWN {
            self.lines.pop_front();
        }
    }
}

/// Tells a program that is loading from one that waits with its `hello` unsent, by ending the input of a second copy.
fn ask_a_twin(launch: &Launch, deadline: Instant) -> Option<String> {
    let mut twin = Program::launch(launch).ok()?;
    twin.close_input();
    match twin.receive(deadline.min(Instant::now() + SUSPICIOUS)) {
        Ok(Some(_)) => Some(UNFLUSHED.to_owned()),
        Err(_) if twin.exited_cleanly() => {
            Some("it waits for input without saying hello. The bot speaks first, on stdout, and flushes".to_owned())
        }
        _ => None,
    }
}
