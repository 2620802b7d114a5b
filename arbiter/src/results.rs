//! From the end of a game to its `game_over`: it is journaled and counted at once, and announced when it is durable.

use std::time::Instant;

use fairply_competition::RecordedGame;
use fairply_match::GameResult;
use fairply_protocol::Reason;
use fairply_store::{FinishedGame, FinishedSeat};
use jiff::Timestamp;

use crate::{
    journal::{Announcement, Journal},
    live_match::LiveMatch,
    lobby::Lobby,
    outbox::Frame,
    tournaments::Tournaments,
};

/// Whether a seat lost by not being heard from, which a shutdown of the host may be the true cause of.
pub(crate) fn ended_in_silence(result: &GameResult) -> bool {
    matches!(result.reason, Reason::Timeout | Reason::Crash | Reason::Disconnect)
}

/// Journals a game that counts nowhere. Its set stays at the same leg.
pub(crate) fn record_void(live: LiveMatch, why: &str, journal: &mut Journal) {
    journal.announce_later(Announcement {
        game: live.id,
        connections: live.seats.iter().filter_map(|seat| seat.connection).collect(),
        message: live.state.void_message(why),
        set: live.set,
    });
}

/// Journals a finished game, and counts it in its tournament.
pub(crate) fn record_result(
    now: Instant,
    live: LiveMatch,
    result: GameResult,
    lobby: &Lobby,
    tournaments: &mut Tournaments,
    journal: &mut Journal,
) {
    let LiveMatch {
        id,
        mut set,
        state,
        seats,
        started_at,
        ..
    } = live;
    if let Some(running) = tournaments.get_mut(set.tournament) {
        running.record(
            now,
            &RecordedGame {
                key: set.plan.key,
                leg: set.leg,
                seats: result.seats[..].into(),
            },
            journal,
        );
    }
    let connections = seats.iter().filter_map(|seat| seat.connection).collect();
    let message = state.over_message(&result);
    let seats = state.seats().zip(seats).map(|(seat, live)| FinishedSeat {
        player: lobby.player(set.player_in(seat)).row.id,
        clock: state.clock(seat),
        log: live.log,
    });
    journal.batch().games.push(FinishedGame {
        id,
        tournament: set.tournament,
        key: set.plan.key,
        leg: set.leg,
        set_id: set.id,
        opening_key: set.plan.opening.key,
        repeat: set.plan.repeat,
        seats: seats.collect(),
        result,
        transcript: state.into_transcript(),
        started_at,
        finished_at: Timestamp::now(),
    });
    set.leg += 1;
    journal.announce_later(Announcement {
        game: id,
        connections,
        message,
        set,
    });
}

/// Sends a `game_over` that is durable, and frees its slots.
pub(crate) fn announce(announcement: Announcement, lobby: &mut Lobby, tournaments: &mut Tournaments) {
    let Announcement {
        game,
        connections,
        message,
        set,
    } = announcement;
    for &id in &connections {
        lobby.update(id, |connection| {
            connection.remove_game(game);
            connection.outbox.push(Frame::Text(message.clone()));
        });
    }
    tournaments.requeue_or_release(set, lobby);
    for id in connections {
        lobby.close_if_done(id);
    }
}
