//! The list of bots, and the page of one.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use askama::Template;
use axum::extract::State;
use fairply_competition::wording::{counted, grouped, rated_with_interval};
use fairply_protocol::{Player, Reason};

use super::{
    chart::{Chart, Histogram},
    page::{Page, render},
    rating_chart::ratings_over_time,
    report::Report,
    text,
};
use crate::{
    BotStatus, Record, Result, Tally, Viewer,
    api::{Params, Site},
    store::overview::Outing,
};

/// The record and the forfeits are counted over this many of a bot's latest games, and its move times over fewer.
const GAMES_COUNTED: usize = 10_000;
const GAMES_TIMED: usize = 500;
const MOST_OPPONENTS: usize = 25;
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

/// What the history says about a bot.
#[derive(Debug)]
pub(super) struct Figures {
    /// By game.
    games: BTreeMap<String, InGame>,
    by_version: HashMap<String, Tally>,
    /// Whether it may have older games than those counted.
    is_partial: bool,
    /// The reason, how often, and a link to those games.
    forfeits: Vec<(String, String, String)>,
    move_times: Option<MoveTimes>,
}

#[derive(Debug, Default)]
struct InGame {
    /// How it stands on the ladder now.
    place: Option<String>,
    ratings: Option<Chart>,
    overall: Record,
    /// Most games first, each with a link to those games.
    records: Vec<(Record, String)>,
}

#[derive(Debug)]
struct MoveTimes {
    summary: String,
    histogram: Histogram,
}

fn count(record: &mut Record, outing: &Outing) {
    for tally in [&mut record.total, &mut record.seats[outing.seat.index()]] {
        tally.add(outing.outcome.value_for(outing.seat), outing.reason, 1);
    }
}

fn place(bot: &Player, ladder: &Report) -> Option<String> {
    let standings = &ladder.tournament.standings;
    let row = standings.iter().find(|row| row.bot.parse().is_ok_and(|player| bot.selects(&player)))?;
    let rating = rated_with_interval(row.elo?, row.elo_low?, row.elo_high?);
    Some(format!("number {} of {} on the ladder, at {rating}", row.rank, standings.len()))
}

impl Figures {
    async fn of(site: &Site, bot: &Player, versions: &[BotStatus]) -> Result<Self> {
        let form = site.history.form(bot.as_str(), GAMES_COUNTED, GAMES_TIMED).await?;
        let (mut games, mut by_version) = (BTreeMap::<String, InGame>::new(), HashMap::<String, Tally>::new());
        let mut records: BTreeMap<(&str, &str), Record> = BTreeMap::new();
        for outing in &form.outings {
            count(&mut games.entry(outing.game.clone()).or_default().overall, outing);
            count(records.entry((&outing.game, &outing.opponent)).or_default(), outing);
            let version = by_version.entry(outing.bot.clone()).or_default();
            version.add(outing.outcome.value_for(outing.seat), outing.reason, 1);
        }
        for ((game, opponent), record) in records {
            let link = text::link("/games", &[("bot", bot.as_str()), ("opponent", opponent), ("game", game)]);
            let record = Record { opponent: opponent.to_owned(), ..record };
            games.entry(game.to_owned()).or_default().records.push((record, link));
        }
        games.values_mut().for_each(|game| game.records.sort_by_key(|(record, _)| Reverse(record.total.games)));

        let mut ratings = site.history.rating_history(None, Some(bot)).await?;
        ratings.sort_by(|a, b| a.game.cmp(&b.game));
        let versions = Vec::from_iter(versions.iter().map(|version| version.name.as_str()));
        for points in ratings.chunk_by(|a, b| a.game == b.game) {
            games.entry(points[0].game.clone()).or_default().ratings = ratings_over_time(&versions, points);
        }

        for ladder in site.history.ladders().await? {
            if let Some(game) = games.get_mut(&ladder.game) {
                game.place = place(bot, &*Report::of(site, &ladder, false, &Viewer::Public).await?);
            }
        }

        let forfeits = Reason::STORED.into_iter().filter(|reason| reason.is_forfeit()).filter_map(|reason| {
            let lost = |outing: &&Outing| outing.reason == reason && outing.outcome.value_for(outing.seat) < 0;
            let games = form.outings.iter().filter(lost).count() as u64;
            let link = text::link("/games", &[("bot", bot.as_str()), ("result", "loss"), ("reason", reason.as_str())]);
            (games > 0).then(|| (text::reason(reason.as_str()), counted(games, "game"), link))
        });
        let (forfeits, is_partial) = (forfeits.collect(), form.outings.len() >= GAMES_COUNTED);
        Ok(Self { games, by_version, is_partial, forfeits, move_times: MoveTimes::of(form.move_times_us) })
    }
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
        let row = |index| (label(index), times.iter().filter(|&&time| bar(time) == index).count() as u64);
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

#[derive(Template)]
#[template(path = "player.html")]
struct PlayerPage {
    bot: Player,
    /// Every version of its name, the one that connected last first.
    versions: Vec<BotStatus>,
    figures: Arc<Figures>,
    most_opponents: usize,
}

impl PlayerPage {
    const SECTION: &str = "players";

    fn results(&self, tally: &Tally) -> String {
        [tally.wins, tally.draws, tally.losses].map(grouped).join(" / ")
    }

    fn share(&self, tally: &Tally) -> String {
        if tally.games == 0 { "–".to_owned() } else { text::percent(tally.points / tally.games as f64) }
    }

    fn games_counted(&self) -> String {
        grouped(GAMES_COUNTED as u64)
    }

    fn games(&self, tally: &Tally) -> String {
        grouped(tally.games)
    }
}

#[derive(Template)]
#[template(path = "players.html")]
struct PlayersPage {
    /// For each name, the version that is online or connected last, and how many versions there are.
    bots: Vec<(BotStatus, Player, usize)>,
    online: usize,
}

impl PlayersPage {
    const SECTION: &str = "players";
}

pub(super) async fn page(State(site): State<Site>, mut params: Params) -> Page {
    let mut known = Vec::from_iter(site.arbiter.bots().into_iter().filter_map(|it| Some((it.name.parse().ok()?, it))));
    known.sort_by(|(_, a): &(Player, BotStatus), (_, b)| (b.online, &b.connected_at).cmp(&(a.online, &a.connected_at)));
    let Some(bot) = params.take::<Player>("name")? else { return list(known) };
    known.retain(|(player, _)| player.same_name(&bot));
    let versions = Vec::from_iter(known.into_iter().map(|(_, status)| status));
    let figures = site.web.forms.get(bot.clone(), Figures::of(&site, &bot, &versions)).await?;
    let most_opponents = if params.take("all")?.unwrap_or(false) { usize::MAX } else { MOST_OPPONENTS };
    render(&PlayerPage { bot, versions, figures, most_opponents })
}

/// `known` has the latest version of each name first.
fn list(known: Vec<(Player, BotStatus)>) -> Page {
    let mut by_name = BTreeMap::new();
    for (player, status) in known {
        by_name.entry(player.name().to_ascii_lowercase()).or_insert((status, player, 0)).2 += 1;
    }
    let mut bots = Vec::from_iter(by_name.into_values());
    bots.sort_by_key(|(status, ..)| !status.online);
    render(&PlayersPage { online: bots.iter().filter(|(status, ..)| status.online).count(), bots })
}
