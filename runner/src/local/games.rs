//! Many games between launched bots, played on every core with no arbiter.

use std::{
    num::NonZero,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use anyhow::{Result, anyhow};
use fairply_competition::Fixture;
use fairply_games::Rng;
use fairply_match::{GameResult, GameType, SeatSetup, Setup};
use fairply_protocol::Clock;

use super::{bot::LocalBot, opening::draw_opening, timed_match::LocalMatch};
use crate::{
    launch::{Launch, games_within_file_limit},
    observer::{HeldNotes, Observer},
};

/// Plays games of one kind. Each seat has a process of its own, so no seat knows what another was told.
pub struct LocalGames {
    setting: Setting,
    /// One for each thread, once there have been games.
    tables: Vec<Table>,
    played: usize,
}

/// What all the games have in common.
struct Setting {
    game: GameType,
    bots: Vec<(Launch, Clock)>,
    random_plies: u32,
}

/// One game of [`LocalGames`].
#[derive(Debug)]
pub struct LocalGame {
    /// How it ended.
    pub result: GameResult,
    /// Its length.
    pub plies: u32,
    /// A hash of its moves.
    pub moves_hash: u64,
}

/// The processes of one thread, which are kept from game to game.
#[derive(Default)]
struct Table {
    /// Each with the index of its bot. One that has forfeited is not kept.
    idle: Vec<(usize, LocalBot)>,
    last_game: Option<LocalMatch>,
}

impl LocalGames {
    /// For a `game` other than Sokoban, and `bots` with their clocks. A fixture without an opening gets one of
    /// `random_plies` moves.
    pub fn new(game: GameType, bots: Vec<(Launch, Clock)>, random_plies: u32) -> Self {
        Self {
            setting: Setting {
                game,
                bots,
                random_plies,
            },
            tables: Vec::new(),
            played: 0,
        }
    }

    /// The game of each of `fixtures`, in their order. It fails if the referee does, or a bot cannot be launched.
    pub fn play(&mut self, fixtures: &[Fixture], observer: &dyn Observer) -> Result<Vec<LocalGame>> {
        let Self {
            setting,
            tables,
            played,
        } = self;
        if tables.is_empty() {
            let cores = thread::available_parallelism().map_or(1, NonZero::get);
            let processes = setting.bots.len() * setting.game.seats() + 1;
            tables.resize_with(games_within_file_limit(cores, processes, observer), Table::default);
        }
        let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let total = Some(fixtures.len() as u64);
        let work = |table: &mut Table| -> Result<Vec<(usize, LocalGame)>> {
            let mut games = Vec::new();
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(fixture) = fixtures.get(index) else {
                    return Ok(games);
                };
                let game = table.play(setting, fixture, *played + index);
                games.push((
                    index,
                    game.inspect_err(|_| next.store(fixtures.len(), Ordering::Relaxed))?,
                ));
                observer.progress(done.fetch_add(1, Ordering::Relaxed) as u64 + 1, total);
            }
        };
        let (own_table, other_tables) = tables.split_first_mut().expect("there is a core");
        let mut games = thread::scope(|scope| {
            // This thread works too, so a system that refuses more threads only makes the games slower.
            let spawn = |table| thread::Builder::new().spawn_scoped(scope, || work(table)).ok();
            let others: Vec<_> = other_tables.iter_mut().filter_map(spawn).collect();
            let mut games = work(own_table)?;
            for other in others {
                games.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
            }
            anyhow::Ok(games)
        })?;
        *played += fixtures.len();
        games.sort_unstable_by_key(|&(index, _)| index);
        Ok(games.into_iter().map(|(_, game)| game).collect())
    }
}

impl Table {
    fn play(&mut self, setting: &Setting, fixture: &Fixture, number: usize) -> Result<LocalGame> {
        let bots = fixture.bots.iter().map(|&bot| self.take_process(setting, bot));
        let mut bots = bots.collect::<Result<Vec<_>>>()?;
        let mut game = self.new_game(setting, fixture, &bots, number)?;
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
            if state.fault(seat).is_none() {
                self.idle.push((fixture.bots[seat.index()], bot));
            }
        }
        let played = LocalGame {
            result: state.result().expect("a match that waits for no seat is over"),
            plies: state.transcript().plies(),
            moves_hash: state.transcript().moves.hash(),
        };
        self.last_game = Some(game);
        Ok(played)
    }

    /// An idle process of `bot`, or else a new one.
    fn take_process(&mut self, setting: &Setting, bot: usize) -> Result<LocalBot> {
        if let Some(place) = self.idle.iter().position(|(of, _)| *of == bot) {
            return Ok(self.idle.remove(place).1);
        }
        let (launch, _) = &setting.bots[bot];
        LocalBot::start(launch, None)
            .map_err(|error| anyhow!("`{}` did not start: {}", launch.command, error.with_log()))
    }

    fn new_game(
        &mut self,
        setting: &Setting,
        fixture: &Fixture,
        bots: &[LocalBot],
        number: usize,
    ) -> Result<LocalMatch> {
        let rng = &mut Rng::new(fixture.seed);
        let (opening, random_opening) = match &fixture.opening[..] {
            [] => draw_opening(&setting.game, setting.random_plies, rng),
            moves => (moves.to_vec(), None),
        };
        let seats = bots.iter().enumerate().map(|(seat, bot)| SeatSetup {
            player: format!("{} #{}", bot.name(), seat + 1),
            time: LocalMatch::time_control(setting.bots[fixture.bots[seat]].1),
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
        match self.last_game.take() {
            Some(last) => last.rematch(&setting.game, setup),
            None => LocalMatch::new(&setting.game, setup),
        }
    }
}
