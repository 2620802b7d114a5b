//! A ladder as it stood at an earlier time.

use std::collections::HashMap;

use fairply_competition::{Format, PairingId, RecordedGame, Recount, SetKey};
use futures::TryStreamExt;
use jiff::Timestamp;
use sqlx::Row;

use crate::{
    columns::parse,
    error::{Error, Result},
    filter,
    history::History,
    ids::TournamentSeq,
    tournaments::{ReportOptions, StoredTournament, attempt_scores, seat_result},
};

impl History {
    /// The state of the tournament in this row: now, or at the time that `options` name.
    pub async fn stored_for(&self, seq: TournamentSeq, options: &ReportOptions) -> Result<StoredTournament> {
        let stored = self.stored(seq).await?;
        match &options.until {
            None => Ok(stored),
            Some(until) if stored.saved.rules.format == Format::Ladder => {
                self.rewind(stored, &filter::until(until)?).await
            }
            Some(_) => Err(Error::Invalid(
                "`until` is for ladders; for another tournament's games up to a time, use `fairply ratings --until`"
                    .into(),
            )),
        }
    }

    async fn rewind(&self, mut ladder: StoredTournament, until: &str) -> Result<StoredTournament> {
        let players: HashMap<_, _> = self
            .players()
            .await?
            .into_iter()
            .map(|row| (row.player.clone(), row))
            .collect();
        let mut db = self.connection().await?;
        if ladder.saved.rules.is_contest() {
            ladder.attempts = attempt_scores(&mut db, ladder.seq, &ladder.saved.pairings, Some(until)).await?;
        }
        let sides: HashMap<_, _> = ladder
            .saved
            .pairings
            .iter()
            .map(|it| (it.id, it.sides.clone()))
            .collect();
        let seats = ladder.saved.rules.seats;

        // By entrant, when it last began a set.
        let mut last_began = vec![Timestamp::MIN; ladder.saved.entrants.len()];
        let mut recount = Recount::new(ladder.saved);
        let query = sqlx::query(
            "SELECT g.encounter, g.pair, g.leg, g.started_at, s.place, s.score, s.fault, s.truncated
             FROM game g CROSS JOIN seat s ON s.game = g.seq
             WHERE g.tournament = ? AND g.finished_at <= ? ORDER BY g.seq, s.seat",
        );
        let mut rows = query.bind(ladder.seq.0).bind(until).fetch(&mut *db);
        let mut results = Vec::new();
        while let Some(row) = rows.try_next().await? {
            results.push(seat_result(&row)?);
            if results.len() < seats {
                continue;
            }
            let game = RecordedGame {
                key: SetKey {
                    pairing: PairingId(row.try_get("encounter")?),
                    number: row.try_get("pair")?,
                },
                leg: row.try_get("leg")?,
                seats: results.drain(..).collect(),
                moves_hash: None,
            };
            // A pairing that is newer than the state that was read has no place in it.
            let Some(sides) = sides.get(&game.key.pairing) else {
                continue;
            };
            recount.add(&game);
            for &entrant in sides.iter().filter(|_| game.leg == 0) {
                last_began[entrant] = last_began[entrant].max(parse("a time", row.try_get("started_at")?)?);
            }
        }
        ladder.saved = recount.finish();

        let then: Timestamp = parse("a time", until)?;
        for (index, entrant) in ladder.saved.entrants.iter_mut().enumerate() {
            if entrant.withdrawn_at.as_deref().is_some_and(|at| at > until) {
                entrant.withdrawn = None;
            }
            match players.get(&entrant.player).filter(|player| player.first_seen <= then) {
                None => drop(ladder.not_yet_joined.insert(index)),
                Some(player) if player.connected_at <= then => {
                    ladder.last_connected[index] = player.connected_at.as_millisecond();
                }
                // Only its last connection is stored, so its last set stands for the one before.
                Some(player) => {
                    ladder.last_connected[index] = player.first_seen.max(last_began[index]).as_millisecond()
                }
            }
        }
        Ok(ladder)
    }
}
