//! Who takes a seat.

use std::str::FromStr;

use fairply_protocol::Clock;

use crate::bot_args::BotArg;

/// `me`, or a BOT.
#[derive(Debug, Clone)]
pub enum Who {
    Person,
    /// With its own clock, if it has one.
    Bot(Box<BotArg>, Option<Clock>),
}

impl FromStr for Who {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().eq_ignore_ascii_case("me") {
            Ok(Self::Person)
        } else {
            text.parse().map(|bot| Self::Bot(Box::new(bot), None))
        }
    }
}
