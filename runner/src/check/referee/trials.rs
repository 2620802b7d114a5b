//! What each step asks of a referee.

use fairply_competition::wording::counted;
use fairply_match::GameType;
use fairply_protocol::{RankBy, Reason};
use serde_json::{Value, json};

use super::{
    dialogue::{Recording, Replay, new_game_id, stop},
    random_game::{Mishap, RandomGame},
};
use crate::check::checker::{Checker, StepResult};

/// Each spec gets this many random games, or fewer once they have had `ENOUGH_PLIES`.
const MAX_GAMES: u64 = 50;
const MIN_GAMES: u64 = 2;
const ENOUGH_PLIES: u32 = 2000;
const MAX_GAMES_AT_ONCE: u64 = 8;
const NONSENSE: [&str; 6] = [
    "",
    "no such move",
    "-1",
    "99999999999999999999 0",
    "\"}{ \\ %s é 将",
    " \t",
];

const REFUSED_DEFAULT: &str = "it refused the move that is played for a seat that has forfeited. The game then ends \
    without scores, so a bot that is behind would gain by resigning. Give each turn a `default` that is accepted";

/// The random games of one spec.
pub struct Sample {
    game: GameType,
    played: Vec<RandomGame>,
}

impl Sample {
    /// Plays them, and gives a note on how they went.
    pub fn play(checker: &mut Checker, game: &GameType) -> Result<(Self, String), String> {
        let mut played = Vec::new();
        let mut plies = 0;
        for seed in 0..MAX_GAMES {
            if seed >= MIN_GAMES && plies >= ENOUGH_PLIES {
                break;
            }
            let random = RandomGame::play(checker, game, seed, None)?;
            plies += random.plies;
            played.push(random);
        }
        let sample = Self {
            game: game.clone(),
            played,
        };
        let is_by_score = game.referee().is_some_and(|game| game.hello().rank_by == RankBy::Score);
        let refused_default = sample
            .played
            .iter()
            .any(|game| game.result.reason == Reason::IllegalMove);
        if refused_default && is_by_score && game.seats() > 1 {
            return Err(REFUSED_DEFAULT.to_owned());
        }
        let note = sample.describe(plies);
        Ok((sample, note))
    }

    fn describe(&self, plies: u32) -> String {
        let ended_by = |reason| self.played.iter().filter(|game| game.result.reason == reason).count();
        let mut note = format!(
            "{}, {}",
            counted(self.played.len() as u64, "game"),
            counted(plies.into(), "move")
        );
        if !self.game.lists_moves() {
            note += "; a turn without `legal` got its `default`, so no other move was checked there";
        }
        for (count, what) in [
            (ended_by(Reason::MaxPlies), "reached the ply limit"),
            (ended_by(Reason::IllegalMove), "had a default move refused"),
        ] {
            if count > 0 {
                note += &format!("; {count} {what}");
            }
        }
        if self.played.iter().all(|game| game.recording.was_stopped) {
            note += "; WARNING: no game came to `over`, so its end was not checked; a `default` that moves the game on would allow that";
        }
        note
    }
}

fn recordings(samples: &[Sample]) -> impl DoubleEndedIterator<Item = &Recording> {
    samples
        .iter()
        .flat_map(|sample| &sample.played)
        .map(|game| &game.recording)
}

fn longest(samples: &[Sample]) -> &Recording {
    let longest = recordings(samples).max_by_key(|game| game.exchanges.len());
    longest.expect("a game has been played")
}

/// The games come in another order than before, which shows what one leaves behind for the next.
pub fn repeats(checker: &mut Checker, samples: &[Sample], remedy: &str) -> StepResult {
    Replay::exact(remedy).each(checker, recordings(samples).rev())?;
    Ok(String::new())
}

pub fn interleaves(checker: &mut Checker, samples: &[Sample], slots: u64) -> StepResult {
    let remedy = "Its hello has `slots` above 1, so keep each game apart by its `game_id`, or leave `slots` out";
    let games: Vec<_> = recordings(samples).collect();
    let at_once = games.len().min(slots.min(MAX_GAMES_AT_ONCE) as usize);
    for group in games.chunks(at_once) {
        Replay::exact(remedy).together(checker, group)?;
    }
    Ok(format!("{at_once} at once"))
}

pub fn ignores_the_deal(checker: &mut Checker, samples: &[Sample]) -> StepResult {
    for field in ["seed", "secret"] {
        let change = |request: &mut Value| {
            if let Some(number) = request.get(field).and_then(Value::as_u64) {
                request[field] = (number / 3 + 1).into();
            }
        };
        let remedy = format!("Only `{field}` was changed, so the game has chance: say \"chance\":true in hello");
        let replay = Replay {
            change: &change,
            remedy: &remedy,
        };
        replay.each(checker, recordings(samples))?;
    }
    Ok(String::new())
}

pub fn keeps_above(checker: &mut Checker, samples: &[Sample], worst_score: f64) -> StepResult {
    let lowest_of = |game: &Recording| {
        let scores = game.exchanges.last()?.answer["scores"].as_array()?;
        scores.iter().filter_map(Value::as_f64).min_by(f64::total_cmp)
    };
    let scored = recordings(samples).filter_map(|game| Some((lowest_of(game)?, game)));
    match scored.min_by(|a, b| a.0.total_cmp(&b.0)) {
        None => Ok("no game had scores".to_owned()),
        Some((lowest, _)) if lowest >= worst_score => Ok(format!("the lowest was {lowest}")),
        Some((lowest, game)) => {
            // This makes the game's lines the last ones exchanged.
            Replay::exact("").each(checker, [game])?;
            Err(format!(
                "a seat scored {lowest}, but `worst_score` is {worst_score}, so it would gain by forfeiting. Set \
                 `worst_score` to the lowest score that the rules can give"
            ))
        }
    }
}

/// The plies at the start, in the middle and at the end of `game`.
fn early_and_late(game: &RandomGame) -> Vec<u32> {
    let last = game.plies.saturating_sub(1);
    let mut plies = vec![0, last.min(1), last / 2, last];
    plies.sort_unstable();
    plies.dedup();
    plies
}

pub fn survives_forfeits(checker: &mut Checker, samples: &[Sample]) -> StepResult {
    let remedy = "A seat had forfeited. While the game goes on, its `default` or else its first legal move is sent for \
                  it, with a `fault`. Play that move like any other";
    for Sample { game, played } in samples {
        for ply in early_and_late(&played[0]) {
            RandomGame::play(checker, game, played[0].seed, Some(Mishap::Forfeit { ply }))
                .map_err(|cause| format!("{cause}\n{remedy}"))?;
        }
    }
    Ok(String::new())
}

pub fn survives_nonsense(checker: &mut Checker, samples: &[Sample]) -> StepResult {
    let remedy = "A bot may send any line as its move. Answer `illegal` to one that cannot be read, or accept it: an \
                  `error` or a crash voids the game";
    let long = "x".repeat(5000);
    for Sample { game, played } in samples {
        for (ply, text) in [0, played[0].plies / 2].into_iter().flat_map(|ply| {
            let texts = NONSENSE.into_iter().chain([long.as_str()]);
            texts.map(move |text| (ply, text))
        }) {
            RandomGame::play(checker, game, played[0].seed, Some(Mishap::Nonsense { ply, text }))
                .map_err(|cause| format!("{cause}\n{remedy}"))?;
        }
    }
    Ok(String::new())
}

pub fn stops(checker: &mut Checker, samples: &[Sample]) -> StepResult {
    let replay =
        Replay::exact("After `stop`, forget that game, answer nothing, and read on. The game may be over already");
    let game = longest(samples);
    for steps in [1, game.exchanges.len()] {
        let id = new_game_id(checker);
        for exchange in &game.exchanges[..steps] {
            replay.repeat(checker, &id, exchange)?;
        }
        stop(checker, &id);
    }
    replay.each(checker, [game])?;
    Ok(String::new())
}

pub fn ignores_the_unknown(checker: &mut Checker, samples: &[Sample]) -> StepResult {
    let add_fields = |request: &mut Value| {
        for entry in request
            .get_mut("moves")
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
        {
            entry["later_field"] = 1.into();
        }
        request["later_field"] = json!({"note": [1, "two"]});
    };
    let replay = Replay {
        change: &add_fields,
        remedy: "A later release may add types and fields, so ignore those that are unknown, and answer nothing to them",
    };
    let game = longest(samples);
    let id = new_game_id(checker);
    checker.send(r#"{"type":"later_message"}"#.to_owned());
    for (step, exchange) in game.exchanges.iter().enumerate() {
        if step == 1 {
            checker.send(format!(r#"{{"type":"later_message","game_id":"{id}"}}"#));
        }
        replay.repeat(checker, &id, exchange)?;
    }
    if game.was_stopped {
        stop(checker, &id);
    }
    Ok(String::new())
}
