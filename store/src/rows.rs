//! A batch as the rows of the tables.

use std::time::Duration;

use fairply_competition::Status;
use fairply_match::{Timing, Transcript};
use sqlx::SqliteConnection;

use crate::{
    batch::{Batch, FinishedGame},
    columns::{rfc3339, to_json, to_json_array},
    seat_totals::add_seat_totals,
    transaction::Transaction,
};

/// Stores `batch`, whose games are numbered from `first_game`. Storing it twice changes nothing.
pub(crate) async fn store(db: &mut SqliteConnection, batch: &Batch, first_game: i64) -> sqlx::Result<()> {
    let mut transaction = Transaction::new(db);
    let games: Vec<_> = (first_game..).zip(&batch.games).collect();
    add_players(&mut transaction, batch).await;
    add_tournaments(&mut transaction, batch).await;
    add_books(&mut transaction, batch).await;
    add_entrants(&mut transaction, batch).await;
    add_pairings(&mut transaction, batch).await;
    add_rating_points(&mut transaction, batch).await;
    add_seat_totals(&mut transaction, &games).await;
    add_games(&mut transaction, &games).await;
    transaction.join_next();
    add_seats(&mut transaction, &games).await;
    add_referee_records(&mut transaction, &games).await;
    add_logs(&mut transaction, batch).await;
    add_submissions(&mut transaction, batch).await;
    transaction.commit().await
}

async fn add_players(transaction: &mut Transaction<'_>, batch: &Batch) {
    let sql = [
        "player (id, name, label, first_seen, connected_at, arrival, is_house) ",
        " ON CONFLICT (id) DO UPDATE
          SET connected_at = excluded.connected_at, arrival = excluded.arrival, is_house = excluded.is_house",
    ];
    transaction
        .insert(sql, batch.players.values().collect(), |values, row| {
            values
                .push_bind(row.id.0)
                .push_bind(row.player.name())
                .push_bind(row.player.as_str())
                .push_bind(rfc3339(row.first_seen))
                .push_bind(rfc3339(row.connected_at))
                .push_bind(row.arrival)
                .push_bind(row.is_house);
        })
        .await;
}

async fn add_tournaments(transaction: &mut Transaction<'_>, batch: &Batch) {
    let sql = [
        "tournament (seq, id, name, game, format, clock, seed, status, created_at, launch, rules) ",
        " ON CONFLICT (seq) DO UPDATE SET clock = excluded.clock, rules = excluded.rules,
                                          launch = coalesce(excluded.launch, launch)",
    ];
    transaction
        .insert(sql, batch.tournaments.iter().collect(), |values, row| {
            let rules = &row.rules;
            values
                .push_bind(row.seq.0)
                .push_bind(&row.id)
                .push_bind(&rules.name)
                .push_bind(rules.game.as_str())
                .push_bind(rules.format.as_str())
                .push_bind(rules.clock.to_string())
                .push_bind(rules.seed as i64)
                .push_bind(Status::Running.as_str())
                .push_bind(rfc3339(row.created_at))
                .push_bind(row.launch.as_ref().map(to_json))
                .push_bind(to_json(rules));
        })
        .await;
    for (seq, (status, failure)) in &batch.statuses {
        transaction
            .update("UPDATE tournament SET status = ")
            .await
            .push_bind(status.as_str())
            .push(", failure = ")
            .push_bind(failure)
            .push(" WHERE seq = ")
            .push_bind(seq.0);
    }
}

async fn add_books(transaction: &mut Transaction<'_>, batch: &Batch) {
    let sql = [
        "opening (tournament, number, moves, start_number, start_title, start) ",
        " ON CONFLICT (tournament, number) DO NOTHING",
    ];
    for (seq, book) in &batch.books {
        let entries = book.iter().zip(0_i64..).map(|(entry, number)| (seq.0, number, entry));
        transaction
            .insert(sql, entries.collect(), |values, (tournament, number, entry)| {
                let start = entry.start.as_deref();
                values
                    .push_bind(tournament)
                    .push_bind(number)
                    .push_bind(&entry.moves)
                    .push_bind(start.map(|start| start.number))
                    .push_bind(start.map(|start| &start.title))
                    .push_bind(start.map(|start| &start.position));
            })
            .await;
    }
}

async fn add_entrants(transaction: &mut Transaction<'_>, batch: &Batch) {
    let sql = [
        "entrant (tournament, rank, state) ",
        " ON CONFLICT (tournament, rank) DO UPDATE SET state = excluded.state",
    ];
    let entrants = batch.entrants.iter().collect();
    transaction
        .insert(sql, entrants, |values, ((tournament, rank), entrant)| {
            values
                .push_bind(tournament.0)
                .push_bind(*rank as i64)
                .push_bind(to_json(entrant));
        })
        .await;
}

async fn add_pairings(transaction: &mut Transaction<'_>, batch: &Batch) {
    let sql = [
        "encounter (tournament, id, round, sides, settled, played_to, progress) ",
        " ON CONFLICT (tournament, id) DO UPDATE
          SET settled = excluded.settled, played_to = excluded.played_to, progress = excluded.progress",
    ];
    let pairings = batch.pairings.iter().collect();
    transaction
        .insert(sql, pairings, |values, ((tournament, id), pairing)| {
            values
                .push_bind(tournament.0)
                .push_bind(id.0)
                .push_bind(pairing.round)
                .push_bind(to_json(&pairing.sides))
                .push_bind(pairing.counts.settled as i64)
                .push_bind(pairing.counts.played_to as i64)
                .push_bind(to_json(&pairing.counts));
        })
        .await;
}

async fn add_rating_points(transaction: &mut Transaction<'_>, batch: &Batch) {
    let sql = [
        "rating_point (tournament, player, pairs, at, elo, elo_low, elo_high) ",
        " ON CONFLICT (tournament, player, pairs) DO NOTHING",
    ];
    let points = batch.ratings.iter().collect();
    transaction
        .insert(sql, points, |values, ((tournament, player), point)| {
            values
                .push_bind(tournament.0)
                .push_bind(player.0)
                .push_bind(point.pairs as i64)
                .push_bind(rfc3339(point.at))
                .push_bind(point.elo)
                .push_bind(point.low)
                .push_bind(point.high);
        })
        .await;
}

async fn add_games(transaction: &mut Transaction<'_>, games: &[(i64, &FinishedGame)]) {
    let sql = [
        "game (seq, id, tournament, encounter, pair, leg, pair_id, seats, result, reason, opening_plies,
            opening_key, repeat, plies, started_at, finished_at, detail, stats, times_us, credits_us, infos, movers,
            moves) ",
        " ON CONFLICT (id) DO NOTHING",
    ];
    transaction
        .insert(sql, games.to_vec(), |values, (seq, game)| {
            let FinishedGame { transcript, result, .. } = game;
            values
                .push_bind(seq)
                .push_bind(game.id.to_string())
                .push_bind(game.tournament.0)
                .push_bind(game.key.pairing.0)
                .push_bind(game.key.number as i64)
                .push_bind(game.leg)
                .push_bind(game.set_id.to_string())
                .push_bind(game.seats.len() as i64)
                .push_bind(result.label.as_str())
                .push_bind(result.reason.as_str())
                .push_bind(transcript.opening_plies)
                .push_bind(game.opening_key as i64)
                .push_bind(game.repeat)
                .push_bind(transcript.plies())
                .push_bind(rfc3339(game.started_at))
                .push_bind(rfc3339(game.finished_at))
                .push_bind(&result.detail)
                .push_bind((!result.stats.is_empty()).then(|| to_json(&result.stats)))
                .push_bind(microseconds(transcript, |timing| timing.used))
                .push_bind(microseconds(transcript, |timing| timing.credit))
                .push_bind(infos(transcript))
                .push_bind(movers(transcript, game.seats.len()))
                .push_bind(to_json_array(transcript.moves.iter()));
        })
        .await;
}

fn microseconds(transcript: &Transcript, part: fn(&Timing) -> Duration) -> String {
    let times = transcript.timings.iter().map(|timing| part(timing).as_micros() as u64);
    to_json_array(times)
}

fn infos(transcript: &Transcript) -> Option<String> {
    let infos: Vec<_> = transcript
        .infos
        .iter()
        .map(|info| info.as_deref().unwrap_or("null"))
        .collect();
    (!infos.is_empty()).then(|| format!("[{}]", infos.join(",")))
}

/// Nothing is stored for seats that simply take turns.
fn movers(transcript: &Transcript, seats: usize) -> Option<String> {
    let in_turn = transcript
        .movers
        .iter()
        .enumerate()
        .all(|(ply, seat)| seat.index() == ply % seats);
    (!in_turn).then(|| to_json(&transcript.movers))
}

async fn add_seats(transaction: &mut Transaction<'_>, games: &[(i64, &FinishedGame)]) {
    let sql = [
        "seat (game, seat, player, place, score, fault, truncated, clock, log, refused_move) ",
        " ON CONFLICT (game, seat) DO NOTHING",
    ];
    let seats = games
        .iter()
        .flat_map(|&(seq, game)| (0..game.seats.len()).map(move |index| (seq, game, index)));
    transaction
        .insert(sql, seats.collect(), |values, &(seq, game, index)| {
            let seat = &game.seats[index];
            let result = game.result.seats[index];
            values
                .push_bind(seq)
                .push_bind(index as i64)
                .push_bind(seat.player.0)
                .push_bind(result.place)
                .push_bind(result.score)
                .push_bind(result.fault.map(|fault| fault.as_str()))
                .push_bind(result.truncated)
                .push_bind(seat.clock.to_string())
                .push_bind(&seat.log)
                .push_bind(&seat.refused_move);
        })
        .await;
}

async fn add_referee_records(transaction: &mut Transaction<'_>, games: &[(i64, &FinishedGame)]) {
    let sql = [
        "referee_game (game, seed, secret, last_frame, frames) ",
        " ON CONFLICT (game) DO NOTHING",
    ];
    let records = games
        .iter()
        .filter_map(|(seq, game)| Some((seq, game.referee.as_ref()?)));
    transaction
        .insert(sql, records.collect(), |values, (seq, record)| {
            let earlier_frames = &record.frames[..record.frames.len().saturating_sub(1)];
            values
                .push_bind(seq)
                .push_bind(record.deal.seed as i64)
                .push_bind(record.deal.secret as i64)
                .push_bind(to_json(&record.frames.last()))
                .push_bind(to_json(&earlier_frames));
        })
        .await;
}

async fn add_submissions(transaction: &mut Transaction<'_>, batch: &Batch) {
    let sql = [
        "submission (id, name, version, filename, sha256, size, status, created_at, finished_at, games, log) ",
        " ON CONFLICT (id) DO UPDATE
          SET status = excluded.status, finished_at = excluded.finished_at, games = excluded.games, log = excluded.log",
    ];
    transaction
        .insert(sql, batch.submissions.values().collect(), |values, submission| {
            values
                .push_bind(&submission.id)
                .push_bind(submission.bot.name())
                .push_bind(submission.version)
                .push_bind(&submission.filename)
                .push_bind(&submission.sha256)
                .push_bind(submission.size as i64)
                .push_bind(submission.status.as_str())
                .push_bind(&submission.created_at)
                .push_bind(&submission.finished_at)
                .push_bind(submission.games.as_ref().map(to_json))
                .push_bind(submission.log.as_deref().unwrap_or_default());
        })
        .await;
    let sql = ["archive (submission, bytes) ", " ON CONFLICT (submission) DO NOTHING"];
    transaction
        .insert(sql, batch.archives.iter().collect(), |values, (id, bytes)| {
            values.push_bind(id).push_bind(bytes);
        })
        .await;
}

/// Logs that came after their games had ended.
async fn add_logs(transaction: &mut Transaction<'_>, batch: &Batch) {
    for ((game_id, seat), log) in &batch.logs {
        transaction
            .update("UPDATE seat SET log = ")
            .await
            .push_bind(log)
            .push(" WHERE log IS NULL AND seat = ")
            .push_bind(seat.0)
            .push(" AND game = (SELECT seq FROM game WHERE id = ")
            .push_bind(game_id)
            .push(")");
    }
}
