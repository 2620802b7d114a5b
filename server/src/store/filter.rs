//! Which games are wanted, and how to find them by an index.

use fairply_games::{Outcome, Seat, Spec};
use fairply_protocol::{Clock, Player, Reason, excerpt};
use jiff::{SignedDuration, Timestamp, civil, tz::Offset};
use sqlx::SqliteConnection;

use super::tournaments::find_tournament;
use crate::{Error, Result, time::rfc3339};

/// The filters of `history` and `GET /games`, as typed. A game must pass all that are given.
#[derive(Debug, Clone, Default, PartialEq, Eq, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    /// A tournament's id, a unique start or end of one, or its name.
    pub tournament: Option<String>,
    /// A player. A bare name matches all its versions.
    pub bot: Option<String>,
    /// The other player.
    pub opponent: Option<String>,
    /// A game's spec.
    pub game: Option<String>,
    /// `1-0`, `0-1` or `1/2-1/2`; `draw`; or, for `bot`, `win` or `loss`.
    pub result: Option<String>,
    /// Why the game ended.
    pub reason: Option<String>,
    /// The earliest finish: an RFC 3339 time, a date in UTC, or an age such as `2h` or `7d`.
    pub since: Option<String>,
    /// The latest finish. A date includes that whole day, and a time without a fraction that whole second.
    pub until: Option<String>,
    /// The time control, such as `150ms` or `10s+100ms`.
    pub clock: Option<String>,
    /// A tournament to leave out, named as for `tournament`. It may be given several times.
    #[param(required = false)]
    pub exclude_tournament: Vec<String>,
}

impl Filter {
    /// The name in a query of the one filter that can be repeated.
    pub(crate) const EXCLUDE_TOURNAMENT: &str = "exclude_tournament";

    /// Every filter that has one value, by its name in a query.
    pub fn fields(&mut self) -> [(&'static str, &mut Option<String>); 9] {
        [
            ("tournament", &mut self.tournament),
            ("bot", &mut self.bot),
            ("opponent", &mut self.opponent),
            ("game", &mut self.game),
            ("result", &mut self.result),
            ("reason", &mut self.reason),
            ("since", &mut self.since),
            ("until", &mut self.until),
            ("clock", &mut self.clock),
        ]
    }

    /// The filters that are given, as the pairs of a query.
    pub fn pairs(&self) -> Vec<(&'static str, String)> {
        let mut copy = self.clone();
        let single = copy.fields().into_iter().filter_map(|(name, value)| Some((name, value.take()?)));
        single.chain(self.exclude_tournament.iter().map(|id| (Self::EXCLUDE_TOURNAMENT, id.clone()))).collect()
    }

    /// Checks the filters, and turns names into row ids.
    pub(super) async fn resolve(&self, db: &mut SqliteConnection) -> Result<Selection> {
        let mut selection = Selection {
            reason: self.reason.as_deref().map(str::parse).transpose().map_err(Error::Invalid)?,
            since: self.since.as_deref().map(|text| time("since", text, civil::Time::MIN)).transpose()?,
            until: self.until.as_deref().map(|text| time("until", text, civil::Time::MAX)).transpose()?,
            result: self.result.as_deref().map(|text| result(text, self.bot.is_some())).transpose()?,
            bots: players(db, self.bot.as_deref()).await?,
            opponents: players(db, self.opponent.as_deref()).await?,
            clock: self.clock.as_deref().map(str::parse).transpose().map_err(|why| Error::Invalid(format!("{why}")))?,
            tournaments: None,
            excluded: Vec::new(),
        };
        for tournament in &self.exclude_tournament {
            selection.excluded.push(find_tournament(db, tournament).await?);
        }
        if let Some(game) = &self.game {
            let spec: Spec = game.parse().map_err(|error| Error::Invalid(format!("{error}")))?;
            let query = sqlx::query_scalar("SELECT seq FROM tournament WHERE game = ?").bind(spec.as_str());
            selection.tournaments = Some(query.fetch_all(&mut *db).await?);
        }
        if let Some(tournament) = &self.tournament {
            let seq = find_tournament(db, tournament).await?;
            let fits_game = selection.tournaments.is_none_or(|of_game| of_game.contains(&seq));
            selection.tournaments = Some(Vec::from_iter(fits_game.then_some(seq)));
        }
        Ok(selection)
    }
}

async fn players(db: &mut SqliteConnection, text: Option<&str>) -> Result<Option<Vec<i64>>> {
    let Some(text) = text else { return Ok(None) };
    let player: Player = text.parse().map_err(|error| Error::Invalid(format!("{error}")))?;
    let query = sqlx::query_scalar("SELECT id FROM player WHERE name = ?1 OR label = ?1").bind(player.as_str());
    Ok(Some(query.fetch_all(db).await?))
}

/// The outcomes that `text` asks for, when the filter's bot sits in seat 0 and in seat 1.
fn result(text: &str, has_bot: bool) -> Result<[Outcome; 2]> {
    match text.trim().to_ascii_lowercase().as_str() {
        "draw" => Ok([Outcome::Draw; 2]),
        "win" if has_bot => Ok(Seat::BOTH.map(Outcome::Win)),
        "loss" if has_bot => Ok(Seat::BOTH.map(|seat| Outcome::Win(seat.other()))),
        other => other.parse().map(|outcome| [outcome; 2]).map_err(|_| {
            let remedy = "use 1-0, 0-1, 1/2-1/2 or draw, or with a bot also win or loss";
            Error::Invalid(format!("`{}` is not a result to filter by; {remedy}", excerpt(text)))
        }),
    }
}

/// A time in the stored form. A bare date stands for `time_of_day` on that day, and a time without a fraction has its
/// fraction.
fn time(filter: &str, text: &str, time_of_day: civil::Time) -> Result<String> {
    let text = text.trim();
    let age = || {
        let units = [("s", 1), ("m", 60), ("h", 3600), ("d", 86_400)];
        let (count, seconds) = units.into_iter().find_map(|(unit, size)| Some((text.strip_suffix(unit)?, size)))?;
        Timestamp::now().checked_sub(SignedDuration::from_secs(i64::from(count.parse::<u32>().ok()?) * seconds)).ok()
    };
    let in_utc = || {
        let local = match text.parse::<civil::Date>() {
            Ok(date) if !text.contains(['T', 't', ' ']) => date.to_datetime(time_of_day),
            _ => text.parse().ok()?,
        };
        // The last day that can be written has no end that fits a timestamp.
        Some(Offset::UTC.to_timestamp(local).unwrap_or(if local.year() > 0 { Timestamp::MAX } else { Timestamp::MIN }))
    };
    let with_fraction = |time: Timestamp| match text.contains(['.', ',']) {
        true => time,
        false => Timestamp::new(time.as_second(), time_of_day.subsec_nanosecond()).unwrap_or(time),
    };
    text.parse().ok().or_else(in_utc).map(with_fraction).or_else(age).map(rfc3339).ok_or_else(|| {
        let remedy = "write 2026-01-31, 2026-01-31T09:00:00Z, or an age such as 2h or 7d";
        Error::Invalid(format!("{filter}: `{}` is not a time; {remedy}", excerpt(text)))
    })
}

/// A checked [`Filter`]. It holds only row ids, fixed words and times written here, so it can go into SQL as it is.
#[derive(Debug)]
pub(super) struct Selection {
    tournaments: Option<Vec<i64>>,
    excluded: Vec<i64>,
    clock: Option<Clock>,
    bots: Option<Vec<i64>>,
    opponents: Option<Vec<i64>>,
    result: Option<[Outcome; 2]>,
    reason: Option<Reason>,
    since: Option<String>,
    until: Option<String>,
}

fn list<T: ToString>(items: &[T]) -> String {
    items.iter().map(T::to_string).collect::<Vec<_>>().join(",")
}

impl Selection {
    /// The condition on the game `alias`, given that the filter's bot sits in `seat`.
    pub fn condition(&self, alias: &str, seat: Seat) -> String {
        let among = |column: &str, ids: &Option<Vec<i64>>| Some(format!("{column} IN ({})", list(ids.as_ref()?)));
        // Naming every value of the other column lets one index serve both filters.
        let ending = self.result.is_some() || self.reason.is_some();
        let reasons = self.reason.map_or(Reason::STORED.to_vec(), |reason| vec![reason]);
        let outcomes = [Outcome::Win(Seat::First), Outcome::Win(Seat::Second), Outcome::Draw];
        let results = self.result.map_or(outcomes.to_vec(), |by_seat| vec![by_seat[seat.index()]]);
        let reasons: Vec<_> = reasons.iter().map(|reason| format!("'{reason}'")).collect();
        let results: Vec<_> = results.iter().map(|result| format!("'{}'", result.as_str())).collect();
        let terms = [
            among("tournament", &self.tournaments),
            (!self.excluded.is_empty()).then(|| format!("tournament NOT IN ({})", list(&self.excluded))),
            self.clock.map(|clock| format!("clock = '{clock}'")),
            among(&format!("player{}", seat.index()), &self.bots),
            among(&format!("player{}", seat.other().index()), &self.opponents),
            ending.then(|| format!("reason IN ({})", list(&reasons))),
            ending.then(|| format!("result IN ({})", list(&results))),
            self.since.as_ref().map(|since| format!("finished_at >= '{since}'")),
            self.until.as_ref().map(|until| format!("finished_at <= '{until}'")),
        ];
        terms.into_iter().flatten().fold("true".to_owned(), |all, term| format!("{all} AND {alias}.{term}"))
    }

    /// The condition on the game `alias`, whichever seat the filter's bot sits in.
    pub fn either_seat(&self, alias: &str) -> String {
        let conditions: Vec<_> = self.seats().iter().map(|&seat| self.condition(alias, seat)).collect();
        format!("({})", conditions.join(" OR "))
    }

    fn seats(&self) -> &'static [Seat] {
        if self.bots.is_some() || self.opponents.is_some() { &Seat::BOTH } else { &[Seat::First] }
    }

    /// Whether a name or a game that was never stored leaves nothing to find.
    pub fn is_empty(&self) -> bool {
        [&self.tournaments, &self.bots, &self.opponents].into_iter().flatten().any(Vec::is_empty)
    }

    /// A query for the `seq` of the newest `limit` games before the game `cursor`, and the order to show them in.
    ///
    /// Without statistics SQLite cannot tell which index is narrowest, so the choice is made here.
    pub fn newest(&self, cursor: Option<i64>, limit: usize) -> (String, &'static str) {
        let index = |seat: Seat| match self {
            Self { bots: Some(_), .. } => ["game_by_player0", "game_by_player1"][seat.index()],
            Self { opponents: Some(_), .. } => ["game_by_player1", "game_by_player0"][seat.index()],
            Self { tournaments: Some(_), .. } => "game_by_tournament",
            Self { since: Some(_), .. } | Self { until: Some(_), .. } => "game_by_time",
            Self { result: Some(_), .. } | Self { reason: Some(_), .. } => "game_by_ending",
            _ => "",
        };
        let by_time = index(Seat::First) == "game_by_time";
        let order = if by_time { "g.finished_at DESC, g.seq DESC" } else { "g.seq DESC" };
        let before = match cursor {
            None => "true".to_owned(),
            Some(seq) if by_time => {
                format!("(g.finished_at, g.seq) < (SELECT finished_at, seq FROM game WHERE seq = {seq})")
            }
            Some(seq) => format!("g.seq < {seq}"),
        };
        let side = |&seat: &Seat| {
            let by = if index(seat).is_empty() { String::new() } else { format!("INDEXED BY {}", index(seat)) };
            let condition = self.condition("g", seat);
            format!(
                "SELECT * FROM (SELECT seq FROM game g {by} WHERE {before} AND {condition} ORDER BY {order} LIMIT {limit})"
            )
        };
        (self.seats().iter().map(side).collect::<Vec<_>>().join(" UNION ALL "), order)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_as_people_write_them() {
        for (text, time_of_day, stored) in [
            ("2026-01-31", civil::Time::MIN, "2026-01-31T00:00:00.000Z"),
            ("2026-01-31", civil::Time::MAX, "2026-01-31T23:59:59.999Z"),
            ("2026-01-31 09:30", civil::Time::MIN, "2026-01-31T09:30:00.000Z"),
            ("2026-01-31 09:30:07", civil::Time::MAX, "2026-01-31T09:30:07.999Z"),
            ("2026-01-31T09:30:07Z", civil::Time::MAX, "2026-01-31T09:30:07.999Z"),
            ("2026-01-31T09:30:07.000Z", civil::Time::MAX, "2026-01-31T09:30:07.000Z"),
            ("2026-01-31T09:30:00.25+02:00", civil::Time::MIN, "2026-01-31T07:30:00.250Z"),
        ] {
            assert_eq!(time("since", text, time_of_day).unwrap(), stored);
        }
        assert!(time("until", "9999-12-31", civil::Time::MAX).unwrap().starts_with("9999-"));
        assert!(time("since", "2d", civil::Time::MIN).unwrap() < time("since", "47h", civil::Time::MIN).unwrap());
        for text in ["", "yesterday", "01/02/2026", "2026-13-01", "'; --"] {
            assert!(time("since", text, civil::Time::MIN).is_err(), "{text}");
        }
    }
}
