//! Many games in which one bot has every seat, played on every core.

use std::{
    collections::HashSet,
    num::NonZero,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use anyhow::{Result, anyhow};
use fairply_games::Rng;
use fairply_match::{GameResult, GameType, SeatId, SeatSetup, Setup, stable_hash};
use fairply_protocol::Clock;

use super::{bot::LocalBot, opening::draw_opening, timed_match::LocalMatch};
use crate::{
    launch::{Launch, games_within_file_limit},
    observer::{HeldNotes, Observer},
};

/// Games between copies of one bot. Each seat has a process of its own, so no seat knows what another was told.
#[derive(Debug)]
pub struct SelfPlay {
    /// The game, which must not be Sokoban.
    pub game: GameType,
    /// The bot.
    pub launch: Launch,
    /// Its time.
    pub clock: Clock,
    /// How many games to play.
    pub games: usize,
    /// The length of each game's random opening.
    pub opening_plies: u32,
    /// Decides the deals, the openings and the seats' seeds.
    pub seed: u64,
}

/// What the games of a [`SelfPlay`] came to.
#[derive(Debug)]
pub struct SelfPlayGames {
    /// In an order that does not depend on the machine.
    pub results: Vec<GameResult>,
    /// The mean length of a game.
    pub mean_plies: f64,
    /// How many of the games differ in their moves.
    pub distinct_games: usize,
}

struct Played {
    number: usize,
    result: GameResult,
    plies: u32,
    moves_hash: u64,
}

/// The processes of one thread, which are kept from game to game.
struct Table {
    /// By seat. One that has forfeited is launched again.
    bots: Vec<Option<LocalBot>>,
    last_game: Option<LocalMatch>,
}

impl SelfPlay {
    /// Plays all the games. It fails if the referee does, or the bot cannot be launched.
    pub fn play(&self, observer: &dyn Observer) -> Result<SelfPlayGames> {
        let mut rng = Rng::new(self.seed);
        let seeds: Vec<_> = (0..self.games).map(|_| rng.next_u64()).collect();
        let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let work = || -> Result<Vec<Played>> {
            let mut table = Table {
                bots: SeatId::all(self.game.seats()).map(|_| None).collect(),
                last_game: None,
            };
            let mut played = Vec::new();
            loop {
                let number = next.fetch_add(1, Ordering::Relaxed);
                let Some(&seed) = seeds.get(number) else {
                    return Ok(played);
                };
                let game = self.play_game(&mut table, number, seed);
                played.push(game.inspect_err(|_| next.store(self.games, Ordering::Relaxed))?);
                observer.progress(done.fetch_add(1, Ordering::Relaxed) as u64 + 1, Some(self.games as u64));
            }
        };
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let tables = games_within_file_limit(cores.min(self.games), self.game.seats() + 1, observer);
        let mut played = thread::scope(|scope| {
            // This thread works too, so a system that refuses more threads only makes the games slower.
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
            let others: Vec<_> = (1..tables).filter_map(spawn).collect();
            let mut played = work()?;
            for other in others {
                played.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
            }
            anyhow::Ok(played)
        })?;
        played.sort_unstable_by_key(|game| game.number);
        Ok(SelfPlayGames {
            mean_plies: played.iter().map(|game| f64::from(game.plies)).sum::<f64>() / self.games as f64,
            distinct_games: played.iter().map(|game| game.moves_hash).collect::<HashSet<_>>().len(),
            results: played.into_iter().map(|game| game.result).collect(),
        })
    }

    fn play_game(&self, table: &mut Table, number: usize, seed: u64) -> Result<Played> {
        let bots = table.bots.drain(..).map(|bot| bot.map_or_else(|| self.start_bot(), Ok));
        let mut bots = bots.collect::<Result<Vec<_>>>()?;
        let mut game = self.new_game(table.last_game.take(), &bots, number, &mut Rng::new(seed))?;
        for (seat, bot) in game.state().seats().zip(&mut bots) {
            bot.join(&mut game, seat);
        }
        while let Some(seat) = game.next_seat()? {
            // The log of a bot that crashes in every game would fill the screen.
            bots[seat.index()].take_turn(&mut game, seat, &HeldNotes::default());
        }
        let state = game.state();
        for (seat, mut bot) in state.seats().zip(bots) {
            bot.tell_result(&game, seat);
            table.bots.push(state.fault(seat).is_none().then_some(bot));
        }
        let played = Played {
            number,
            result: state.result().expect("a match that waits for no seat is over"),
            plies: state.transcript().plies(),
            moves_hash: state.transcript().moves.iter().fold(0, stable_hash),
        };
        table.last_game = Some(game);
        Ok(played)
    }

    fn start_bot(&self) -> Result<LocalBot> {
        LocalBot::start(&self.launch, None)
            .map_err(|error| anyhow!("`{}` did not start: {}", self.launch.command, error.with_log()))
    }

    fn new_game(
        &self,
        last: Option<LocalMatch>,
        bots: &[LocalBot],
        number: usize,
        rng: &mut Rng,
    ) -> Result<LocalMatch> {
        let (opening, random_opening) = draw_opening(&self.game, self.opening_plies, rng);
        let seats = bots.iter().enumerate().map(|(seat, bot)| SeatSetup {
            player: format!("{} #{}", bot.name(), seat + 1),
            time: LocalMatch::time_control(self.clock),
            seed: rng.next_u64() as u32,
        });
        let setup = Setup {
            id: format!("lab-{number}"),
            seats: seats.collect(),
            opening: &opening,
            random_opening,
            deal: LocalMatch::draw_deal(rng),
            ..Setup::default()
        };
        match last {
            Some(last) => last.rematch(&self.game, setup),
            None => LocalMatch::new(&self.game, setup),
        }
    }
}
