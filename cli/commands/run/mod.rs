//! `fairply run`.

mod args;
mod challengers;
mod dry_run;
mod finish;
mod gate;
mod resume;

use anyhow::Result;
pub use args::Args;
use fairply_runner::{Roster, StoredLaunch};

use crate::{bot_args::add_bot, game_args::choose_game, notes::note};

pub fn run(args: Args) -> Result<()> {
    tokio::runtime::Runtime::new()?.block_on(async {
        match &args.resume {
            Some(id) => resume::resume(&args, id).await,
            None => start(&args).await,
        }
    })
}

async fn start(args: &Args) -> Result<()> {
    let mut roster = Roster {
        entries: Vec::new(),
        conditions: args.launch.conditions(),
        referee: args.referee_source()?,
    };
    let referees = args.install_referee(&roster)?;
    let game = choose_game(args.game.as_ref(), &referees)?;
    for bot in &args.bots {
        add_bot(&mut roster, bot, &game)?;
    }
    let listed = args.roster.add_to(&mut roster, &game)?;
    let tournament = args.settle(&game, &referees, &mut roster, listed)?;
    args.check_expectation(tournament.rules.sprt.is_some())?;
    if args.dry_run {
        return dry_run::print(&tournament, &roster, args.concurrency(), args.output);
    }
    let bots = args.probe(roster, &tournament.game).await?;
    let launch = StoredLaunch::of(&bots.roster);
    let host = args.start_host(&bots, referees)?;
    let id = host.create(tournament, &bots, &launch).await?;
    note(&format!("playing tournament {id}"));
    finish::play_and_report(args, host, &id, bots, launch).await
}
