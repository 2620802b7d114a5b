//! Who takes a seat.

use std::str::FromStr;

use crate::bot_args::BotArg;

/// `me`, or a BOT.
#[derive(Debug, Clone)]
pub enum Who {
    Person,
    Bot(BotArg),
}

impl FromStr for Who {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().eq_ignore_ascii_case("me") {
            Ok(Self::Person)
        } else {
            text.parse().map(Self::Bot)
        }
    }
}
