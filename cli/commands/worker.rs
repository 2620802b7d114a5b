//! `fairply worker`.

use std::{path::PathBuf, sync::Arc, time::Duration};

use anyhow::Result;
use fairply_protocol::{Address, DEFAULT_ADDRESS, parse_duration, parse_size};
use fairply_runner::{CommandLine, Conditions, Interrupts, Launch, RemoteWorker};

use crate::{
    game_args::install_referees,
    hosting,
    notes::{Terminal, note},
    sandbox::{SandboxArgs, start_builder},
    source::{DbArg, runtime},
};

/// Build and play an arbiter's submissions on this machine, in a sandbox (Linux only)
///
/// Any number of workers may come and go. When one is stopped or killed, its games are void and are played again.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply worker --server club.example.org --token fp_…
  fairply worker --server club.example.org --cores 4 --wait 5m --exit-when-idle 10m")]
pub struct Args {
    /// The arbiter, which must run with --submissions
    #[arg(long, value_name = "URL", env = "FAIRPLY_SERVER", default_value = DEFAULT_ADDRESS)]
    server: Address,
    /// A token from `fairply token add --worker`
    #[arg(long, env = "FAIRPLY_TOKEN", hide_env_values = true)]
    token: String,
    /// How many submissions run at once [default: the number of cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    cores: Option<u16>,
    /// The command line of a referee of the arbiter's, so that new submissions can be tried in its game (repeatable)
    #[arg(long = "referee", value_name = "COMMAND")]
    referees: Vec<CommandLine>,
    /// Fail once the arbiter has been out of reach for this long [default: keep trying]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    wait: Option<Duration>,
    /// Leave once there has been no work for this long [default if no duration follows: 10s]
    #[arg(long, value_name = "DURATION", num_args = 0..=1, default_missing_value = "10s", value_parser = parse_duration)]
    exit_when_idle: Option<Duration>,
    /// A PEM file of authorities to trust for wss://, beside the public ones
    #[arg(long, value_name = "FILE", env = "FAIRPLY_CA_CERT")]
    ca_cert: Option<PathBuf>,
    /// The most memory for a submission in play [default: 1G]
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Sandbox")]
    memory: Option<u64>,
    /// How long a submission has to say hello [default: 30s]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, help_heading = "Sandbox")]
    start_timeout: Option<Duration>,
    #[command(flatten)]
    sandbox: SandboxArgs,
}

pub fn run(args: Args) -> Result<()> {
    let referees = install_referees(args.referees.into_iter().map(Launch::new))?;
    let conditions = args.sandbox.add_to(Conditions {
        memory: args.memory,
        start_timeout: args.start_timeout,
        ..Conditions::default()
    })?;
    let worker = RemoteWorker {
        server: args.server,
        token: args.token,
        ca_cert: args.ca_cert,
        cores: args.cores.map_or_else(hosting::cores, usize::from),
        max_wait: args.wait,
        max_idle: args.exit_when_idle,
    };
    let runtime = runtime()?;
    let ended = runtime.block_on(async {
        let mut interrupts = Interrupts::listen()?;
        let builder = start_builder(&conditions, vec![DbArg::default().path()]).await?;
        tokio::select! {
            ended = worker.run(builder, referees.catalogue().clone(), Arc::new(Terminal::plain())) => ended,
            () = interrupts.next() => {
                note("stopping; games in play are void, and are played again");
                Ok(())
            }
        }
    });
    // A trial game is not waited for. Its program ends with this process.
    runtime.shutdown_background();
    ended
}
