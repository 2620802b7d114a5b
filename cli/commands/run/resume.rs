//! Taking up an interrupted run.

use std::io::Write;

use anyhow::Result;
use fairply_competition::{EntrantStatus, Status, Tournament};
use fairply_server::{History, ReportOptions};

use super::{Args, closing};
use crate::{
    failure::usage,
    fleet::{End, Entry, Host, Lineup, Source, note},
};

pub async fn resume(args: &Args, id: &str) -> Result<()> {
    let history = History::open(&args.db).await?;
    let (tournament, mut lineup) = read(&history, id).await?;
    args.check_expectation(tournament.sprt.is_some())?;
    if tournament.status != Status::Running {
        note(&format!("tournament {} is already {}", tournament.id, tournament.status));
        return closing::report(args, &history, &tournament.id, End::Finished).await;
    }
    history.close().await;
    lineup.conditions = args.launch.clone().or(&lineup.conditions);
    lineup.entries.retain(|entry| !is_withdrawn(entry, &tournament));
    confirm(&lineup, args.yes)?;
    let bots = args.muster(lineup, &tournament.game.parse()?).await?;
    let host = Host::start(&args.db, args.concurrency())?;
    host.resume(&tournament.id).await?;
    closing::play_and_report(args, host, &tournament.id, bots).await
}

async fn read(history: &History, id: &str) -> Result<(Tournament, Lineup)> {
    let (id, launch) = history.launch(id).await?;
    let launch = launch.ok_or_else(|| {
        usage(format!(
            "tournament {id} was not started by `run`, so its bots are not known; `fairply serve` resumes it"
        ))
    })?;
    let lineup = serde_json::from_value(launch)
        .map_err(|error| usage(format!("cannot read the commands stored with {id}: {error}; start a new run")))?;
    Ok((history.tournament(Some(&id), &ReportOptions::default()).await?, lineup))
}

fn is_withdrawn(entry: &Entry, tournament: &Tournament) -> bool {
    let mut withdrawn = tournament.standings.iter().filter(|row| row.status == EntrantStatus::Withdrawn);
    withdrawn.any(|row| row.bot.parse().ok() == entry.player)
}

/// A database may have come from anyone, so its commands are shown before they run.
fn confirm(lineup: &Lineup, yes: bool) -> Result<()> {
    let mut programs = lineup.entries.iter().filter(|entry| matches!(entry.source, Source::Program { .. })).peekable();
    if programs.peek().is_none() {
        return Ok(());
    }
    note("resuming runs these stored commands, as you and without a sandbox:");
    for entry in programs {
        let name = entry.player.as_ref().map_or("", |player| player.as_str());
        note(&format!("  {name}: {}", fairply_protocol::printable(&entry.source.to_string())));
    }
    if yes {
        return Ok(());
    }
    write!(std::io::stderr(), "Run them? [y/N] ")?;
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    match &*answer.trim().to_ascii_lowercase() {
        "y" | "yes" => Ok(()),
        _ => Err(usage("nothing was run; answer y, or add --yes, if you trust the commands")),
    }
}
