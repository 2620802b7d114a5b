//! A person's game against a bot. It is a tournament of one game, in which the person has a connection like any bot's.

use std::time::Instant;

use fairply_competition::{BotTimeRequest, NewTournament, Presence, Request};
use fairply_match::{Catalogue, GameType};
use fairply_protocol::{Clock, Hello, Player};
use fairply_store::{Error, Result};
use jiff::Timestamp;
use uuid::Uuid;

use crate::{
    connection::{Connection, ConnectionId, Link},
    core::Core,
    handle::{Arbiter, draw_seed, interrupted},
    memory_session::MemorySession,
    status::GUEST,
};

/// The longest clock that there is, which stands for none.
pub const NO_CLOCK: Clock = Clock::PerMove { move_ms: 86_400_000 };

const USUAL_BOT_CLOCK: Clock = Clock::PerMove { move_ms: 1000 };

/// The game that a guest asks for.
#[derive(Debug, Clone)]
pub struct Invitation {
    /// It has two seats, or is Sokoban.
    pub game: GameType,
    /// Sokoban has none.
    pub opponent: Option<Player>,
    /// Whether the guest has seat 0.
    pub moves_first: bool,
    /// The guest's. Sokoban has none.
    pub clock: Clock,
    /// In Sokoban, the seed of the level.
    pub level: Option<u64>,
}

impl Invitation {
    fn request(&self, bot_clock: Clock) -> Request {
        let request = Request {
            game: self.game.to_string(),
            name: Some(format!("{} with a guest", self.game.name())),
            bots: vec![GUEST.to_owned()],
            ..Request::default()
        };
        let Some(opponent) = &self.opponent else {
            return Request {
                clock: Some(NO_CLOCK.to_string()),
                seed: self.level,
                count: Some(1),
                ..request
            };
        };
        let mut bots = vec![GUEST.to_owned(), opponent.to_string()];
        bots.rotate_left(usize::from(!self.moves_first));
        let own_time = BotTimeRequest {
            clock: Some(self.clock.to_string()),
            margin: None,
        };
        Request {
            bots,
            pairs: Some(1),
            opening_plies: Some(0),
            clock: Some(bot_clock.to_string()),
            bot_times: Some([(GUEST.to_owned(), own_time)].into()),
            ..request
        }
    }
}

impl Arbiter {
    /// The games that it can play.
    pub fn games(&self) -> &Catalogue {
        &self.settings().games
    }

    /// Whether people may play in its web view.
    pub fn takes_guests(&self) -> bool {
        self.settings().max_guests > 0
    }

    /// Starts the game of `invitation`, and gives the guest's connection. Dropping that cancels the game.
    pub async fn seat_guest(&self, invitation: &Invitation) -> Result<MemorySession> {
        let bot_clock = self.core().check_invitation(invitation)?;
        let request = invitation.request(bot_clock);
        let games = self.games().clone();
        let background = &self.shared.background;
        let settled = background.spawn_blocking(move || request.settle(&games, draw_seed()));
        let settled = settled.await.map_err(interrupted)?;
        let mut new = settled.map_err(|error| Error::Invalid(error.to_string()))?;
        new.rules.is_friendly = true;
        new.entrants.iter_mut().for_each(|entrant| entrant.pinned = true);
        let session = MemorySession::open_with(self, |core, link| {
            core.check_invitation(invitation)?;
            Ok::<_, Error>((!core.lobby.is_stopping).then(|| core.seat_guest(new, link)))
        });
        session?.ok_or_else(|| interrupted("it is stopping"))
    }
}

impl Core {
    /// Refuses a game that cannot be played now, and otherwise gives the opponent's clock.
    fn check_invitation(&self, Invitation { game, opponent, .. }: &Invitation) -> Result<Clock> {
        self.journal.check()?;
        let max = self.settings.max_guests;
        let friendlies = self.tournaments.iter().filter(|it| it.is_friendly() && it.is_on());
        let can_play = |bot: &Player| self.lobby.find(bot).is_some_and(|it| self.lobby.is_willing(it, game));
        let refusal = match opponent {
            _ if max == 0 => "this arbiter takes no guests; its operator allows them with --guests".to_owned(),
            _ if friendlies.count() >= max => format!("all {max} places for guests are taken; try again in a while"),
            None if game.key().as_str() != "sokoban" => {
                format!("{game} needs an opponent; choose a bot, or plain sokoban")
            }
            Some(_) if game.seats() != 2 => format!("{game} does not have two seats; choose another game"),
            Some(bot) if !can_play(bot) => format!("{bot} is not there to play {game}; choose another bot"),
            _ => {
                let mut ladders = self.tournaments.iter().filter(|it| it.is_ladder());
                let ladder = ladders.find(|ladder| ladder.settings.game.key() == game.key());
                let of_ladder = ladder.map(|ladder| ladder.settings.rules.clock);
                return Ok(self
                    .settings
                    .clock_against_guests
                    .or(of_ladder)
                    .unwrap_or(USUAL_BOT_CLOCK));
            }
        };
        Err(Error::Conflict(refusal))
    }

    /// Connects a guest, and begins the one set of `new` with that connection.
    fn seat_guest(&mut self, new: NewTournament, link: Link) -> ConnectionId {
        let instant = Instant::now();
        let name = Player::new(GUEST, None).expect("it is a valid name");
        let guest = self.lobby.arrive(name, Timestamp::now(), false);
        let row = self.lobby.player(guest).row.clone();
        self.journal.batch().players.insert(row.id, row);
        let hello = Hello {
            games: Some(vec![new.game.name().to_owned()]),
            ..Hello::default()
        };

        let presence = vec![Presence::Free; new.entrants.len()];
        let id = self.tournaments.create(new.into(), None, &mut self.journal);
        let running = self.tournaments.find(&id).expect("it has just been made");
        let mut connection = Connection::new(self.clock.read(instant), guest, hello, None, link);
        connection.friendly = Some(running.seq);
        // Like a bot that is leaving, it is offered no set but the one that it has.
        connection.leaving = true;
        connection.sets = 1;
        let connection = self.lobby.insert(connection);

        let plan = running.competition.next_set(instant, &presence);
        let set = plan.and_then(|plan| running.begin_set(plan, Uuid::now_v7(), 0, &self.lobby, &mut self.journal));
        let mut set = set.expect("its entrants are there");
        for side in set.sides.iter_mut().filter(|side| side.player == guest) {
            side.last_connection = Some(connection);
        }
        self.tournaments.waiting_sets.push(set);
        self.dispatch.request();
        connection
    }
}
