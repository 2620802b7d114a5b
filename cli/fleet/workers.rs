//! `fairply bot` processes, which make their own connections to an arbiter.

use std::{
    thread::JoinHandle,
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow};
use fairply_protocol::{Address, Player, format_duration};
use fairply_runner::{Fault, Launch, Process, Program, START_ATTEMPTS};
use tokio_util::sync::CancellationToken;

use super::{BotArg, bot_arg::own_command};

/// A worker that ends sooner than this has failed to start.
const SETTLED: Duration = Duration::from_secs(10);

/// The settings of one `fairply bot` process.
pub struct Worker<'a> {
    /// The BOT, as it would be typed.
    pub bot: &'a str,
    /// Who it plays as, if not under its own name.
    pub player: Option<&'a Player>,
    pub token: &'a str,
    pub slots: usize,
    pub pace: Duration,
}

impl Worker<'_> {
    pub(super) fn launch(&self, address: &Address) -> Result<Launch> {
        let mut args = vec!["bot".to_owned(), format!("--server={address}"), format!("--slots={}", self.slots)];
        args.push(format!("--pace={}", format_duration(self.pace)));
        args.extend(self.player.map(|player| format!("--name={player}")));
        args.extend(["--".to_owned(), self.bot.to_owned()]);
        // Every user of the machine can read a command line, so the token travels in the environment.
        let env = vec![("FAIRPLY_TOKEN".into(), self.token.into()), ("FAIRPLY_STDIO".into(), "0".into())];
        Ok(Launch { env, ..Launch::new(own_command(args)?) })
    }
}

/// Runs a worker, and runs it again when it ends, until `stop` or until it has failed to start too often.
pub(super) async fn keep(launch: Launch, stop: CancellationToken) -> Result<(), Fault> {
    let mut failed_starts = 0;
    loop {
        let began = Instant::now();
        let fault = match Process::spawn(&launch) {
            Ok(mut process) => {
                let ended = stop.run_until_cancelled(process.end()).await;
                process.kill().await;
                let Some(fault) = ended else { return Ok(()) };
                fault
            }
            Err(fault) => fault,
        };
        failed_starts = if began.elapsed() < SETTLED { failed_starts + 1 } else { 0 };
        if failed_starts == START_ATTEMPTS {
            return Err(fault);
        }
    }
}

/// Bots that stay connected to an arbiter, each in a process of its own, until this is dropped.
pub struct Sparring {
    stop: CancellationToken,
    thread: Option<JoinHandle<()>>,
}

impl Sparring {
    /// Connects each BOT, as typed, with its token.
    pub fn start(address: &Address, bots: &[(String, String)], slots: usize) -> Result<Self> {
        let workers = bots.iter().map(|(bot, token)| Worker { bot, player: None, token, slots, pace: Duration::ZERO });
        Self::of(address, workers)
    }

    /// Connects each of `workers`. One that cannot start is reported on stderr.
    pub fn of<'a>(address: &Address, workers: impl IntoIterator<Item = Worker<'a>>) -> Result<Self> {
        let (stop, mut kept) = (CancellationToken::new(), Vec::new());
        for worker in workers {
            let (launch, bot, stop) = (worker.launch(address)?, worker.bot.to_owned(), stop.clone());
            kept.push(async move {
                if let Err(fault) = keep(launch, stop).await {
                    super::warn(&format!("the sparring partner `{bot}` has stopped: {}", fault.with_log()));
                }
            });
        }
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let thread = std::thread::spawn(move || drop(runtime.block_on(futures::future::join_all(kept))));
        Ok(Self { stop, thread: Some(thread) })
    }
}

impl Drop for Sparring {
    fn drop(&mut self) {
        self.stop.cancel();
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// The name that the BOT `text` plays under. An unnamed program is launched, to hear its `hello`.
pub fn house_name(text: &str) -> Result<Player> {
    let bot: BotArg = text.parse().map_err(crate::failure::usage)?;
    if let Some(name) = bot.known_name() {
        return Ok(name);
    }
    let launch = bot.launch()?;
    // On a thread of its own, as the caller may be within a runtime.
    let greeted = std::thread::spawn(move || Program::launch(&launch)?.hello()).join();
    let greeted = greeted.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    greeted.map(|(_, player)| player).map_err(|fault| anyhow!("`{text}` cannot start: {}", fault.with_log()))
}
