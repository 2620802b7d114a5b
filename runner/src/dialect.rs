//! What stands between a program's lines and the messages of the protocol.

use fairply_protocol::{BotOptions, FromArbiter};

use crate::{
    engine::{EngineSettings, Protocol},
    pipes::type_of,
    uci::UciDialect,
};

/// How one process is spoken to.
#[derive(Debug)]
pub(crate) enum Dialect {
    /// Its lines are the messages. These options are added to each `game_start`.
    Fairply(BotOptions),
    Uci(Box<UciDialect>),
}

impl Dialect {
    pub fn new(settings: &EngineSettings) -> Self {
        match settings.protocol {
            Protocol::Fairply => Self::Fairply(settings.typed_options()),
            Protocol::Uci => Self::Uci(Box::new(UciDialect::new(settings.clone()))),
        }
    }
}

/// `message`, with `options` in it if it is a `game_start`. Those that it has already stand.
pub(crate) fn with_options(message: String, options: &BotOptions) -> String {
    if options.is_empty() || type_of(&message).is_none_or(|kind| kind != "game_start") {
        return message;
    }
    let Ok(Some(FromArbiter::GameStart(mut start))) = FromArbiter::parse(&message) else {
        return message;
    };
    start.options = options.clone().into_iter().chain(start.options).collect();
    FromArbiter::GameStart(start).to_json()
}
