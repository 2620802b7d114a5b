//! What the history says about a bot, for its page.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
};

use fairply_arbiter::BotStatus;
use fairply_competition::wording::counted;
use fairply_match::GameKey;
use fairply_protocol::{Player, Reason};
use fairply_store::{Against, Filter, Game, History, Record, Result, SeatRecord, Tally, Viewer};

use super::{
    chart::{Chart, Histogram},
    rating_chart::ratings_over_time,
    report::{Report, Reports},
    text,
};

/// The record and the forfeits are counted over this many of a bot's latest games, and its move times over fewer.
pub(super) const GAMES_COUNTED: usize = 10_000;
pub(super) const GAMES_TIMED: usize = 500;
/// Where the bars of the move times part, in microseconds.
const TIME_STEPS: [(u64, &str); 9] = [
    (1_000, "1 ms"),
    (3_000, "3 ms"),
    (10_000, "10 ms"),
    (30_000, "30 ms"),
    (100_000, "100 ms"),
    (300_000, "300 ms"),
    (1_000_000, "1 s"),
    (3_000_000, "3 s"),
    (10_000_000, "10 s"),
];
/// How many of a solver's latest attempts are listed.
const ATTEMPTS_LISTED: usize = 20;

#[derive(Debug)]
pub(super) struct Figures {
    pub games: BTreeMap<GameKey, GameFigures>,
    pub by_version: HashMap<String, Tally>,
    /// Whether it may have older games than those counted.
    pub is_partial: bool,
    pub forfeits: Vec<Forfeits>,
    pub move_times: Option<MoveTimes>,
}

/// How a bot does in one game.
#[derive(Debug, Default)]
pub(super) struct GameFigures {
    /// How it stands on the ladder now.
    pub place: Option<String>,
    pub ratings: Option<Chart>,
    pub overall: Record,
    /// By opponent, most games first, each with a link to those games.
    pub records: Vec<(Record, String)>,
    /// In a game of one seat, its latest attempts.
    pub attempts: Vec<Game>,
}

/// The games that a bot has forfeited for one reason.
#[derive(Debug)]
pub(super) struct Forfeits {
    pub reason: String,
    pub games: String,
    pub link: String,
}

#[derive(Debug)]
pub(super) struct MoveTimes {
    pub summary: String,
    pub histogram: Histogram,
}

impl Figures {
    pub async fn load(history: &History, reports: &Reports, bot: &Player, versions: &[BotStatus]) -> Result<Self> {
        let own_games = Filter {
            bot: Some(bot.to_string()),
            ..Filter::default()
        }
        .with_any_seats_by_default();
        let seats = history
            .seat_records(&own_games, Some(GAMES_COUNTED), Against::All)
            .await?;
        let meetings = history
            .seat_records(&own_games, Some(GAMES_COUNTED), Against::EachOpponent)
            .await?;
        let mut games = by_game(bot, &seats, &meetings);

        for (key, figures) in games.iter_mut().filter(|(_, figures)| figures.overall.seats.len() == 1) {
            let filter = Filter {
                game: Some(key.to_string()),
                ..own_games.clone()
            };
            figures.attempts = history
                .games(&filter, None, ATTEMPTS_LISTED, &Viewer::Public)
                .await?
                .games;
        }

        let mut ratings = history.rating_history(None, Some(bot)).await?;
        ratings.sort_by(|a, b| a.game.cmp(&b.game));
        let versions: Vec<_> = versions.iter().map(|version| version.name.as_str()).collect();
        for points in ratings.chunk_by(|a, b| a.game == b.game) {
            games.entry(GameKey::new(&points[0].game)).or_default().ratings = ratings_over_time(&versions, points);
        }

        for ladder in history.ladders().await? {
            if let Some(game) = games.get_mut(&ladder.game) {
                game.place = place(bot, &*reports.get(&ladder, false, &Viewer::Public).await?);
            }
        }

        let mut by_version = HashMap::<String, Tally>::new();
        for seat in &seats {
            by_version.entry(seat.bot.clone()).or_default().add(seat);
        }
        Ok(Self {
            games,
            by_version,
            is_partial: seats.iter().map(|seat| seat.games).sum::<u64>() >= GAMES_COUNTED as u64,
            forfeits: forfeits(bot, &seats),
            move_times: MoveTimes::of(history.turn_times(bot, GAMES_TIMED).await?),
        })
    }
}

/// The records of `bot` in each game, from its `seats` and its `meetings` with each opponent.
fn by_game(bot: &Player, seats: &[SeatRecord], meetings: &[SeatRecord]) -> BTreeMap<GameKey, GameFigures> {
    let mut games = BTreeMap::<GameKey, GameFigures>::new();
    let mut records = BTreeMap::<(&GameKey, &str), Record>::new();
    for seat in seats {
        games.entry(seat.game.clone()).or_default().overall.add(seat);
    }
    for seat in meetings.iter().filter(|seat| !seat.opponent.is_empty()) {
        records.entry((&seat.game, &seat.opponent)).or_default().add(seat);
    }
    for ((game, opponent), record) in records {
        let link = text::link(
            "/games",
            &[("bot", bot.as_str()), ("opponent", opponent), ("game", game.as_str())],
        );
        games.entry(game.clone()).or_default().records.push((
            Record {
                opponent: opponent.to_owned(),
                ..record
            },
            link,
        ));
    }
    for game in games.values_mut() {
        game.records.sort_by_key(|(record, _)| Reverse(record.total.games));
    }
    games
}

fn forfeits(bot: &Player, seats: &[SeatRecord]) -> Vec<Forfeits> {
    let mut forfeits = Vec::new();
    for reason in Reason::STORED.into_iter().filter(|reason| reason.is_forfeit()) {
        let games = seats
            .iter()
            .filter(|seat| seat.fault == Some(reason))
            .map(|seat| seat.games)
            .sum();
        if games > 0 {
            let link = text::link(
                "/games",
                &[("bot", bot.as_str()), ("result", "loss"), ("reason", reason.as_str())],
            );
            forfeits.push(Forfeits {
                reason: text::reason(reason.as_str()),
                games: counted(games, "game"),
                link,
            });
        }
    }
    forfeits
}

fn place(bot: &Player, ladder: &Report) -> Option<String> {
    let standings = &ladder.tournament.standings;
    let row = standings
        .iter()
        .find(|row| row.bot.parse().is_ok_and(|player| bot.selects(&player)))?;
    if let Some(cause) = &row.cause {
        return Some(format!("withdrawn from the ladder: {cause}"));
    }
    let rating = ladder.tournament.scoring().with_interval(row.interval()?);
    Some(format!(
        "number {} of {} on the ladder, at {rating}",
        row.rank,
        standings.len()
    ))
}

impl MoveTimes {
    fn of(mut times: Vec<u64>) -> Option<Self> {
        times.sort_unstable();
        let (&shortest, &longest) = times.first().zip(times.last())?;
        let at = |percent: usize| text::millis(times[(times.len() * percent).div_ceil(100) - 1] as f64 / 1000.0);
        let bar = |time: u64| TIME_STEPS.partition_point(|&(step, _)| step <= time);
        let label = |bar: usize| match (bar.checked_sub(1).map(|below| TIME_STEPS[below].1), TIME_STEPS.get(bar)) {
            (Some(from), Some((_, to))) => format!("{from} to {to}"),
            (Some(from), None) => format!("{from} or more"),
            (None, _) => format!("under {}", TIME_STEPS[0].1),
        };
        let row = |index| {
            (
                label(index),
                times.iter().filter(|&&time| bar(time) == index).count() as u64,
            )
        };
        let moves = counted(times.len() as u64, "move");
        Some(Self {
            summary: format!(
                "Of {moves}, half took at most {}, 99% at most {}, and the longest {}.",
                at(50),
                at(99),
                at(100)
            ),
            histogram: Histogram::new((bar(shortest)..=bar(longest)).map(row).collect()),
        })
    }
}
