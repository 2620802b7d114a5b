//! How a run ends: the standings, a line on forfeits, and the exit status.

use std::{path::Path, time::Duration};

use anyhow::{Result, bail};
use fairply_competition::{NewTournament, Status, Tournament, wording::counted};
use fairply_protocol::{Reason, printable};
use fairply_store::{Filter, History, ReportOptions, Turn, Viewer};

use super::{args::ReportArgs, host_args::HostArgs, test_command};
use crate::{
    hosting,
    notes::note,
    output::{json_line, say, short_id},
    source::db_flag,
};
use fairply_runner::{Builds, Host, ProbedRoster, Referees, RunEnd, StoredLaunch};

/// The most bots that the line on forfeits names.
const MAX_NAMED: usize = 5;
/// How long the pages are served after the end, so that those that are open show the result.
const LAST_PAGE_TIME: Duration = Duration::from_secs(2);

/// Stores a new tournament, plays it and reports it.
pub async fn play_new(
    host_args: &HostArgs,
    args: &ReportArgs,
    tournament: NewTournament,
    bots: ProbedRoster,
    mut launch: StoredLaunch,
    referees: Referees,
    mut turn: Option<Turn>,
) -> Result<()> {
    let pgn = host_args.open_pgn(&mut launch.pgn)?;
    host_args.take_turn(&mut turn).await?;
    let mut host = host_args.start_host(&bots, referees, pgn)?;
    let id = host.create(tournament, &bots, &launch).await?;
    note(&format!("playing tournament {id}"));
    play_and_report(host_args, args, host, &id, bots, launch).await
}

pub async fn play_and_report(
    host_args: &HostArgs,
    args: &ReportArgs,
    mut host: Host,
    id: &str,
    bots: ProbedRoster,
    mut launch: StoredLaunch,
) -> Result<()> {
    let db = &host_args.db;
    if host_args.watch {
        note(&format!("watch it at {}/tournaments/{id}", host.address()));
    }
    let end = hosting::play(&mut host, id, bots, host_args.progress).await;
    let changes = launch.builds.update(Builds::of(&launch.roster));
    let rebuilt = (!changes.is_empty()).then(|| {
        format!(
            "files changed during the run ({}): unless a bot wrote them itself, a process that was started since \
             played as another build",
            changes.join("; ")
        )
    });
    let reported = match end {
        Ok(end) => report(db, args, host.history(), id, end, rebuilt).await,
        Err(error) => Err(error),
    };
    if host_args.watch {
        tokio::time::sleep(LAST_PAGE_TIME).await;
        note(&format!(
            "to see the pages again: fairply serve --read-only{}",
            db_flag(db)
        ));
    }
    host.stop().await.and(reported)
}

/// Prints what is stored of the tournament `id`, with one more `warning`, and fails unless it finished as expected.
pub async fn report(
    db: &Path,
    args: &ReportArgs,
    history: &History,
    id: &str,
    end: RunEnd,
    warning: Option<String>,
) -> Result<()> {
    let options = ReportOptions {
        anchor: args.anchor.clone(),
        ..ReportOptions::default()
    };
    let mut tournament = history.tournament(Some(id), &options).await?;
    tournament.warnings.extend(warning);
    if args.output.json {
        args.gate.warn_in(&mut tournament);
    }
    let forfeits = forfeits(history, &tournament, db).await?;
    let for_programs = args.output.json || args.output.csv;
    let test = test_command::of(history, &tournament, db).await?;
    if let Some((test, tuning)) = test
        .as_ref()
        .zip(tournament.tuning.as_ref())
        .filter(|_| args.output.json)
    {
        let mut report = serde_json::to_value(&tournament)?;
        report["params"] = tuning.options().into();
        report["command"] = test.as_str().into();
        json_line(&report)?;
    } else if args.by_opponent {
        crate::report::print_by_opponent(&tournament)?;
    } else if for_programs || tournament.games_played > 0 {
        crate::report::print(&tournament, args.output)?;
    }
    match forfeits {
        Some(line) if for_programs => note(&line),
        Some(line) => say!("{}", printable(&line))?,
        None => {}
    }
    if let Some(test) = test.filter(|_| !for_programs && tournament.status == Status::Finished) {
        say!("\nTest the result against the start:\n{}", printable(&test))?;
    }
    let command = if tournament.tuning.is_some() { "tune" } else { "run" };
    let resume = format!("finish it with: fairply {command} --resume {id}{}", db_flag(db));
    match (end, tournament.status) {
        (RunEnd::TooFewBots(causes), Status::Running) => {
            bail!("too few bots can be started:\n{causes}\nMend them, and {resume}")
        }
        (RunEnd::TooFewBots(causes), _) => {
            bail!("too few bots can be started; try each with `fairply check`:\n{causes}")
        }
        (_, Status::Running) => bail!(
            "interrupted after {}; {resume}",
            counted(tournament.games_played, "game")
        ),
        (_, Status::Finished) => {
            let has_more_to_learn = tournament
                .sprt
                .is_some_and(|test| test.verdict.is_none() && Some(test.pairs) >= tournament.pairs);
            if let Some(pairs) = tournament.pairs.filter(|_| has_more_to_learn) {
                note(&format!(
                    "to go on: fairply run --resume {} --pairs {}{}",
                    short_id(id),
                    2 * pairs,
                    db_flag(db)
                ));
            }
            args.gate.judge(&tournament)
        }
        (_, Status::Failed) => {
            let failure = tournament.failure.as_deref().unwrap_or_default();
            bail!("tournament {id} has failed: {failure}\nMend the cause, and start a new run")
        }
        (_, status) => bail!("tournament {id} is {status}; start a new run"),
    }
}

/// Who forfeited and for which reasons, and the command that explains one such game.
async fn forfeits(history: &History, tournament: &Tournament, db: &Path) -> Result<Option<String>> {
    let mut rows: Vec<_> = tournament.standings.iter().filter(|row| row.forfeits > 0).collect();
    if rows.is_empty() {
        return Ok(None);
    }
    rows.sort_by_key(|row| std::cmp::Reverse(row.forfeits));
    let mut named: Vec<_> = rows
        .iter()
        .take(MAX_NAMED)
        .map(|row| format!("{} {}", row.bot, row.forfeits))
        .collect();
    named.extend((rows.len() > MAX_NAMED).then(|| format!("and {} more", rows.len() - MAX_NAMED)));
    let (reasons, ids): (Vec<_>, Vec<_>) = examples(history, tournament).await?.into_iter().unzip();
    let total = counted(rows.iter().map(|row| row.forfeits).sum(), "forfeit");
    let why = ids.first().map_or(String::new(), |id| {
        format!(" See why: fairply show {id}{}", db_flag(db))
    });
    Ok(Some(format!(
        "{total} ({}): {}.{why}",
        reasons.join(", "),
        named.join(", ")
    )))
}

/// For each reason that a game was forfeited for, the id of one such game.
async fn examples(history: &History, tournament: &Tournament) -> Result<Vec<(&'static str, String)>> {
    let reasons = Reason::STORED
        .into_iter()
        .filter(|reason| reason.is_forfeit())
        .map(Reason::as_str);
    let mut examples = Vec::new();
    for reason in reasons {
        let filter = Filter {
            tournament: Some(tournament.id.clone()),
            reason: Some(reason.into()),
            ..Filter::default()
        };
        let page = history.games(&filter, None, 1, &Viewer::FileOwner).await?;
        examples.extend(page.games.into_iter().map(|game| (reason, game.id)));
    }
    Ok(examples)
}
