//! Stands in for the arbiter and a referee: it plays the sets of a game of any number of seats.

use std::{
    collections::{BTreeMap, HashMap},
    time::{Duration, Instant},
};

use fairply_competition::{
    Competition, GameSet, NewTournament, PairingId, PairingStats, Presence, RecordedGame, ReportContext, RulesError,
    SavedState, Status, Tournament,
};
use fairply_games::Rng;
use fairply_match::{Catalogue, Referee, RefereeFault, RefereeLink, RefereeProgram, SeatId, SeatResult};
use serde_json::{Value, json};

use crate::arena::{request, through_json, uniform};

/// Elo in one unit of strength.
pub const ELO: f64 = 400.0 / std::f64::consts::LN_10;

/// A referee whose game never ends, and always has ten moves. It is only asked about openings.
#[derive(Debug, Default)]
struct Digits {
    moves: HashMap<String, Vec<Value>>,
    answer: String,
}

impl RefereeProgram for Digits {
    fn launch(&self) -> Result<Box<dyn RefereeLink>, RefereeFault> {
        Ok(Box::new(Self::default()))
    }
}

impl RefereeLink for Digits {
    fn send(&mut self, message: String) {
        let message: Value = serde_json::from_str(&message).unwrap();
        let moves = self.moves.entry(message["game_id"].to_string()).or_default();
        match message["type"].as_str().unwrap() {
            "moves" => moves.push(message["moves"][0]["move"].clone()),
            _ => moves.clear(),
        }
        let turn = json!({"seat": 0, "state": moves, "legal": Vec::from_iter((0..10).map(|digit| digit.to_string()))});
        self.answer = json!({"type": "ask", "game_id": message["game_id"], "turns": [turn]}).to_string();
    }

    fn begin_wait(&mut self) {}

    fn receive(&mut self) -> Result<String, RefereeFault> {
        Ok(self.answer.clone())
    }

    fn log(&mut self) -> String {
        String::new()
    }
}

/// The catalogue with one referee's game, `digits`.
pub fn digits(seats: usize, rank_by: &str, chance: bool) -> Catalogue {
    let hello = json!({
        "protocol": 1, "name": "digits", "seats": [seats], "chance": chance, "rank_by": rank_by, "worst_score": -100,
    });
    let referee = Referee {
        hello: serde_json::from_value(hello).unwrap(),
        program: Box::new(Digits::default()),
    };
    let mut games = Catalogue::default();
    games.install(referee).unwrap();
    games
}

pub fn settle(games: &Catalogue, bots: usize, mut options: Value) -> Result<NewTournament, RulesError> {
    options["game"] = json!("digits");
    request(bots, options).settle(games, 0)
}

/// Gives the scores of a game, from its entrants by seat and its set's number.
pub type Judge = Box<dyn Fn(&[usize], u64) -> Vec<f64>>;

/// A seat scores its bot's strength, its seat's advantage and Gumbel noise. So one seat beats another with the logistic
/// chance of their gap. For half the bots of a set the noise is the same in all its games, as if its map suited them.
pub struct TableArena {
    pub tournament: NewTournament,
    pub competition: Competition,
    pub strengths: Vec<f64>,
    pub seat_advantages: Vec<f64>,
    pub online: Vec<bool>,
    /// Decides games in place of the strengths.
    pub judge: Option<Judge>,
    pub games: Vec<(GameSet, RecordedGame)>,
    pub running: Vec<(GameSet, u8)>,
    pub now: Instant,
    /// Picks the game that ends next.
    timing: Rng,
    stored: BTreeMap<PairingId, PairingStats>,
}

impl TableArena {
    /// A tournament of a game of chance.
    pub fn new(seats: usize, rank_by: &str, strengths: &[f64], options: Value) -> Self {
        Self::of(
            settle(&digits(seats, rank_by, true), strengths.len(), options).unwrap(),
            strengths,
        )
    }

    pub fn ladder(seats: usize, rank_by: &str, strengths: &[f64]) -> Self {
        let game = digits(seats, rank_by, true).default_game().unwrap();
        let mut arena = Self::of(NewTournament::ladder(game, &Default::default(), 1).unwrap(), strengths);
        for bot in 0..strengths.len() {
            arena.competition.join(format!("b{bot}").parse().unwrap());
        }
        arena
    }

    pub fn of(tournament: NewTournament, strengths: &[f64]) -> Self {
        Self {
            competition: tournament.clone().start(),
            seat_advantages: vec![0.0; tournament.rules.seats],
            tournament,
            strengths: strengths.to_vec(),
            online: vec![true; strengths.len()],
            judge: None,
            games: Vec::new(),
            running: Vec::new(),
            now: Instant::now(),
            timing: Rng::new(0),
            stored: BTreeMap::new(),
        }
    }

    /// Every bot plays one set at a time.
    pub fn presence(&self) -> Vec<Presence> {
        let of = |&online: &bool| if online { Presence::Free } else { Presence::Absent };
        let mut presence = Vec::from_iter(self.online.iter().map(of));
        for &bot in self.running.iter().flat_map(|(set, _)| &set.sides) {
            presence[bot] = Presence::Busy;
        }
        presence
    }

    /// Starts every set that can start, and ends one game. Says whether there was one.
    pub fn step(&mut self) -> bool {
        self.now += Duration::from_secs(1);
        if let Some(refit) = self.competition.refit_due(self.now) {
            self.competition.apply_refit(refit.run());
        }
        while let Some(set) = self.competition.next_set(self.now, &self.presence()) {
            self.running.push((set, 0));
        }
        if self.running.is_empty() {
            return false;
        }
        let (set, leg) = self.running.swap_remove(self.timing.below(self.running.len()));
        let scores = self.scores(&set, leg);
        let seat = |&score: &f64| SeatResult {
            place: 1 + scores.iter().filter(|&&other| other > score).count() as u8,
            score,
            fault: None,
            truncated: false,
        };
        let game = RecordedGame {
            moves_hash: None,
            key: set.key,
            leg,
            seats: scores.iter().map(seat).collect(),
        };
        self.competition.record(self.now, &game);
        for stats in self.competition.changed_by(set.key) {
            self.stored.insert(stats.id, stats.clone());
        }
        self.running
            .extend((leg + 1 < set.legs()).then(|| (set.clone(), leg + 1)));
        self.games.push((set, game));
        true
    }

    /// They depend only on the deal, so a game that is played again ends the same.
    fn scores(&self, set: &GameSet, leg: u8) -> Vec<f64> {
        let bots = seated(set, leg);
        if let Some(judge) = &self.judge {
            return judge(&bots, set.key.number);
        }
        let [mut of_set, mut of_game] =
            [u8::MAX, leg].map(|leg| Rng::new(set.deal(&self.tournament.rules, leg).secret));
        let lasting = Vec::from_iter(bots.iter().map(|_| (of_set.below(2) == 0, uniform(&mut of_set))));
        let score = |(seat, &bot): (usize, &usize)| {
            let luck = match lasting[set.side_in(leg, SeatId(seat as u8))] {
                (true, luck) => luck,
                (false, _) => uniform(&mut of_game),
            };
            self.strengths[bot] + self.seat_advantages[seat] - (-luck.ln()).ln()
        };
        bots.iter().enumerate().map(score).collect()
    }

    pub fn play_until(&mut self, games: usize) {
        while self.games.len() < games && self.step() {}
    }

    pub fn finish(&mut self) -> Tournament {
        self.play_until(usize::MAX);
        assert!(self.competition.is_finished());
        assert_eq!(self.competition.planned_games(), Some(self.games.len() as u64));
        self.report()
    }

    /// Loses everything that is not stored, and starts again from what is.
    pub fn kill_and_restore(&mut self) {
        let is_recent = |game: &RecordedGame| game.key.number >= self.stored[&game.key.pairing].counts.settled;
        let reread = |stored: &PairingStats| PairingStats {
            counts: through_json(&stored.counts),
            ..stored.clone()
        };
        let saved = SavedState {
            rules: through_json(self.competition.rules()),
            entrants: self.competition.entrants().to_vec(),
            pairings: self.stored.values().map(reread).collect(),
            unsettled_games: self
                .games
                .iter()
                .map(|(_, game)| game.clone())
                .filter(is_recent)
                .collect(),
        };
        self.competition = Competition::for_play(saved, &self.tournament.game, self.tournament.book.clone());
        self.running = self.competition.begun_sets();
    }

    pub fn context(&self) -> ReportContext {
        ReportContext {
            status: if self.competition.is_finished() {
                Status::Finished
            } else {
                Status::Running
            },
            presence: Some(self.presence()),
            ..ReportContext::default()
        }
    }

    pub fn report(&self) -> Tournament {
        self.competition.report(&self.context())
    }

    /// The sets that have a game, each once.
    pub fn sets(&self) -> impl Iterator<Item = &GameSet> {
        self.games.iter().filter(|(_, game)| game.leg == 0).map(|(set, _)| set)
    }
}

/// The entrants of a game, by seat.
pub fn seated(set: &GameSet, leg: u8) -> Vec<usize> {
    (0..set.sides.len() as u8)
        .map(|seat| set.sides[set.side_in(leg, SeatId(seat))])
        .collect()
}
