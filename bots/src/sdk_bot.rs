//! A [`Strategy`] as a bot of the SDK.

use std::sync::Arc;

use fairply_sdk::{
    Bot, Client, Game, Turn,
    games::{GameVisitor, Seat, visit_every_game},
};

use crate::strategy::{Player, Strategy};

/// Gives the strategy for the game of a first turn, if the turn's options change it.
pub type Adjust = Arc<dyn Fn(&Turn) -> Option<Strategy> + Send + Sync>;

/// Registers `strategy` for every game that it plays.
pub fn install(strategy: Strategy, adjust: Adjust, client: Client) -> Client {
    let mut installer = Installer {
        strategy,
        adjust,
        client: Some(client),
    };
    visit_every_game(&mut installer);
    installer.client.expect("each visit puts the client back")
}

struct Installer {
    strategy: Strategy,
    adjust: Adjust,
    client: Option<Client>,
}

impl GameVisitor for Installer {
    fn visit<G: Game>(&mut self) {
        let strategy = self.strategy;
        if strategy.only_game().is_none_or(|game| game == G::NAME) {
            let adjust = self.adjust.clone();
            let factory = move |first: &Turn| {
                let strategy = adjust(first).unwrap_or(strategy);
                strategy.player::<G>(Seat::BOTH[first.seat() % 2], first.seed())
            };
            self.client = self.client.take().map(|client| client.bot_factory(factory));
        }
    }
}

impl<G: Game> Bot<G> for Player<G> {
    fn choose(&mut self, position: &G, turn: &mut Turn) -> G::Move {
        let thinking = self.thinking_time(position, turn.clock(), turn.time());
        let turn_started = turn.deadline() - turn.time();
        let decision = self.play(position, Some(turn_started + thinking));
        for (key, value) in decision.info() {
            turn.info(key, value);
        }
        decision.mv
    }
}
