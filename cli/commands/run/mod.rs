//! `fairply run`.

mod args;
mod challengers;
mod dry_run;
mod finish;
mod gate;
mod resume;

use anyhow::Result;
pub use args::Args;
use fairply_games::Spec;
use fairply_runner::{Roster, StoredLaunch};

use crate::{bot_args::add_bot, notes::note};

pub fn run(args: Args) -> Result<()> {
    tokio::runtime::Runtime::new()?.block_on(async {
        match (&args.resume, &args.game) {
            (Some(id), _) => resume::resume(&args, id).await,
            (None, Some(game)) => start(&args, game).await,
            (None, None) => unreachable!("clap requires one of the two"),
        }
    })
}

async fn start(args: &Args, game: &Spec) -> Result<()> {
    let mut roster = Roster {
        entries: Vec::new(),
        conditions: args.launch.conditions(),
    };
    for bot in &args.bots {
        add_bot(&mut roster, bot, game)?;
    }
    let listed = args.roster.add_to(&mut roster, game)?;
    let (request, tournament) = args.settle(game, &mut roster, listed)?;
    args.check_expectation(tournament.rules.sprt.is_some())?;
    if args.dry_run {
        return dry_run::print(&tournament, &roster, args.concurrency(), args.output);
    }
    let bots = args.probe(roster, &tournament.game).await?;
    let launch = StoredLaunch::of(&bots.roster);
    let host = args.start_host(&bots)?;
    let id = host.create(request, &bots, &launch).await?;
    note(&format!("playing tournament {id}"));
    finish::play_and_report(args, host, &id, bots, launch).await
}
