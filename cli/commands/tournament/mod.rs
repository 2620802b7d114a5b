//! `fairply tournament`.

mod entrants;

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use fairply_competition::{Format as Schedule, Status, Tournament, hold_lines};
use fairply_match::{GameKey, GameType};
use fairply_protocol::{Address, DEFAULT_ADDRESS, Player};
use fairply_runner::{Observer, Referees};
use hyper::Method;
use serde_json::json;

use self::entrants::EntrantArgs;
use super::standings::ViewArgs;
use crate::{
    failure::usage,
    gate::GateArgs,
    notes::{note, warn},
    output::{Format, json_line, say, short_id},
    progress::{Progress, ProgressArgs, pause_after},
    report,
    rules::{GameRuleArgs, RuleArgs},
    source::{DbArg, POLL_INTERVAL, Remote, Source, admin_token, segment, server_flag},
};

/// An answer may also have been slow because the arbiter was restarting.
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// Manage tournaments on a running arbiter
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply tournament new --game connect4 --bot ada --bot bo --pairs 50 --wait
  fairply tournament list
  fairply tournament withdraw 9c41d7e2 bo")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// The arbiter
    #[arg(long, global = true, value_name = "URL", env = "FAIRPLY_SERVER", default_value = DEFAULT_ADDRESS)]
    server: Address,
    /// The arbiter's database, beside which its admin token lies. FAIRPLY_ADMIN_TOKEN comes first
    #[arg(long, global = true, value_name = "FILE")]
    db: Option<PathBuf>,
    /// Print JSON, one object a line
    #[arg(long, global = true, conflicts_with = "csv")]
    json: bool,
    /// Print CSV
    #[arg(long, global = true)]
    csv: bool,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Start a tournament and print its id. Its bots need not be connected yet
    #[command(after_help = "Examples:
  fairply tournament new --game connect4 --bot ada --bot bo --pairs 50 --wait
  fairply tournament new --game isolation --format swiss --name final --bot ada bo cy dee
  fairply tournament new --game isolation --format knockout --roster class.csv --drop-absent 5m
  fairply tournament new --game isolation --ready
  fairply tournament new --game nim --bot ada@2 --bot ada@1 --sprt 0,20 --wait --expect H1")]
    New {
        /// The game, such as connect4 or nim:heaps=7-6-5
        #[arg(long)]
        game: String,
        #[command(flatten)]
        entrants: EntrantArgs,
        /// Withdraw the entrants that keep the others waiting for this long. A Swiss or a knockout starts without them
        #[arg(long, value_name = "DURATION")]
        drop_absent: Option<String>,
        #[command(flatten)]
        wait: WaitArgs,
        #[command(flatten)]
        rules: Box<RuleArgs>,
    },
    /// List the tournaments, newest first
    #[command(after_help = "Examples:\n  fairply tournament list --server club.example.org")]
    List,
    /// Print a tournament's table, and whom it waits for
    #[command(after_help = "Examples:\n  fairply tournament show 9c41d7e2\n  fairply tournament show final --csv")]
    Show {
        /// The tournament: its id, a unique start or end of it, or its name
        id: String,
        #[command(flatten)]
        view: ViewArgs,
    },
    /// End a tournament. Its finished games stay, and those in play are void
    #[command(after_help = "Examples:\n  fairply tournament cancel 9c41d7e2")]
    Cancel {
        /// The tournament: its id, a unique start or end of it, or its name
        id: String,
    },
    /// Shut a ladder until it is reopened, also over restarts. Its table is then final
    #[command(after_help = "Examples:\n  fairply tournament close \"isolation ladder\"")]
    Close {
        /// The ladder: its id, a unique start or end of it, or its name
        id: String,
    },
    /// Open a ladder that was closed or cancelled
    #[command(after_help = "Examples:\n  fairply tournament reopen \"isolation ladder\"")]
    Reopen {
        /// The ladder: its id, a unique start or end of it, or its name
        id: String,
    },
    /// Take bots out, all in one step. Each loses what is left of its begun pairs, and starts no more
    #[command(
        after_help = "Examples:\n  fairply tournament withdraw \"isolation ladder\" bo\n  fairply tournament withdraw final bo cy dee"
    )]
    Withdraw {
        /// The tournament: its id, a unique start or end of it, or its name
        id: String,
        /// The bots. On a ladder, a bare name stands for all its versions
        #[arg(value_name = "NAME", required = true)]
        names: Vec<Player>,
    },
    /// Take a withdrawal back
    #[command(after_help = "Examples:\n  fairply tournament reinstate \"isolation ladder\" bo")]
    Reinstate(Entrant),
}

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("while_waiting").multiple(true).requires("wait")
    .args(["expect", "progress", "progress_interval"]))]
struct WaitArgs {
    /// Wait for the end, and print the standings
    #[arg(long)]
    wait: bool,
    #[command(flatten)]
    gate: GateArgs,
    #[command(flatten)]
    progress: ProgressArgs,
}

#[derive(Debug, clap::Args)]
struct Entrant {
    /// The tournament: its id, a unique start or end of it, or its name
    id: String,
    /// The bot. On a ladder, a bare name stands for all its versions
    name: Player,
}

fn bot_path(id: &str, name: &Player) -> String {
    format!("{}/bots/{}", path(id), segment(name.as_str()))
}

fn path(id: &str) -> String {
    format!("/tournaments/{}", segment(id))
}

pub fn run(args: Args) -> Result<()> {
    let format = Format {
        json: args.json,
        csv: args.csv,
    };
    let token = admin_token(&args.server, &DbArg { db: args.db });
    let remote = Remote::new(args.server.clone(), token)?;
    let tournament = match args.action {
        Action::New {
            game,
            entrants,
            drop_absent,
            wait,
            rules,
        } => {
            let key = GameKey::new(&game.trim().to_ascii_lowercase());
            let mut request = rules.request(&game, entrants.names(&remote, &key)?)?;
            request.drop_absent = drop_absent;
            wait.gate.check_tournament(request.sprt.is_some())?;
            request.openings = book(&rules.games, &key)?;
            let created = remote.send(Method::POST, "/tournaments", Some(&request))?;
            return if wait.wait {
                wait_for_end(&remote, created, &wait, format)
            } else {
                announce(&created, &args.server, format)
            };
        }
        Action::List if format.json => {
            return remote
                .tournaments::<Tournament>(usize::MAX)?
                .iter()
                .try_for_each(json_line);
        }
        Action::List => return report::print_list(&Source::Arbiter(remote).tournaments()?, format),
        Action::Show { id, view } => Source::Arbiter(remote).tournament(Some(&id), &view.into())?,
        Action::Cancel { id } => cancel(&remote, &id)?,
        Action::Close { id } => remote.send(Method::POST, &format!("{}/close", path(&id)), Some(&()))?,
        Action::Reopen { id } => remote.send(Method::POST, &format!("{}/reopen", path(&id)), Some(&()))?,
        Action::Withdraw { id, names } => match &names[..] {
            // An arbiter of an earlier release has only this route.
            [name] => remote.send(Method::DELETE, &bot_path(&id, name), None::<&()>)?,
            names => remote.send(
                Method::POST,
                &format!("{}/withdraw", path(&id)),
                Some(&json!({"bots": names})),
            )?,
        },
        Action::Reinstate(Entrant { id, name }) => remote.send(Method::PUT, &bot_path(&id, &name), Some(&()))?,
    };
    report::print(&tournament, format)
}

fn cancel(remote: &Remote, id: &str) -> Result<Tournament> {
    let cancelled: Tournament = remote.send(Method::DELETE, &path(id), None::<&()>)?;
    if cancelled.format == Schedule::Ladder {
        warn(&format!(
            "a cancelled ladder opens again if the arbiter is restarted with it; `fairply tournament close {}` keeps it \
             shut",
            short_id(&cancelled.id)
        ));
    }
    Ok(cancelled)
}

/// A line on whom `tournament` waits for, and why.
fn waiting(tournament: &Tournament) -> Option<String> {
    let absent = tournament.not_connected();
    let mut reasons = Vec::from_iter((!absent.is_empty()).then(|| format!("{} to connect", absent.join(", "))));
    for bot in &tournament.playing_other_games {
        reasons.push(format!(
            "{bot}, which is connected but does not play {}",
            tournament.game
        ));
    }
    (!reasons.is_empty()).then(|| format!("waiting for {}", reasons.join("; and for ")))
}

fn announce(created: &Tournament, server: &Address, format: Format) -> Result<()> {
    if format.json {
        json_line(created)?
    } else {
        say!("{}", created.id)?
    }
    for warning in &created.warnings {
        warn(warning);
    }
    if let Some(line) = waiting(created) {
        note(&line);
    }
    note(&format!(
        "follow it with `fairply tournament show {}{}`",
        short_id(&created.id),
        server_flag(server)
    ));
    Ok(())
}

fn wait_for_end(remote: &Remote, mut tournament: Tournament, wait: &WaitArgs, format: Format) -> Result<()> {
    note(&format!(
        "started tournament {}; Ctrl-C stops the waiting, not the tournament",
        tournament.id
    ));
    let mut progress = Progress::new(wait.progress);
    let mut last_line = None;
    let mut pause = POLL_INTERVAL;
    while tournament.status == Status::Running {
        progress.show(&tournament);
        let line = waiting(&tournament);
        if let Some(line) = line.as_ref().filter(|_| line != last_line) {
            progress.terminal().note(line);
        }
        last_line = line;
        std::thread::sleep(pause);
        let asked = Instant::now();
        tournament = remote.get_patiently(&path(&tournament.id), |text| progress.terminal().warn(text))?;
        pause = pause_after(asked.elapsed()).clamp(POLL_INTERVAL, LONGEST_PAUSE);
    }
    progress.finish(Some(&tournament));
    if format.json {
        wait.gate.warn_in(&mut tournament);
    }
    report::print(&tournament, format)?;
    if tournament.status != Status::Finished {
        bail!("the tournament ended as {}", tournament.status.as_str());
    }
    wait.gate.judge(&tournament)
}

/// The lines of the book that `flags` ask for. Only a built-in game can be screened here, as the arbiter has the referees.
fn book(flags: &GameRuleArgs, game: &GameKey) -> Result<Option<Vec<String>>> {
    let (built_in, referees) = (GameType::find(game), Referees::default());
    let lines = match (flags.wants_balanced(), &built_in) {
        (false, _) => flags.file_book(game),
        (true, Ok(game)) => flags.book(game, &referees),
        (true, Err(why)) if game.is_built_in() => return Err(usage(why)),
        (true, Err(_)) => {
            return Err(usage(format!(
                "{game} is not built in, so --openings balanced needs its referee; make a book with `fairply lab book \
                 --referee COMMAND`, and give that"
            )));
        }
    };
    lines.map(hold_lines).transpose().map_err(usage)
}
