//! What only a game of two seats can be asked for: a clock for each bot, and adjudication.

use std::collections::BTreeMap;

use fairply_match::Adjudication;
use fairply_protocol::{Player, excerpt, parse_duration};

use super::{BotTimeRequest, Request, within};
use crate::{
    entrant::Entrant,
    error::{RulesError, refuse},
    rules::{OwnTime, Rules},
};

/// No game is longer.
const MAX_MOVES: u32 = 1_000_000;

impl Request {
    /// Gives each entrant its time. If all have the same, it becomes the tournament's.
    pub(super) fn settle_own_times(&self, rules: &mut Rules, entrants: &[Entrant]) -> Result<(), RulesError> {
        let common = OwnTime {
            clock: rules.clock,
            margin: rules.margin,
        };
        let mut times = vec![common; entrants.len()];
        for (bot, asked) in self.bot_times.iter().flat_map(BTreeMap::iter) {
            let player: Option<Player> = bot.parse().ok();
            let Some(rank) = entrants.iter().position(|it| Some(&it.player) == player.as_ref()) else {
                refuse!(
                    "`bot_times` names `{}`, which is not in `bots`; name it as there",
                    excerpt(bot)
                );
            };
            times[rank] = asked.settle(common)?;
        }
        if times.iter().all(|time| time.clock == times[0].clock) {
            rules.clock = times[0].clock;
        } else if rules.seats != 2 {
            refuse!("the bots' clocks differ, which only a game of two seats allows; give all the same");
        } else if times.iter().all(|time| time.clock != rules.clock) {
            rules.clock = times[0].clock;
        }
        if times.iter().all(|time| *time == times[0]) {
            rules.margin = times[0].margin;
        } else {
            rules.own_times = times;
        }
        Ok(())
    }

    pub(super) fn settle_adjudication(&self, rules: &mut Rules) -> Result<(), RulesError> {
        rules.adjudication = Adjudication {
            resign: self.resign,
            draw: self.draw,
            max_moves: self.max_moves,
        };
        if rules.seats != 2 && !rules.adjudication.is_off() {
            refuse!(
                "`resign`, `draw` and `max_moves` are for games of two seats, and {} has {}; drop them",
                rules.game,
                rules.seats
            );
        }
        let resign = self.resign.map(|rule| (rule.movecount, rule.score));
        for (movecount, score) in resign
            .into_iter()
            .chain(self.draw.map(|rule| (rule.movecount, rule.score)))
        {
            within("movecount", movecount, 1..=MAX_MOVES)?;
            within("score", score, 0.0..=1e9)?;
        }
        self.max_moves
            .map(|moves| within("max_moves", moves, 1..=MAX_MOVES))
            .transpose()?;
        Ok(())
    }
}

impl BotTimeRequest {
    fn settle(&self, common: OwnTime) -> Result<OwnTime, RulesError> {
        let clock = self
            .clock
            .as_deref()
            .map(str::parse)
            .transpose()
            .map_err(super::as_is)?;
        let margin = self.margin.as_deref().map(parse_duration).transpose();
        Ok(OwnTime {
            clock: clock.unwrap_or(common.clock),
            margin: margin.map_err(super::as_is)?.unwrap_or(common.margin),
        })
    }
}
