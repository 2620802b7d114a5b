//! Which games are wanted, and how to find them by an index.

use fairply_match::ResultLabel;
use fairply_protocol::{Player, excerpt};
use jiff::{SignedDuration, Timestamp, civil, tz::Offset};
use sqlx::SqliteConnection;

use crate::{
    columns::rfc3339,
    error::{Error, Result},
    game_keys::game_key,
    ids::find_tournament,
    selection::{SeatOutcome, Selection, WantedResult},
};

/// The filters of `history` and `GET /games`, as typed. A game must pass all that are given.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
pub struct Filter {
    /// A tournament's id, a unique start or end of one, or its name.
    pub tournament: Option<String>,
    /// A player. A bare name matches all its versions.
    pub bot: Option<String>,
    /// The other player.
    pub opponent: Option<String>,
    /// A game's spec.
    pub game: Option<String>,
    /// `1-0`, `0-1` or `1/2-1/2`; `draw`; `solved`, `unsolved` or `ranked`; or, for `bot`, `win` or `loss`.
    pub result: Option<String>,
    /// Why the game ended.
    pub reason: Option<String>,
    /// The earliest finish: an RFC 3339 time, a date in UTC, or an age such as `2h` or `7d`.
    pub since: Option<String>,
    /// The latest finish. A date includes that whole day, and a time without a fraction that whole second.
    pub until: Option<String>,
    /// The time control, such as `150ms` or `10s+100ms`.
    pub clock: Option<String>,
    /// A number of seats, or `any`. The default is 2, unless `game`, `tournament` or `result` asks for others.
    pub seats: Option<String>,
    /// A tournament to leave out, named as for `tournament`. It may be given several times.
    #[cfg_attr(feature = "openapi", param(required = false))]
    pub exclude_tournament: Vec<String>,
}

impl Filter {
    /// The name in a query of the one filter that can be repeated.
    pub const EXCLUDE_TOURNAMENT: &str = "exclude_tournament";
    /// The value of `seats` that lets every game pass.
    pub const ANY_SEATS: &str = "any";

    /// Every filter that has one value, by its name in a query.
    pub fn fields(&mut self) -> [(&'static str, &mut Option<String>); 10] {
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
            ("seats", &mut self.seats),
        ]
    }

    /// The same filters for a table or a page, which show games of any number of seats unless told otherwise.
    pub fn with_any_seats_by_default(&self) -> Self {
        Self {
            seats: self.seats.clone().or_else(|| Some(Self::ANY_SEATS.to_owned())),
            ..self.clone()
        }
    }

    /// The filters that are given, as the pairs of a query.
    pub fn pairs(&self) -> Vec<(&'static str, String)> {
        let mut copy = self.clone();
        let single = copy
            .fields()
            .into_iter()
            .filter_map(|(name, value)| Some((name, value.take()?)));
        single
            .chain(
                self.exclude_tournament
                    .iter()
                    .map(|id| (Self::EXCLUDE_TOURNAMENT, id.clone())),
            )
            .collect()
    }

    /// Checks the filters, and turns names into row ids.
    pub(crate) async fn resolve(&self, db: &mut SqliteConnection) -> Result<Selection> {
        let mut selection = Selection {
            reason: self
                .reason
                .as_deref()
                .map(str::parse)
                .transpose()
                .map_err(Error::Invalid)?,
            since: self
                .since
                .as_deref()
                .map(|text| time("since", text, civil::Time::MIN))
                .transpose()?,
            until: self.until.as_deref().map(until).transpose()?,
            result: self
                .result
                .as_deref()
                .map(|text| result(text, self.bot.is_some()))
                .transpose()?,
            bots: players(db, self.bot.as_deref()).await?,
            opponents: players(db, self.opponent.as_deref()).await?,
            clock: self
                .clock
                .as_deref()
                .map(str::parse)
                .transpose()
                .map_err(|why| Error::Invalid(format!("{why}")))?,
            seats: None,
            tournaments: None,
            excluded: Vec::new(),
        };
        selection.seats = match (&self.seats, selection.result) {
            (Some(text), _) => seats(text)?,
            (None, Some(WantedResult::Label(_))) => None,
            (None, _) if self.game.is_some() || self.tournament.is_some() => None,
            // Released clients read `bots` as two names.
            (None, _) => Some(2),
        };
        for tournament in &self.exclude_tournament {
            selection.excluded.push(find_tournament(db, tournament).await?.0);
        }
        if let Some(game) = &self.game {
            let game = game_key(db, game).await?;
            let query = sqlx::query_scalar("SELECT seq FROM tournament WHERE game = ?").bind(game.as_str());
            selection.tournaments = Some(query.fetch_all(&mut *db).await?);
        }
        if let Some(tournament) = &self.tournament {
            let seq = find_tournament(db, tournament).await?.0;
            let fits_game = selection.tournaments.is_none_or(|of_game| of_game.contains(&seq));
            selection.tournaments = Some(Vec::from_iter(fits_game.then_some(seq)));
        }
        Ok(selection)
    }
}

async fn players(db: &mut SqliteConnection, text: Option<&str>) -> Result<Option<Vec<i64>>> {
    let Some(text) = text else { return Ok(None) };
    let player: Player = text
        .trim()
        .parse()
        .map_err(|error| Error::Invalid(format!("{error}")))?;
    let query = sqlx::query_scalar("SELECT id FROM player WHERE name = ?1 OR label = ?1").bind(player.as_str());
    Ok(Some(query.fetch_all(db).await?))
}

fn result(text: &str, has_bot: bool) -> Result<WantedResult> {
    let word = text.trim().to_ascii_lowercase();
    let label = ResultLabel::parse(&word);
    match (word.as_str(), label) {
        (_, Some(label)) => Ok(WantedResult::Label(label)),
        ("draw", _) => Ok(WantedResult::Label(ResultLabel::Draw)),
        ("win", _) if has_bot => Ok(WantedResult::ForBot(SeatOutcome::Win)),
        ("loss", _) if has_bot => Ok(WantedResult::ForBot(SeatOutcome::Loss)),
        _ => {
            let remedy = "use 1-0, 0-1, 1/2-1/2, draw, solved or unsolved, or with a bot also win or loss";
            Err(Error::Invalid(format!(
                "`{}` is not a result to filter by; {remedy}",
                excerpt(text)
            )))
        }
    }
}

/// The number of seats that `text` asks for, or `None` for any.
fn seats(text: &str) -> Result<Option<u8>> {
    match text.trim().parse() {
        Ok(count @ 1..=16) => Ok(Some(count)),
        _ if text.trim().eq_ignore_ascii_case(Filter::ANY_SEATS) => Ok(None),
        _ => Err(Error::Invalid(format!(
            "`{}` is not a number of seats; write any, or 1 to 16",
            excerpt(text)
        ))),
    }
}

/// The last moment that `text`, as an `until`, takes in.
pub(crate) fn until(text: &str) -> Result<String> {
    time("until", text, civil::Time::MAX)
}

/// A time in the stored form. A bare date stands for `time_of_day` on that day, and a time without a fraction has its
/// fraction.
fn time(filter: &str, text: &str, time_of_day: civil::Time) -> Result<String> {
    let text = text.trim();
    let age = || {
        let units = [("s", 1), ("m", 60), ("h", 3600), ("d", 86_400)];
        let (count, seconds) = units
            .into_iter()
            .find_map(|(unit, size)| Some((text.strip_suffix(unit)?, size)))?;
        Timestamp::now()
            .checked_sub(SignedDuration::from_secs(
                i64::from(count.parse::<u32>().ok()?) * seconds,
            ))
            .ok()
    };
    let in_utc = || {
        let local = match text.parse::<civil::Date>() {
            Ok(date) if !text.contains(['T', 't', ' ']) => date.to_datetime(time_of_day),
            _ => text.parse().ok()?,
        };
        // The last day that can be written has no end that fits a timestamp.
        Some(Offset::UTC.to_timestamp(local).unwrap_or(if local.year() > 0 {
            Timestamp::MAX
        } else {
            Timestamp::MIN
        }))
    };
    let with_fraction = |time: Timestamp| {
        if text.contains(['.', ',']) {
            return time;
        }
        Timestamp::new(time.as_second(), time_of_day.subsec_nanosecond()).unwrap_or(time)
    };
    text.parse()
        .ok()
        .or_else(in_utc)
        .map(with_fraction)
        .or_else(age)
        .map(rfc3339)
        .ok_or_else(|| {
            let remedy = "write 2026-01-31, 2026-01-31T09:00:00Z, or an age such as 2h or 7d";
            Error::Invalid(format!("{filter}: `{}` is not a time; {remedy}", excerpt(text)))
        })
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
            (
                "2026-01-31T09:30:00.25+02:00",
                civil::Time::MIN,
                "2026-01-31T07:30:00.250Z",
            ),
        ] {
            assert_eq!(time("since", text, time_of_day).unwrap(), stored);
        }
        assert!(
            time("until", "9999-12-31", civil::Time::MAX)
                .unwrap()
                .starts_with("9999-")
        );
        assert!(time("since", "2d", civil::Time::MIN).unwrap() < time("since", "47h", civil::Time::MIN).unwrap());
        for text in ["", "yesterday", "01/02/2026", "2026-13-01", "'; --"] {
            assert!(time("since", text, civil::Time::MIN).is_err(), "{text}");
        }
    }
}
