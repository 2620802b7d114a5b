//! From the end of a game to its `game_over`: it is journaled and counted at once, and announced when it is durable.

use std::time::Instant;

use fairply_competition::RecordedGame;
use fairply_match::{GameResult, SeatId};
use fairply_protocol::head;
use fairply_store::{FinishedGame, FinishedSeat, RefereeRecord};
use jiff::Timestamp;

use crate::{
    journal::{Announcement, Journal, SeatAnnouncement},
    live_match::LiveMatch,
    lobby::Lobby,
    outbox::Frame,
    tournaments::Tournaments,
};

/// The most that is kept of a refused move, which may be a whole solution.
const MAX_REFUSED_MOVE: usize = 32 << 10;

fn seat_announcements(live: &LiveMatch, message: impl Fn(SeatId) -> String) -> Vec<SeatAnnouncement> {
    let announcement = |seat: SeatId| {
        Some(SeatAnnouncement {
            seat,
            connection: live.seats[seat.index()].connection?,
            message: live.is_known_to_seats().then(|| message(seat)),
        })
    };
    live.state.seats().filter_map(announcement).collect()
}

/// Journals a game that counts nowhere. Its set stays at the same leg.
pub(crate) fn record_void(live: LiveMatch, why: &str, journal: &mut Journal) {
    journal.announce_later(Announcement {
        game: live.id,
        seats: seat_announcements(&live, |seat| live.state.void_message(seat, why)),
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
    let announcements = seat_announcements(&live, |seat| live.state.over_message(&result, seat));
    let LiveMatch {
        id,
        deal,
        mut set,
        state,
        seats,
        started_at,
        ..
    } = live;
    if let Some(running) = tournaments.change(set.tournament) {
        running.record(
            now,
            &RecordedGame {
                key: set.plan.key,
                leg: set.leg,
                seats: result.seats[..].into(),
                moves_hash: Some(state.transcript().moves.hash()),
            },
            journal,
        );
    }
    let seats = state.seats().zip(seats).map(|(seat, live)| FinishedSeat {
        player: lobby.player(set.player_in(seat)).row.id,
        clock: state.clock(seat),
        log: live.log,
        refused_move: state
            .refused_move(seat)
            .map(|text| head(text, MAX_REFUSED_MOVE).to_owned()),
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
        referee: deal.map(|deal| RefereeRecord {
            deal,
            frames: state.rules().frames().to_vec(),
        }),
        transcript: state.into_transcript(),
        started_at,
        finished_at: Timestamp::now(),
    });
    set.leg += 1;
    set.voids = 0;
    journal.announce_later(Announcement {
        game: id,
        seats: announcements,
        set,
    });
}

/// Sends a `game_over` that is durable, and frees its slots.
pub(crate) fn announce(announcement: Announcement, lobby: &mut Lobby, tournaments: &mut Tournaments) {
    let Announcement { game, mut seats, set } = announcement;
    for SeatAnnouncement {
        seat,
        connection,
        message,
    } in &mut seats
    {
        lobby.update(*connection, |connection| {
            connection.remove_seat(game, *seat);
            if let Some(message) = message.take() {
                connection.outbox.push(Frame::Text(message));
            }
        });
    }
    tournaments.requeue_or_release(set, lobby);
    for seat in seats {
        lobby.close_if_done(seat.connection);
    }
}
