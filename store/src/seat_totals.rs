//! What each player's games add up to, so that its record is read without them.

use std::collections::BTreeMap;

use crate::{batch::FinishedGame, selection::SeatOutcome, transaction::Transaction};

/// What the games of one row of `seat_total` have in common.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Kind {
    player: i64,
    tournament: i64,
    /// 0 if it played alone.
    opponent: i64,
    seat: u8,
    outcome: u8,
    fault: &'static str,
    seats: u8,
}

#[derive(Debug, Default)]
struct Total {
    games: i64,
    scores: f64,
    places: i64,
    last_game: i64,
}

/// Each other player's seat, and how the game went for `seat` against it.
fn opponents(game: &FinishedGame, seat: usize) -> Vec<(i64, SeatOutcome)> {
    let own = game.result.seats[seat];
    let others = game.seats.iter().zip(&game.result.seats);
    let others = others.filter(|(other, _)| other.player != game.seats[seat].player);
    let outcome = |place: u8| SeatOutcome::ALL[(1 + place.cmp(&own.place) as i8) as usize];
    let mut opponents = Vec::from_iter(others.map(|(other, result)| (other.player.0, outcome(result.place))));
    if opponents.is_empty() {
        opponents.push((0, own.fault.map_or(SeatOutcome::Win, |_| SeatOutcome::Loss)));
    }
    opponents
}

/// Adds `games`, which have their numbers. A row that has them already is left as it is.
pub(crate) async fn add_seat_totals(transaction: &mut Transaction<'_>, games: &[(i64, &FinishedGame)]) {
    let mut totals = BTreeMap::<Kind, Total>::new();
    for &(seq, game) in games {
        for (seat, result) in game.result.seats.iter().enumerate() {
            for (opponent, outcome) in opponents(game, seat) {
                let kind = Kind {
                    player: game.seats[seat].player.0,
                    tournament: game.tournament.0,
                    opponent,
                    seat: seat as u8,
                    outcome: outcome as u8,
                    fault: result.fault.map_or("", |fault| fault.as_str()),
                    seats: game.seats.len() as u8,
                };
                let total = totals.entry(kind).or_default();
                total.games += 1;
                total.scores += result.score;
                total.places += i64::from(result.place);
                total.last_game = seq;
            }
        }
    }
    let sql = [
        "seat_total (player, tournament, opponent, seat, outcome, fault, seats, games, scores, places, last_game) ",
        " ON CONFLICT DO UPDATE
          SET games = games + excluded.games, scores = scores + excluded.scores, places = places + excluded.places,
              last_game = excluded.last_game
          WHERE last_game < excluded.last_game",
    ];
    let insert = transaction.insert(sql, totals.into_iter().collect(), |values, (kind, total)| {
        values
            .push_bind(kind.player)
            .push_bind(kind.tournament)
            .push_bind(kind.opponent)
            .push_bind(kind.seat)
            .push_bind(kind.outcome)
            .push_bind(kind.fault)
            .push_bind(kind.seats)
            .push_bind(total.games)
            .push_bind(total.scores)
            .push_bind(total.places)
            .push_bind(total.last_game);
    });
    insert.await;
}
