//! Taking up an interrupted run.

use std::path::Path;

use anyhow::Result;
use fairply_competition::{EntrantStatus, Status, Tournament};
use fairply_store::{History, ReportOptions};

use super::{args::ReportArgs, finish, host_args::HostArgs};
use crate::{
    bot_args::check_stored,
    failure::usage,
    notes::{note, warn},
    prompt::confirmed,
};
use fairply_runner::{Builds, RefereeSource, Roster, RosterEntry, RunEnd, StoredLaunch};

pub async fn resume(args: &HostArgs, report: &ReportArgs, id: &str) -> Result<()> {
    let history = History::open(&args.db).await?;
    let (tournament, mut launch) = read(&history, id).await?;
    report.check_expectation(tournament.sprt.is_some())?;
    if tournament.status != Status::Running {
        note(&format!(
            "tournament {} is already {}",
            tournament.id, tournament.status
        ));
        // The run may have been killed between its last game and the last write.
        if args.pgn.is_some() || launch.pgn.is_some() && args.yes {
            if let Some(mut pgn) = args.open_pgn(&mut launch.pgn)? {
                pgn.catch_up(&history, &tournament.id).await?;
            }
        } else if let Some(path) = &launch.pgn {
            note(&format!("to write its games to {} again, add --yes", path.display()));
        }
        return finish::report(&args.db, report, &history, &tournament.id, RunEnd::Finished, None).await;
    }
    let rules = history.stored(history.find(&tournament.id).await?).await?.saved.rules;
    history.close().await;
    let mut roster = launch.roster.clone();
    roster.conditions = args.conditions()?.or(&roster.conditions);
    roster.entries.retain(|entry| !is_withdrawn(entry, &tournament));
    let changes = launch.builds.update(Builds::of(&roster));
    if !changes.is_empty() && !args.allow_changed {
        return Err(usage(format!(
            "these files have changed since the run began, so games of another build would go under the old name:\n  \
             {}\nPut the old files back, start a new run, or add --allow-changed, as for a file that the bot writes itself",
            changes.join("\n  ")
        )));
    }
    if let Some(moved) = args.referee_source()? {
        roster.referee = Some(moved);
        launch.roster.referee.clone_from(&roster.referee);
    }
    confirm(&roster, launch.pgn.as_deref().filter(|_| args.pgn.is_none()), args.yes)?;
    check_stored(&roster)?;
    let referees = args.install_referee(&roster)?;
    let game = rules
        .find_game(referees.catalogue())
        .map_err(|why| usage(format!("this run cannot go on: {why}")))?;
    for change in launch.referee_build.update(Builds::of_referee(&roster)) {
        warn(&format!(
            "a file has changed since the run began ({change}); if the rules have too, start a new run"
        ));
    }
    let bots = args.probe(roster, &game, rules.clock, Vec::new()).await?;
    report.check_anchor(&bots)?;
    let host = args.start_host(&bots, referees, args.open_pgn(&mut launch.pgn)?)?;
    host.resume(&tournament.id, &launch).await?;
    finish::play_and_report(&args.db, report, host, &tournament.id, bots, launch).await
}

async fn read(history: &History, id: &str) -> Result<(Tournament, StoredLaunch)> {
    let (id, launch) = history.launch(id).await?;
    let launch = launch.ok_or_else(|| {
        usage(format!(
            "tournament {id} was not started by `run`, so its bots are not known; `fairply serve` resumes it"
        ))
    })?;
    let launch = serde_json::from_value(launch).map_err(|error| {
        usage(format!(
            "cannot read the commands stored with {id}: {error}; start a new run"
        ))
    })?;
    Ok((history.tournament(Some(&id), &ReportOptions::default()).await?, launch))
}

fn is_withdrawn(entry: &RosterEntry, tournament: &Tournament) -> bool {
    let mut withdrawn = tournament
        .standings
        .iter()
        .filter(|row| row.status == EntrantStatus::Withdrawn);
    withdrawn.any(|row| row.bot.parse().ok() == entry.player)
}

/// A database may have come from anyone, so its commands and its PGN file are shown before they are used.
fn confirm(roster: &Roster, pgn: Option<&Path>, yes: bool) -> Result<()> {
    let mut programs = roster
        .entries
        .iter()
        .filter(|entry| entry.is_program() && !roster.is_sandboxed(entry))
        .peekable();
    if programs.peek().is_none() && roster.referee.is_none() && pgn.is_none() {
        return Ok(());
    }
    note("resuming runs these stored commands, as you and without a sandbox:");
    if let Some(RefereeSource { command, folder }) = &roster.referee {
        let source = format!("`{command}` in {}", folder.display());
        note(&format!("  the referee: {}", fairply_protocol::printable(&source)));
    }
    for entry in programs {
        let name = entry.player.as_ref().map_or("", |player| player.as_str());
        note(&format!(
            "  {name}: {}",
            fairply_protocol::printable(&entry.source.to_string())
        ));
    }
    if let Some(path) = pgn {
        note(&format!(
            "  and it writes to {}",
            fairply_protocol::printable(&path.to_string_lossy())
        ));
    }
    if yes || confirmed("Run them?")? {
        return Ok(());
    }
    Err(usage(
        "nothing was run; answer y, or add --yes, if you trust the commands",
    ))
}
