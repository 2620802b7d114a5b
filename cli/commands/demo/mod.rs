//! `fairply demo`.

mod summary;
mod watch;

use std::{net::SocketAddr, path::PathBuf};

use anyhow::{Result, bail};
use fairply_arbiter::draw_seed;
use fairply_competition::{Request, Tournament};
use fairply_match::{Catalogue, GameType, two_player_games};
use fairply_runner::{Host, Roster, RunEnd, StoredLaunch};

use crate::{
    bot_args::add_bot,
    hosting,
    notes::note,
    output::{json_line, say, short_id},
    source::{db_flag, runtime},
};

/// Bots that do a fixed amount of work, are quick, and differ enough in strength for a few pairs to show it.
const PLAYERS: [&str; 3] = ["ab6", "mcts:playouts=10", "random"];
/// Chess has too many moves for those to be quick.
const CHESS_PLAYERS: [&str; 3] = ["ab3", "ab2", "random"];
const SOLVERS: [&str; 2] = ["astar", "quick"];

/// See fairply work: house bots play a tournament in every game
///
/// An arbiter starts, and the bots join it as separate processes. Every game is kept in the database.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply demo
  fairply demo --watch")]
pub struct Args {
    /// The database, which is created if need be
    #[arg(long, value_name = "FILE", env = "FAIRPLY_DB", default_value = "fairply.db")]
    db: PathBuf,
    /// Then keep the arbiter up, with house bots on ladders to watch in a browser
    #[arg(long)]
    watch: bool,
    /// Where --watch listens [default: 127.0.0.1:7440, or a free port if that is taken]
    #[arg(long, value_name = "ADDR", requires = "watch")]
    listen: Option<SocketAddr>,
    /// Print JSON, one tournament a line
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    runtime()?.block_on(async {
        let mut host = hosting::start_host(
            &args.db,
            None,
            hosting::cores().min(8),
            Default::default(),
            Default::default(),
        )?;
        let played = play_every_game(&mut host, args.json).await;
        let tournaments = host.stop().await.and(played)?;
        if !args.json {
            say!("{}\n", summary::text(&tournaments))?;
        }
        if args.watch {
            watch::watch(&args.db, args.listen, args.json).await
        } else {
            suggest(&args, &tournaments[0])
        }
    })
}

/// In JSON, each tournament is printed as it ends.
async fn play_every_game(host: &mut Host, json: bool) -> Result<Vec<Tournament>> {
    let mut tournaments = Vec::new();
    for name in two_player_games().chain(["sokoban"]) {
        let (bots, pairs, count): (&[_], _, _) = match name {
            "sokoban" => (&SOLVERS, None, Some(6)),
            "chess" => (&CHESS_PLAYERS, Some(10), None),
            _ => (&PLAYERS, Some(10), None),
        };
        let request = Request {
            pairs,
            count,
            ..Request::default()
        };
        let tournament = play(host, &name.parse()?, bots, request).await?;
        if json {
            json_line(&tournament)?;
        }
        tournaments.push(tournament);
    }
    Ok(tournaments)
}

async fn play(host: &mut Host, game: &GameType, bots: &[&str], request: Request) -> Result<Tournament> {
    let mut roster = Roster::default();
    for bot in bots {
        add_bot(&mut roster, bot, game)?;
    }
    let bots = hosting::probe(roster, game, 1, None).await?;
    let request = Request {
        game: game.to_string(),
        bots: bots.names(),
        clock: Some("2s".into()),
        max_lag: Some("0".into()),
        ..request
    };
    let tournament = request.settle(&Catalogue::default(), draw_seed())?;
    let id = host.create(tournament, &bots, &StoredLaunch::of(&bots.roster)).await?;
    match hosting::play(host, &id, bots, Default::default()).await? {
        RunEnd::Finished => {}
        RunEnd::Interrupted => bail!("interrupted; the finished games are kept"),
        RunEnd::TooFewBots(causes) => bail!("the house bots cannot be started:\n{causes}"),
    }
    host.standings(&id).await
}

fn suggest(args: &Args, example: &Tournament) -> Result<()> {
    let db = db_flag(&args.db);
    let lines = [
        format!("Every game is in {}. Try next:", args.db.display()),
        format!("  fairply standings {}{db}", short_id(&example.id)),
        format!("  fairply demo --watch{db}"),
        format!("  fairply history --game connect4 --limit 5{db}"),
        format!("  fairply run --game connect4 --bot ab6 --bot ab4 --sprt 0,50{db}"),
        "  fairply play connect4 me ab4".to_owned(),
        "  fairply new my-bot --lang python".to_owned(),
    ];
    for line in lines {
        if args.json { note(&line) } else { say!("{line}")? }
    }
    Ok(())
}
