//! Who enters a tournament on a running arbiter.

use std::{collections::HashSet, path::PathBuf};

use anyhow::Result;
use fairply_arbiter::BotStatus;
use fairply_competition::wording::listed;
use fairply_match::GameKey;
use fairply_protocol::Player;
use serde::Deserialize;

use crate::{class_list, failure::usage, notes::note, sheet::HeaderChoice, source::Remote};

const MAX_NAMED: usize = 10;

#[derive(Debug, clap::Args)]
pub struct EntrantArgs {
    /// An entrant, by the name that it connects under (repeatable)
    #[arg(long = "bot", value_name = "NAME", required_unless_present_any = ["roster", "ready"], num_args = 1..)]
    bots: Vec<String>,
    /// More entrants: the names in a class list
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// The header of the list's column of names [default: bot, name, team, username, login, user or student]
    #[arg(long, value_name = "HEADER", requires = "roster")]
    column: Option<String>,
    /// The list has no header: every line is a name
    #[arg(long, requires = "roster", conflicts_with = "column")]
    no_header: bool,
    /// More entrants: every name that is online or has a ready submission; with --roster, only those on it
    #[arg(long)]
    ready: bool,
}

impl EntrantArgs {
    /// Those of --bot, and then the others that no --bot has named.
    pub fn names(self, remote: &Remote, game: &GameKey) -> Result<Vec<String>> {
        let choice = HeaderChoice::from_flags(self.column.as_deref(), self.no_header);
        let people = self
            .roster
            .map(|path| class_list::read("roster", &path, choice))
            .transpose()?;
        let on_the_list = people.map(|people| Vec::from_iter(people.into_iter().map(|person| person.bot)));
        let ready = self.ready.then(|| ready_names(remote, game)).transpose()?;
        let more = match (on_the_list, ready) {
            (Some(on_the_list), Some(ready)) => {
                let ready = HashSet::<_>::from_iter(ready);
                let (entered, absent): (Vec<_>, Vec<_>) =
                    on_the_list.into_iter().partition(|name| ready.contains(name));
                if !absent.is_empty() {
                    let absent = Vec::from_iter(absent.iter().map(Player::as_str));
                    note(&format!("not ready, and so left out: {}", listed(&absent, MAX_NAMED)));
                }
                entered
            }
            (on_the_list, ready) => on_the_list.or(ready).unwrap_or_default(),
        };
        if self.ready && more.is_empty() {
            return Err(usage(format!(
                "nobody is ready to play {}; wait for bots to connect or be handed in",
                game.name()
            )));
        }
        let given: Vec<Player> = self.bots.iter().filter_map(|bot| bot.parse().ok()).collect();
        let others = more.iter().filter(|name| !given.iter().any(|bot| bot.same_name(name)));
        Ok(self.bots.into_iter().chain(others.map(Player::to_string)).collect())
    }
}

/// The bare name of each bot that could play `game` now, in order.
fn ready_names(remote: &Remote, game: &GameKey) -> Result<Vec<Player>> {
    #[derive(Deserialize)]
    struct Answer {
        bots: Vec<BotStatus>,
    }
    let bots = remote.get::<Answer>("/bots", Vec::new())?.bots;
    let ready = bots.iter().filter(|bot| bot.can_play(game));
    let mut seen = HashSet::new();
    let bare = ready.filter_map(|bot| Player::new(bot.name.split('@').next()?, None).ok());
    Ok(bare.filter(|name| seen.insert(name.clone())).collect())
}
