//! What being launched adds to a move: one bot plays itself, on a socket of its own and through the launcher.
//!
//! Run it with `cargo bench -p fairply-runner`. The program is its own bot, when it is given `bot NAME`.

use std::{error::Error, sync::Arc, time::Duration};

use fairply_competition::{Request, Status};
use fairply_runner::{Bridge, CommandLine, Endpoint, Job, Launch, Process, Supervisor};
use fairply_sdk::{Client, Game, Rng, Turn, games::Connect4};
use fairply_server::{Config, Server};
use fairply_store::{Filter, PAGE_LIMIT, Viewer};

const PLAYERS: [&str; 2] = ["socket", "launched"];
const MAX_ADDED_MS: f64 = 0.2;

fn main() -> Result<(), Box<dyn Error>> {
    if let [_, role, name] = &Vec::from_iter(std::env::args())[..]
        && role == "bot"
    {
        let random = |position: &Connect4, turn: &mut Turn| {
            let moves = position.legal_moves();
            moves[Rng::new(turn.seed() + u64::from(turn.ply())).below(moves.len())]
        };
        return Ok(Client::new(name).bot(random).run()?);
    }
    let folder = tempfile::tempdir()?;
    let mut config = Config::new(folder.path().join("bench.db"));
    config.arbiter.max_games = 1;
    let server = Server::start(config)?;
    let medians = tokio::runtime::Runtime::new()?.block_on(async {
        play(&server).await?;
        Ok::<_, Box<dyn Error>>([
            median_move(&server, PLAYERS[0]).await?,
            median_move(&server, PLAYERS[1]).await?,
        ])
    })?;
    let added = medians[1] - medians[0];
    println!("being launched adds {added:.3} ms to the median move");
    if added < MAX_ADDED_MS {
        Ok(())
    } else {
        Err(format!("that is not under {MAX_ADDED_MS} ms").into())
    }
}

async fn play(server: &Server) -> Result<(), Box<dyn Error>> {
    let program = std::env::current_exe()?.to_string_lossy().into_owned();
    let launch = |name: &str| {
        Launch::new(CommandLine {
            program: program.clone(),
            args: vec!["bot".into(), name.into()],
        })
    };
    let env = vec![("FAIRPLY_SERVER".to_owned(), server.address().to_string())];
    let _on_its_socket = Process::spawn(&Launch {
        env,
        ..launch(PLAYERS[0])
    })?;
    let bridge = Bridge {
        launch: launch(PLAYERS[1]),
        endpoint: Endpoint::Local(server.arbiter()),
        cores: None,
        player: PLAYERS[1].parse()?,
        token: None,
        games: None,
        pace: Duration::ZERO,
        may_leave: false,
        listener: Arc::new(drop),
    };
    let mut supervisor = Supervisor::new(0);
    supervisor.add(Job::Bridged(Box::new(bridge)), None);
    supervisor.scale_to(|_| 1);
    let request = Request {
        game: Connect4::NAME.into(),
        bots: PLAYERS.map(String::from).into(),
        pairs: Some(PAGE_LIMIT as u64 / 2),
        clock: Some("10s".into()),
        max_lag: Some("0".into()),
        ..Request::default()
    };
    let arbiter = server.arbiter();
    let id = arbiter.create(request).await?;
    while arbiter.progress(&id).await?.status == Status::Running {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    Ok(())
}

/// Prints the times that the arbiter charged `player`, and gives their median in milliseconds.
async fn median_move(server: &Server, player: &str) -> Result<f64, Box<dyn Error>> {
    let mut times = Vec::new();
    for game in server
        .history()
        .games(&Filter::default(), None, PAGE_LIMIT, &Viewer::FileOwner)
        .await?
        .games
    {
        times.extend(
            game.times_ms
                .iter()
                .skip(usize::from(game.bots[1] == player))
                .step_by(2)
                .flatten(),
        );
    }
    times.sort_by(f64::total_cmp);
    let [median, p99] = [50, 99].map(|percent| times[times.len() * percent / 100]);
    println!(
        "{player:>8}: median {median:.3} ms, p99 {p99:.3} ms, {} moves",
        times.len()
    );
    Ok(median)
}
