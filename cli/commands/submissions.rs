//! `fairply submissions`.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use fairply_competition::wording::{counted, listed, short_time};
use fairply_protocol::{Player, head, printable};
use fairply_store::{Submission, SubmissionStatus};
use fairply_submission::Archive;
use percent_encoding::{AsciiSet, CONTROLS};

use crate::{
    failure::usage,
    notes::{note, warn},
    output::{Format, Table, json_line, say, short_id},
    source::{Source, SourceArgs},
};

const MAX_NAMED: usize = 20;

/// What some file system does not allow in a name, and what marks an escape.
const UNSAFE_IN_A_NAME: &AsciiSet = &CONTROLS
    .add(b'/')
    .add(b'\\')
    .add(b':')
    .add(b'*')
    .add(b'?')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'|')
    .add(b'%');

/// List the submissions, show the log of one, or export their archives
///
/// On an arbiter, a bot's token shows its own, and the admin's shows all.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply submissions
  fairply submissions ada@3 --server club.example.org --token fp_…
  fairply submissions --latest --export handins/")]
pub struct Args {
    /// Only this one, with its log: its id, a unique end of that, or name@version
    #[arg(conflicts_with_all = ["bot", "latest"])]
    id: Option<String>,
    /// Only those of this name
    #[arg(long, value_name = "NAME")]
    bot: Option<Player>,
    /// Only the last ready version of each name
    #[arg(long)]
    latest: bool,
    /// Write their archives into this folder, named as `run --submissions` reads them
    #[arg(long, value_name = "DIR")]
    export: Option<PathBuf>,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args) -> Result<()> {
    let source = args.source.open()?;
    let mut submissions = match &args.id {
        Some(id) => vec![source.submission(id)?],
        None => source.submissions()?,
    };
    submissions.retain(|submission| args.bot.as_ref().is_none_or(|bot| bot.selects(&submission.bot)));
    if args.latest {
        submissions = latest_ready(submissions);
    }
    if let Some(folder) = &args.export {
        for submission in &submissions {
            let name = if args.latest {
                submission.bot.name()
            } else {
                submission.bot.as_str()
            };
            export(&source, submission, name, folder)?;
        }
        note(&format!(
            "wrote {} to {}",
            counted(submissions.len() as u64, "archive"),
            folder.display()
        ));
    }
    if args.format.json {
        return submissions.iter().try_for_each(json_line);
    }
    if submissions.is_empty() && !args.format.csv {
        return Ok(say!("There is no such submission; hand one in with `fairply submit`.")?);
    }
    table(&submissions, args.format).print(args.format)?;
    match &submissions[..] {
        [one] if !args.format.csv => print_log(one),
        _ => Ok(()),
    }
}

/// The last ready version of each name, from all, newest first.
fn latest_ready(all: Vec<Submission>) -> Vec<Submission> {
    let mut names = HashSet::new();
    let mut is_first_of_name = |it: &Submission| names.insert(it.bot.name().to_ascii_lowercase());
    let (mut ready, mut others): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|it| it.status == SubmissionStatus::Ready);
    ready.retain(&mut is_first_of_name);
    others.retain(is_first_of_name);
    if !others.is_empty() {
        let names = Vec::from_iter(others.iter().map(|it| it.bot.name()));
        warn(&format!(
            "left out, as no upload of theirs is ready: {}",
            listed(&names, MAX_NAMED)
        ));
    }
    ready
}

/// Prints the log of `submission`, if it has come with it.
pub fn print_log(submission: &Submission) -> Result<()> {
    for line in submission.log.iter().flat_map(|log| log.lines()) {
        say!("  {}", printable(&line.replace('\t', "    ")))?;
    }
    Ok(())
}

fn table(submissions: &[Submission], format: Format) -> Table {
    let time = if format.csv { "created_at" } else { "handed in (UTC)" };
    let mut table = Table::new(["id", "bot", "status", time, "size", "sha256"]);
    for it in submissions {
        let (id, time, sha256) = match format.csv {
            true => (it.id.as_str(), it.created_at.clone(), it.sha256.as_str()),
            false => (short_id(&it.id), short_time(&it.created_at), head(&it.sha256, 12)),
        };
        table.row([
            id,
            it.bot.as_str(),
            it.status.as_str(),
            &time,
            &it.size.to_string(),
            sha256,
        ]);
    }
    table
}

/// Writes the archive of `submission` into `folder`, in a new file that is called after `name`.
fn export(source: &Source, submission: &Submission, name: &str, folder: &Path) -> Result<()> {
    let archive = Archive {
        filename: submission.filename.clone(),
        bytes: source.archive(submission)?,
    };
    let escape = |(index, c): (usize, char)| match c {
        '.' if index == 0 => "%2E".to_owned(),
        c if c.is_ascii() => percent_encoding::percent_encode(&[c as u8], UNSAFE_IN_A_NAME).to_string(),
        c => c.to_string(),
    };
    let stem: String = name.chars().enumerate().map(escape).collect();
    let path = folder.join(format!("{stem}.{}", archive.extension()));
    if path.exists() {
        return Err(usage(format!(
            "{} is there already; export into a new folder",
            path.display()
        )));
    }
    let written = fs::create_dir_all(folder).and_then(|()| File::create_new(&path)?.write_all(&archive.bytes));
    written.with_context(|| format!("cannot write {}; choose another folder", path.display()))
}
