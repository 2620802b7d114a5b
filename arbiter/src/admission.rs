//! Checking a `hello`.

use fairply_protocol::{Hello, Player};
use fairply_store::TokenHash;
use jiff::{SignedDuration, Timestamp};

use crate::{
    authenticator::Authenticator, limits::Limits, lobby::Lobby, refusal::Refusal, status::GUEST,
    submissions::Submissions,
};

/// The most of a `hello`'s free text that is kept for the life of a connection.
const MAX_GAME_NAMES: usize = 256;
const MAX_TEXT_LENGTH: usize = 256;

/// The player that `hello` stands for, if it may come in.
pub(crate) fn check_hello(
    authenticator: &Authenticator,
    lobby: &Lobby,
    submissions: &Submissions,
    limits: &Limits,
    hello: &Hello,
    token: Option<TokenHash>,
) -> Result<Player, Refusal> {
    let claimed = Player::new(&hello.name, hello.version.as_deref()).map_err(Refusal::bad_hello)?;
    let player = authenticator.identify(claimed, token);
    authenticator.admit(&player, token)?;
    if player.name().eq_ignore_ascii_case(GUEST) {
        return Err(Refusal::bad_hello(format!(
            "{GUEST} is the name of people in the web view; choose another"
        )));
    }
    if submissions.has(&player) {
        return Err(Refusal::unauthorized(format!(
            "{player} is a submission, whose rating is its own; connect under another version, such as `laptop`"
        )));
    }
    match hello.slots.unwrap_or(1) {
        0 => return Err(Refusal::bad_hello("`slots` is 0; ask for at least 1")),
        slots if slots > limits.slots as u64 => {
            let max = limits.slots;
            return Err(Refusal::limit(format!(
                "{slots} slots are too many (limit `slots`); ask for {max} at most"
            )));
        }
        _ => {}
    }
    let names = hello.games.as_deref().unwrap_or_default();
    if names.len() > MAX_GAME_NAMES
        || names
            .iter()
            .chain(&hello.instance)
            .any(|text| text.len() > MAX_TEXT_LENGTH)
    {
        return Err(Refusal::bad_hello(format!(
            "`games` may hold {MAX_GAME_NAMES} names, and each, like `instance`, {MAX_TEXT_LENGTH} bytes"
        )));
    }
    if lobby.find(&player).is_none() && !authenticator.is_private() {
        check_newcomer(authenticator, lobby, limits, &player)?;
    }
    Ok(player)
}

/// Every player is kept for good, so their number is bounded.
fn check_newcomer(
    authenticator: &Authenticator,
    lobby: &Lobby,
    limits: &Limits,
    player: &Player,
) -> Result<(), Refusal> {
    let name = player.name();
    let today = lobby.versions_since(name, Timestamp::now() - SignedDuration::from_hours(24));
    if player.version().is_some() && today >= limits.versions_per_day {
        return Err(Refusal::limit(format!(
            "{name} has had {today} new versions in 24 hours (limit `versions_per_day`); reuse one, or wait"
        )));
    }
    let known = lobby.players().len();
    if known >= limits.players && !authenticator.knows(player) {
        return Err(Refusal::limit(format!(
            "this arbiter knows {known} players (limit `players`); a new one needs a token from the operator"
        )));
    }
    Ok(())
}
