//! `fairply run`, and `fairply tune`, which is a run of one bot against itself.

mod args;
mod challengers;
mod dry_run;
mod finish;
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
    notes::warn,
    rules::Challengers,
};

pub fn run(args: Args) -> Result<()> {
    args.host.runtime()?.block_on(async {
        match &args.resume {
            Some(id) => resume::resume(&args.host, &args.report, id, args.rules.schedule.pairs).await,
            None => start(&args).await,
        }
    })
}

async fn start(args: &Args) -> Result<()> {
    let Args { host, report, .. } = args;
    let levels = &args.rules.schedule.levels;
    let mut roster = host.new_roster(args.roster.paths().chain(levels).chain(args.rules.games.book_file()))?;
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
    let mut request = flags.request(game.key().as_str(), Vec::new())?;
    report.gate.check_tournament(request.sprt.is_some())?;
    let mut turn = None;
    let book = match args.dry_run {
        true => flags.games.book_for_dry_run(&game, &referees, &mut request),
        false => host.book(&flags.games, &game, &referees, &mut turn).await?,
    };
    let tournament = host.settle(request, &times, book, &referees)?;
    challengers::warn_if_roster_was_meant(&roster, listed.entries, &typed, &tournament.rules);
    if args.dry_run {
        return dry_run::print(
            &tournament,
            &roster,
            host.concurrency_for(&roster, &game),
            report.output,
        );
    }
    host.take_turn_if_db_exists(&mut turn).await?;
    let bots = host.probe(roster, &game, tournament.rules.clock).await?;
    report.check_anchor(&bots)?;
    let entries = &bots.roster.entries;
    let launch = StoredLaunch {
        people: listed.into_people(&entries[first_listed..], entries),
        book: flags.games.stored_book()?,
        ..StoredLaunch::of(&bots.roster)
    };
    // Bots that think against the clock seldom repeat their moves, so their games would not show this.
    let is_a_test = tournament.rules.sprt.is_some() && tournament.rules.own_times.is_empty();
    if let Some([one, other]) = launch.builds.twins().filter(|_| is_a_test) {
        warn(&format!(
            "{one} and {other} may be one build: their commands, and the files in those, are the same; check that the \
             change was built"
        ));
    }
    finish::play_new(host, report, tournament, bots, launch, referees, turn).await
}
