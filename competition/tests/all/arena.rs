//! Stands in for the arbiter: it plays a competition's pairs with bots of known strength and keeps what a store would.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use fairply_competition::{
    Competition, Format, GameSet, NewTournament, PairingId, PairingStats, Presence, RecordedGame, ReportContext,
    Request, SavedState, SetKey, Status, Tournament,
};
use fairply_games::{Outcome, Rng, Seat};
use fairply_match::SeatResult;
use fairply_protocol::Reason;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

const TICK: Duration = Duration::from_millis(100);

#[derive(Debug, Clone, Copy)]
pub struct Bot {
    pub elo: f64,
    pub slots: usize,
    /// About how long it thinks in one game.
    pub thinking: Duration,
    pub online: bool,
}

impl Bot {
    pub fn rated(elo: f64) -> Self {
        Self {
            elo,
            slots: 1,
            thinking: Duration::from_millis(500),
            online: true,
        }
    }
}

/// A stored game.
#[derive(Debug, Clone)]
pub struct Game {
    pub pair: GameSet,
    pub round: u32,
    pub played: RecordedGame,
    /// `None` for an attempt.
    pub outcome: Option<Outcome>,
}

/// Decides a game from its entrants in seat order and its pair's number.
pub type Judge = Box<dyn Fn([usize; 2], u64) -> Outcome>;

pub struct Arena {
    /// What it began as.
    pub tournament: NewTournament,
    pub competition: Competition,
    pub bots: Vec<Bot>,
    pub games: Vec<Game>,
    pub now: Instant,
    /// The most pairs at once.
    pub concurrency: usize,
    /// Decides games in place of the bots' ratings.
    pub judge: Option<Judge>,
    /// What moving first is worth, in Elo.
    pub seat_advantage: f64,
    /// How far an opening may favour one seat in both its games, in Elo.
    pub opening_bias: f64,
    /// The share of the games between equals that are drawn.
    pub draw_rate: f64,
    /// Varies how long games take, and nothing else.
    pub timing: Rng,
    running: Vec<(Instant, GameSet, u8)>,
    stored: BTreeMap<PairingId, PairingStats>,
}

/// A request for `bots` bots named `b0`, `b1`…, at Connect Four with seed 1 unless `options` says otherwise.
pub fn request(bots: usize, options: Value) -> Request {
    let mut body =
        json!({"game": "connect4", "seed": 1, "bots": Vec::from_iter((0..bots).map(|bot| format!("b{bot}")))});
    body.as_object_mut()
        .unwrap()
        .extend(options.as_object().unwrap().clone());
    serde_json::from_value(body).unwrap()
}

pub fn uniform(rng: &mut Rng) -> f64 {
    (rng.next_u64() >> 11) as f64 / (1u64 << 53) as f64
}

pub fn through_json<T: Serialize + DeserializeOwned>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
}

/// A game that ended with `outcome`, or a solved level. Any `reason` but the normal one is the loser's fault.
pub fn recorded(key: SetKey, leg: u8, outcome: Option<Outcome>, reason: Reason) -> RecordedGame {
    let seat = |value: i32| SeatResult {
        place: if value < 0 { 2 } else { 1 },
        score: f64::from(value + 1) / 2.0,
        fault: Some(reason).filter(|&reason| value < 0 && reason != Reason::Normal),
        truncated: false,
    };
    let seats = match outcome {
        Some(outcome) => Seat::BOTH.iter().map(|&own| seat(outcome.value_for(own))).collect(),
        None => [seat(1)].into_iter().collect(),
    };
    RecordedGame {
        key,
        leg,
        seats,
        moves_hash: None,
    }
}

impl Arena {
    pub fn new(elos: &[f64], options: Value) -> Self {
        Self::of(
            request(elos.len(), options).settle(&Default::default(), 0).unwrap(),
            elos,
        )
    }

    pub fn ladder(game: &str, elos: &[f64]) -> Self {
        Self::ladder_of(
            NewTournament::ladder(game.parse().unwrap(), &Default::default(), 1).unwrap(),
            elos,
        )
    }

    pub fn ladder_of(ladder: NewTournament, elos: &[f64]) -> Self {
        let mut arena = Self::of(ladder, &[]);
        for &elo in elos.iter() {
            arena.join(Bot::rated(elo));
        }
        arena
    }

    pub fn of(tournament: NewTournament, elos: &[f64]) -> Self {
        Self {
            competition: tournament.clone().start(),
            tournament,
            bots: elos.iter().copied().map(Bot::rated).collect(),
            games: Vec::new(),
            now: Instant::now(),
            concurrency: usize::MAX,
            judge: None,
            seat_advantage: 0.0,
            opening_bias: 0.0,
            draw_rate: 0.2,
            timing: Rng::new(0),
            running: Vec::new(),
            stored: BTreeMap::new(),
        }
    }

    /// Every game goes to the better starting rank.
    pub fn by_rank(self) -> Self {
        self.judged(|[first, second], _| Outcome::Win(if first < second { Seat::First } else { Seat::Second }))
    }

    pub fn judged(self, judge: impl Fn([usize; 2], u64) -> Outcome + 'static) -> Self {
        Self {
            judge: Some(Box::new(judge)),
            ..self
        }
    }

    pub fn with_slots(mut self, slots: usize) -> Self {
        for bot in &mut self.bots {
            bot.slots = slots;
        }
        self
    }

    pub fn join(&mut self, bot: Bot) {
        assert_eq!(
            self.competition.join(format!("b{}", self.bots.len()).parse().unwrap()),
            self.bots.len()
        );
        self.bots.push(bot);
    }

    pub fn presence(&self) -> Vec<Presence> {
        let mut taken = vec![0; self.bots.len()];
        for &bot in self.running.iter().flat_map(|(_, pair, _)| &pair.sides) {
            taken[bot] += 1;
        }
        let presence = |(bot, taken): (&Bot, usize)| match (bot.online, taken < bot.slots) {
            (false, _) => Presence::Absent,
            (true, false) => Presence::Busy,
            (true, true) => Presence::Free,
        };
        self.bots.iter().zip(taken).map(presence).collect()
    }

    /// Starts every pair that can start.
    pub fn fill(&mut self) {
        if let Some(refit) = self.competition.refit_due(self.now) {
            self.competition.apply_refit(refit.run());
        }
        while self.running.len() < self.concurrency {
            let presence = self.presence();
            let Some(pair) = self.competition.next_set(self.now, &presence) else {
                break;
            };
            assert!(pair.sides.iter().all(|&bot| presence[bot] == Presence::Free));
            self.begin(pair, 0);
        }
    }

    fn begin(&mut self, pair: GameSet, leg: u8) {
        let thinking: Duration = pair.sides.iter().map(|&bot| self.bots[bot].thinking).sum();
        self.running
            .push((self.now + thinking.mul_f64(0.5 + uniform(&mut self.timing)), pair, leg));
    }

    /// Goes on to the end of the next game, or a ladder's next tick. Says whether anything more can happen.
    pub fn step(&mut self) -> bool {
        self.fill();
        let next = (0..self.running.len()).min_by_key(|&index| self.running[index].0);
        let is_ladder = self.competition.rules().format == Format::Ladder;
        match next.filter(|&index| !is_ladder || self.running[index].0 <= self.now + TICK) {
            Some(index) => {
                let (end, pair, leg) = self.running.swap_remove(index);
                self.now = end;
                let is_withdrawn = |bot: &&usize| self.competition.entrants()[**bot].withdrawn.is_some();
                if let Some(&bot) = pair.sides.iter().find(is_withdrawn) {
                    self.running.push((end, pair, leg));
                    self.withdraw(bot);
                    return true;
                }
                let outcome = self.outcome(&pair, leg);
                self.store(&pair, leg, outcome, Reason::Normal);
                if leg == 0 && outcome.is_some() {
                    self.begin(pair, 1);
                }
            }
            None => self.now += TICK,
        }
        is_ladder || next.is_some()
    }

    /// A game's result depends only on the seed, who plays and which pair it is, so a replayed game ends the same.
    fn outcome(&self, pair: &GameSet, leg: u8) -> Option<Outcome> {
        let [a, b] = pair.sides[..] else { return None };
        let seats = if leg == 0 { [a, b] } else { [b, a] };
        let number = pair.key.number;
        if let Some(judge) = &self.judge {
            return Some(judge(seats, number));
        }
        let mut rng = Rng::new(self.competition.rules().seed << 44 ^ (a as u64) << 34 ^ (b as u64) << 24 ^ number);
        let [bias, first_luck, second_luck] = [(); 3].map(|()| uniform(&mut rng));
        let gap = self.bots[seats[0]].elo - self.bots[seats[1]].elo + self.seat_advantage;
        let expected = 1.0 / (1.0 + 10f64.powf(-(gap + self.opening_bias * (2.0 * bias - 1.0)) / 400.0));
        let half_drawn = self.draw_rate * expected.min(1.0 - expected);
        Some(match if leg == 0 { first_luck } else { second_luck } {
            luck if luck < expected - half_drawn => Outcome::Win(Seat::First),
            luck if luck < expected + half_drawn => Outcome::Draw,
            _ => Outcome::Win(Seat::Second),
        })
    }

    fn store(&mut self, pair: &GameSet, leg: u8, outcome: Option<Outcome>, reason: Reason) {
        let played = recorded(pair.key, leg, outcome, reason);
        self.competition.record(self.now, &played);
        let stats = self.competition.stats(pair.key.pairing).clone();
        self.games.push(Game {
            pair: pair.clone(),
            round: stats.round,
            played,
            outcome,
        });
        self.stored.insert(stats.id, stats);
    }

    /// Plays until `games` are stored in all, or nothing more can happen.
    pub fn play_until(&mut self, games: usize) {
        while self.games.len() < games && self.step() {}
    }

    pub fn play_for(&mut self, time: Duration) {
        let end = self.now + time;
        while self.now < end && self.step() {}
    }

    pub fn finish(&mut self) -> Tournament {
        self.play_until(usize::MAX);
        assert!(self.competition.is_finished());
        assert_eq!(self.competition.planned_games(), Some(self.games.len() as u64));
        self.report()
    }

    /// Withdraws a bot, which loses what is left of its begun pairs.
    pub fn withdraw(&mut self, bot: usize) {
        self.competition.withdraw(&[bot], "it is broken", None);
        let begun: Vec<_> = self
            .running
            .extract_if(.., |(_, pair, _)| pair.sides.contains(&bot))
            .collect();
        for (_, pair, from) in begun {
            for leg in from..2 {
                let has_first_seat = pair.sides[usize::from(leg)] == bot;
                let winner = if has_first_seat { Seat::Second } else { Seat::First };
                self.store(&pair, leg, Some(Outcome::Win(winner)), Reason::Crash);
            }
        }
    }

    /// Loses everything that is not stored, and starts again from what is.
    pub fn kill_and_restore(&mut self) {
        let is_recent = |played: &RecordedGame| played.key.number >= self.stored[&played.key.pairing].counts.settled;
        let reread = |stored: &PairingStats| PairingStats {
            counts: through_json(&stored.counts),
            ..stored.clone()
        };
        let saved = SavedState {
            rules: through_json(self.competition.rules()),
            entrants: through_json(&self.competition.entrants().to_vec()),
            pairings: self.stored.values().map(reread).collect(),
            unsettled_games: self
                .games
                .iter()
                .map(|game| game.played.clone())
                .filter(is_recent)
                .collect(),
        };
        self.competition = Competition::for_play(saved, &self.tournament.game, self.tournament.book.clone());
        self.running.clear();
        for (pair, leg) in self.competition.begun_sets() {
            self.begin(pair, leg);
        }
    }

    pub fn context(&self) -> ReportContext {
        let status = if self.competition.is_finished() {
            Status::Finished
        } else {
            Status::Running
        };
        ReportContext {
            status,
            show_seed: true,
            presence: Some(self.presence()),
            ..ReportContext::default()
        }
    }

    /// The report, as a remote reader gets it.
    pub fn report(&self) -> Tournament {
        let report = self.competition.report(&self.context());
        assert_eq!(through_json(&report), report);
        report
    }

    /// How many games each two bots have played, in the rounds that pass `filter`.
    pub fn meetings(&self, filter: impl Fn(u32) -> bool) -> BTreeMap<Vec<usize>, usize> {
        let mut meetings = BTreeMap::new();
        for game in self.games.iter().filter(|game| filter(game.round)) {
            *meetings.entry(game.pair.sides.to_vec()).or_default() += 1;
        }
        meetings
    }

    pub fn games_of(&self, bot: usize) -> impl Iterator<Item = &Game> {
        self.games.iter().filter(move |game| game.pair.sides.contains(&bot))
    }
}

/// The bots of the standings, best first.
pub fn order(report: &Tournament) -> Vec<&str> {
    report.standings.iter().map(|row| row.bot.as_str()).collect()
}

pub fn warns(report: &Tournament, text: &str) -> bool {
    report.warnings.iter().any(|warning| warning.contains(text))
}
