//! Telling the operator how to start something, when bots are connected and nothing could give them a game.

use std::time::Duration;

use fairply_competition::Presence;
use fairply_match::Moment;

use crate::{lobby::Lobby, running::ReservedSlots, tournaments::Tournaments};

/// How long bots sit idle before the hint is given.
const DELAY: Duration = Duration::from_millis(1500);

#[derive(Debug, Default)]
pub(crate) struct IdleHint {
    idle_since: Option<Duration>,
    /// How many bots were idle when it was last given. It is given again once there are enough for a match.
    given_for: usize,
}

impl IdleHint {
    /// Bots are connected, and no game is in play.
    pub fn on_idle(&mut self, now: Moment, lobby: &Lobby, tournaments: &mut Tournaments) {
        if now.running < *self.idle_since.get_or_insert(now.running) + DELAY {
            return;
        }
        self.idle_since = None;
        let names: Vec<_> = lobby
            .online()
            .take(2)
            .map(|(_, known)| known.row.player.to_string())
            .collect();
        let are_expected = tournaments.active().any(|running| {
            let presence = running.presences(lobby, &ReservedSlots::default());
            presence
                .iter()
                .filter(|&&presence| presence != Presence::Absent)
                .count()
                > usize::from(running.is_ladder())
        });
        if are_expected || names.len() <= self.given_for {
            return;
        }
        self.given_for = names.len();
        if let Some(ladder) = tournaments
            .active()
            .find(|running| running.is_ladder() && running.settings.game.referee().is_some())
        {
            let game = &ladder.settings.game;
            let seats = game.seats();
            return tracing::info!(
                "bots are connected and have nothing to play: the {game} ladder needs {seats} that play its game"
            );
        }
        match &names[..] {
            [first, second] => tracing::info!(
                "bots are connected and have nothing to play: start a match with `fairply tournament new --game \
                 connect4 --bot {first:?} --bot {second:?}`, or restart with `fairply serve --ladder connect4`"
            ),
            _ => tracing::info!(
                "one bot is connected and has nothing to play: connect another with `fairply bot random` and start \
                 a match with `fairply tournament new`, or restart with `fairply serve --ladder connect4 --house ab3`"
            ),
        }
    }
}
