//! What several of the tests need.

use fairply_bots::{HouseBot, Strategy};
use fairply_games::Spec;

pub fn strategy(bot: &str, spec: &Spec) -> Strategy {
    bot.parse::<HouseBot>().unwrap().strategy(spec).unwrap()
}
