//! `fairply submit`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use fairply_protocol::{Address, DEFAULT_ADDRESS};
use fairply_store::{Submission, SubmissionStatus};

use super::submissions::print_log;
use crate::{
    failure::usage,
    notes::{note, warn},
    output::{json_line, say},
    source::{POLL_INTERVAL, Remote, segment},
};

/// Hand a bot in to an arbiter, and wait until it has been built and has passed a trial game
///
/// It becomes the next version of the token's name, and plays from then on without your machine. The status is 0 only
/// if it is ready. Until then, the last good version plays on.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply submit my-bot/ --server club.example.org --token fp_…
  fairply submit bot.py")]
pub struct Args {
    /// A folder, a .zip, a .tar.gz or one source file. A folder's hidden files and build output are left out
    path: PathBuf,
    /// The arbiter
    #[arg(long, value_name = "URL", env = "FAIRPLY_SERVER", default_value = DEFAULT_ADDRESS)]
    server: Address,
    /// Your bot's token
    #[arg(long, env = "FAIRPLY_TOKEN", hide_env_values = true)]
    token: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let refused = |why| usage(format!("{} cannot be handed in: {why}", args.path.display()));
    let archive = fairply_submission::pack(&args.path).map_err(refused)?;
    let query = archive.filename.map(|name| format!("?filename={}", segment(&name)));
    let remote = Remote::new(args.server, Some(args.token))?;
    let mut submission: Submission =
        remote.upload(&format!("/submissions{}", query.unwrap_or_default()), archive.bytes)?;
    let bot = submission.bot.clone();
    note(&format!(
        "{bot} is handed in, with SHA-256 {}; Ctrl-C stops the waiting, not the build",
        submission.sha256
    ));

    let mut told = None;
    while submission.status.is_pending() {
        std::thread::sleep(POLL_INTERVAL);
        submission = remote.get_patiently(&format!("/submissions/{}", segment(&submission.id)), warn)?;
        match submission.status {
            status if told.replace(status) == Some(status) => {}
            SubmissionStatus::Queued => note("waiting for a worker"),
            SubmissionStatus::Building => note("building"),
            SubmissionStatus::Ready | SubmissionStatus::Failed => {}
        }
    }
    if args.json {
        json_line(&submission)?;
    } else {
        print_log(&submission)?;
    }
    if submission.status == SubmissionStatus::Failed {
        bail!("{bot} failed, so it does not play; mend it, try it with `fairply check`, and submit again");
    }
    if !args.json {
        say!("{bot} is ready.")?;
    }
    Ok(())
}
