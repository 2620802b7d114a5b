//! `fairply bot` processes, which make their own connections to an arbiter.

use std::{collections::HashMap, time::Duration};

use anyhow::{Context, Result};
use fairply_protocol::{Address, Player, format_duration};
use fairply_server::Server;

use crate::{
    command_line::CommandLine,
    interrupts::Interrupts,
    launch::Launch,
    observer::Observer,
    process_error::ProcessError,
    referee::{installed::Referees, processes::RefereeProcesses},
    supervisor::{Job, Supervisor},
    worker::LocalWorker,
};

/// The settings of one `fairply bot` process.
#[derive(Debug, Clone)]
pub struct HouseProcess {
    /// The BOT, as it would be typed.
    pub bot: String,
    /// Who it plays as, if not under its own name.
    pub player: Option<Player>,
    /// The name's token.
    pub token: String,
    /// How many games it plays at once.
    pub slots: usize,
    /// The least time that a move takes.
    pub pace: Duration,
    /// The referees whose games it may be asked to play.
    pub referees: Vec<CommandLine>,
}

impl HouseProcess {
    pub(crate) fn job(&self, address: &Address) -> Result<Job> {
        let mut args = vec![
            "bot".to_owned(),
            format!("--server={address}"),
            format!("--slots={}", self.slots),
            format!("--pace={}", format_duration(self.pace)),
        ];
        args.extend(self.player.as_ref().map(|player| format!("--name={player}")));
        args.extend(self.referees.iter().map(|command| format!("--referee={command}")));
        args.extend(["--".to_owned(), self.bot.clone()]);
        // Every user of the machine can read a command line, so the token travels in the environment.
        let env = vec![
            ("FAIRPLY_TOKEN".into(), self.token.clone()),
            ("FAIRPLY_STDIO".into(), "0".into()),
        ];
        Ok(Job::SelfConnecting(Box::new(Launch {
            env,
            ..Launch::new(own_command(args)?)
        })))
    }
}

/// This very binary, with `args`.
pub fn own_command(args: Vec<String>) -> Result<CommandLine> {
    let program = std::env::current_exe().context("cannot find fairply's own program, to launch a house bot")?;
    Ok(CommandLine {
        program: program.to_string_lossy().into_owned(),
        args,
    })
}

/// Keeps `bots`, `referees` and a `worker` connected to `server` until a signal comes or its arbiter stops, and then stops all.
pub async fn serve_until_stopped(
    server: Server,
    bots: &[HouseProcess],
    referees: &Referees,
    worker: Option<LocalWorker>,
    mut interrupts: Interrupts,
    observer: &dyn Observer,
) -> Result<()> {
    let mut supervisor = Supervisor::new(0);
    let mut bot_of_job = HashMap::new();
    for process in bots {
        bot_of_job.insert(
            supervisor.add(process.job(&server.house_address())?, None),
            &process.bot,
        );
    }
    supervisor.scale_to(|_| 1);
    let arbiter = server.arbiter();
    let referees = RefereeProcesses::start(referees, &arbiter);
    loop {
        tokio::select! {
            () = arbiter.stopping().cancelled() => break,
            () = interrupts.next() => break,
            Some(failure) = supervisor.next_failure() => {
                let cause = ProcessError::from(failure.cause).with_log();
                observer.warn(&format!("the house bot `{}` has stopped: {cause}", bot_of_job[&failure.job]));
            }
        }
    }
    tracing::info!("stopping; games in play are void, and are played again after a restart");
    // The arbiter goes first, so that the bots' games are void and not lost.
    let stopped = server.stop();
    drop(worker);
    tokio::join!(supervisor.shutdown(), referees.shutdown());
    Ok(stopped?)
}
