//! The list of bots, and the page of one.

use std::{collections::BTreeMap, sync::Arc};

use askama::Template;
use axum::extract::State;
use fairply_arbiter::{BotStatus, GUEST};
use fairply_competition::wording::{grouped, score};
use fairply_match::GameKey;
use fairply_protocol::Player;
use fairply_store::{Error, Game, Tally};

use super::{
    page::{Page, render},
    player_figures::{Figures, GAMES_COUNTED, GAMES_TIMED},
    state::WebState,
    text,
    versions::{self, OnLadder},
};
use crate::http::params::Params;

const MAX_OPPONENTS: usize = 25;

#[derive(Template)]
#[template(path = "player.html")]
struct PlayerPage {
    bot: Player,
    /// Every version of its name, the one that connected last first.
    versions: Vec<BotStatus>,
    ladders: Vec<OnLadder>,
    figures: Arc<Figures>,
    max_opponents: usize,
}

impl PlayerPage {
    const SECTION: &str = "players";

    /// Whether the version that was asked for has ever been here.
    fn is_known(&self) -> bool {
        let mut versions = self.versions.iter().filter_map(|version| version.name.parse().ok());
        versions.any(|version| self.bot.selects(&version)) || self.bot.as_str() == GUEST
    }

    fn results(&self, tally: &Tally) -> String {
        [tally.wins, tally.draws, tally.losses].map(grouped).join(" / ")
    }

    fn share(&self, tally: &Tally) -> String {
        if tally.games == 0 {
            "–".to_owned()
        } else {
            text::percent(tally.points / tally.games as f64)
        }
    }

    /// Whether a referee gives the scores of `game`, so that they say more than its results do.
    fn has_scores(&self, game: &GameKey) -> bool {
        !game.is_built_in()
    }

    fn mean_score(&self, tally: &Tally) -> String {
        tally.mean_score.map_or("–".to_owned(), score)
    }

    /// The score of a game of one seat.
    fn own_score(&self, game: &Game) -> String {
        game.scores.first().copied().map_or("–".to_owned(), score)
    }

    fn mean_place(&self, tally: &Tally) -> String {
        tally.mean_place.map_or("–".to_owned(), |place| format!("{place:.2}"))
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
    find: String,
}

impl PlayersPage {
    const SECTION: &str = "players";
}

pub(super) async fn page(State(app): State<WebState>, mut params: Params) -> Page {
    let Some(name) = params.take::<String>("name")? else {
        return list(&app, params.take("find")?.unwrap_or_default());
    };
    let bot: Player = name.trim().parse().map_err(|why| Error::Invalid(format!("{why}")))?;
    let versions = versions::known(&app, &bot);
    let figures = app
        .players
        .get(bot.clone(), Figures::load(&app.history, &app.reports, &bot, &versions))
        .await?;
    let max_opponents = if params.take("all")?.unwrap_or(false) {
        usize::MAX
    } else {
        MAX_OPPONENTS
    };
    render(&PlayerPage {
        ladders: versions::on_ladders(&app, &versions).await?,
        bot,
        versions,
        figures,
        max_opponents,
    })
}

fn list(app: &WebState, find: String) -> Page {
    let found = app
        .arbiter
        .bots()
        .into_iter()
        .filter(|bot| text::holds(&bot.name, &find));
    let mut known = Vec::from_iter(found.filter_map(|it| Some((it.name.parse().ok()?, it))));
    known.sort_by(|(_, a): &(Player, BotStatus), (_, b)| (b.online, &b.connected_at).cmp(&(a.online, &a.connected_at)));
    let mut by_name = BTreeMap::new();
    for (player, status) in known {
        by_name
            .entry(player.name().to_ascii_lowercase())
            .or_insert((status, player, 0))
            .2 += 1;
    }
    let mut bots = Vec::from_iter(by_name.into_values());
    bots.sort_by_key(|(status, ..)| !status.online);
    render(&PlayersPage {
        online: bots.iter().filter(|(status, ..)| status.online).count(),
        bots,
        find,
    })
}
