//! The part of a check that a submission must pass before it plays.
//!
//! Its speed is not judged, since that depends on the machine's load. Nor is its exit, since a sandbox is killed.

use fairply_match::GameType;
use fairply_protocol::{Clock, Hello};

use super::{
    bot::games_to_check,
    checker::{Checker, Role},
    exercise::Exercise,
};
use crate::{
    launch::Launch,
    observer::Unheard,
    process_error::{Culprit, ProcessError},
};

/// The clock where no tournament gives one, and the most that a move is given.
const USUAL_CLOCK: Clock = Clock::PerMove { move_ms: 150 };
const LONGEST_CLOCK: Clock = Clock::PerMove { move_ms: 3000 };

/// Has the program play each of the `games` that it claims, and then a second game. With no `games` it plays all that
/// it claims. This blocks. A failure's cause quotes the program, so it is for its owner.
pub(crate) fn try_out(launch: &Launch, games: &[(GameType, Clock)]) -> Result<Hello, ProcessError> {
    let role = if launch.is_uci() { Role::Engine } else { Role::Bot };
    let mut checker = Checker::start(launch, role)?;
    play(&mut checker, launch, games).map_err(|cause| {
        let lines = checker.last_lines().join("\n");
        ProcessError {
            cause: match lines.is_empty() {
                true => cause,
                false => format!("{cause}\nthe last lines exchanged:\n{lines}"),
            },
            log: checker.log(),
            culprit: if checker.host_has_failed {
                Culprit::Machine
            } else {
                Culprit::Program
            },
        }
    })
}

fn play(checker: &mut Checker, launch: &Launch, wanted: &[(GameType, Clock)]) -> Result<Hello, String> {
    let (hello, _) = checker.hello(launch, &Unheard)?;
    let mut games = wanted.to_vec();
    games.retain(|(game, _)| game.is_played_by(hello.games.as_deref()));
    if games.is_empty() {
        // This fails if any game was wanted.
        let wanted = Vec::from_iter(wanted.iter().map(|(game, _)| game.clone()));
        games.extend(
            games_to_check(&hello, &wanted)?
                .into_iter()
                .map(|game| (game, USUAL_CLOCK)),
        );
    }
    let first_games = games.iter().map(|game| (game, false));
    for ((game, clock), second_seat) in first_games.chain([(&games[0], true)]) {
        let clock = if clock.initial() > LONGEST_CLOCK.initial() {
            LONGEST_CLOCK
        } else {
            *clock
        };
        let exercise = Exercise {
            game,
            clock,
            second_seat,
        };
        exercise
            .check_moves(checker)
            .map_err(|cause| format!("in {game}: {cause}"))?;
    }
    Ok(hello)
}
