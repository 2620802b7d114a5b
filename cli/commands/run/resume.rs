//! Taking up a run that was interrupted, or is to be extended.

use std::path::Path;

use anyhow::Result;
use fairply_competition::{BookLines, EntrantStatus, Request, RulesError, Status, Tournament};
use fairply_match::GameType;
use fairply_store::{History, ReportOptions};

use super::{args::ReportArgs, finish, host_args::HostArgs};
use crate::{
    bot_args::check_stored,
    failure::usage,
    notes::{note, warn},
    prompt::confirmed,
};
use fairply_runner::{Builds, RefereeSource, Roster, RosterEntry, RunEnd, StoredBook, StoredLaunch, read_book};

/// Plays what is left of the run `id`, which is first made `pairs` long if that is given.
pub async fn resume(args: &HostArgs, report: &ReportArgs, id: &str, pairs: Option<u64>) -> Result<()> {
    let history = History::open(&args.db).await?;
    let (before, _) = read(&history, id).await?;
    report.gate.check_tournament(before.sprt.is_some())?;
    let mut turn = None;
    if before.status == Status::Running || pairs.is_some() {
        args.take_turn(&mut turn).await?;
    }
    // Another run may have played it meanwhile.
    let (tournament, mut launch) = read(&history, &before.id).await?;
    // The command that extended a run also takes it up again.
    let pairs = pairs.filter(|&pairs| Some(pairs) != tournament.pairs);
    let goes_on = tournament.status == Status::Running || tournament.status == Status::Finished && pairs.is_some();
    if !goes_on {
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
    let seq = history.find(&tournament.id).await?;
    let saved = history.stored(seq).await?.saved;
    let rules = &saved.rules;
    let extended = match pairs {
        Some(pairs) => {
            saved.check_extension(pairs).map_err(cannot_extend)?;
            Some((pairs, history.book(seq).await?))
        }
        None => None,
    };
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
    let given = launch.book.as_ref();
    let extend = |(pairs, book)| saved.extend(pairs, &game, book, || given.map(|book| read_again(book, &game)));
    let extension = tokio::task::block_in_place(|| extended.map(extend).transpose()).map_err(cannot_extend)?;
    let bots = args.probe(roster, &game, rules.clock).await?;
    report.check_anchor(&bots)?;
    let host = args.start_host(&bots, referees, args.open_pgn(&mut launch.pgn)?)?;
    host.resume(&tournament.id, &launch, extension).await?;
    finish::play_and_report(args, report, host, &tournament.id, bots, launch).await
}

fn cannot_extend(why: RulesError) -> anyhow::Error {
    usage(format!("this run cannot be extended: {why}"))
}

/// How `book` was asked for, and its lines.
fn read_again(book: &StoredBook, game: &GameType) -> (Request, BookLines<'static>) {
    let request = Request {
        openings_order: book.order,
        numbered_openings: book.numbered,
        opening_plies: book.plies,
        ..Request::default()
    };
    (request, read_book(&book.path, game.key().is_chess()))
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
