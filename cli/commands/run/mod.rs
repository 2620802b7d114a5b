//! `fairply run`, and `fairply tune`, which is a run of one bot against itself.

mod args;
mod challengers;
mod dry_run;
mod finish;
mod gate;
mod host_args;
mod resume;
mod test_command;
pub mod tune;

use anyhow::Result;
pub use args::Args;
use fairply_runner::StoredLaunch;

use crate::{
    bot_args::{EngineTime, add_bots_and_engines},
    game_args::choose_game,
    rules::Challengers,
};

pub fn run(args: Args) -> Result<()> {
    args.host.runtime()?.block_on(async {
        match &args.resume {
            Some(id) => resume::resume(&args.host, &args.report, id).await,
            None => start(&args).await,
        }
    })
}

async fn start(args: &Args) -> Result<()> {
    let Args { host, report, .. } = args;
    let mut roster = host.new_roster()?;
    let referees = host.install_referee(&roster)?;
    let game = choose_game(args.game.as_ref(), &referees)?;
    let mut times = add_bots_and_engines(&mut roster, &args.bots, &args.engines, &game)?;
    let listed = args.roster.add_to(&mut roster, &game)?;
    times.resize(roster.entries.len(), EngineTime::default());
    let typed = match args.roster.has_submissions() {
        true => challengers::with_hand_ins_challenging(args.rules.clone()),
        false => args.rules.clone(),
    };
    let are_first = typed.schedule.challengers == Some(Challengers::Roster);
    let first_listed = if are_first {
        0
    } else {
        roster.entries.len() - listed.entries
    };
    let flags = challengers::put_roster_first(&mut roster, &mut times, listed.entries, &typed)?;
    let request = flags.request(game.key().as_str(), Vec::new())?;
    let tournament = host.settle(request, &times, flags.games.book(game.key()), &referees)?;
    challengers::warn_if_roster_was_meant(&roster, listed.entries, &typed, &tournament.rules);
    report.check_expectation(tournament.rules.sprt.is_some())?;
    if args.dry_run {
        return dry_run::print(
            &tournament,
            &roster,
            host.concurrency_for(&roster, &game),
            report.output,
        );
    }
    let inputs = args
        .roster
        .paths()
        .chain(&flags.schedule.levels)
        .chain(&flags.games.openings);
    let bots = host
        .probe(roster, &game, tournament.rules.clock, inputs.cloned().collect())
        .await?;
    report.check_anchor(&bots)?;
    let entries = &bots.roster.entries;
    let launch = StoredLaunch {
        people: listed.into_people(&entries[first_listed..], entries),
        ..StoredLaunch::of(&bots.roster)
    };
    finish::play_new(host, report, tournament, bots, launch, referees).await
}
