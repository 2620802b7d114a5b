//! A ladder's deadline, as people write it and read it.

use std::str::FromStr;

use fairply_competition::{Status, Tournament, wording::short_time};
use fairply_protocol::excerpt;
use jiff::{Timestamp, civil, tz::Offset};

/// A moment, typed with its date and its time of day. Without an offset it is in UTC.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Deadline(pub Timestamp);

impl FromStr for Deadline {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // A date alone could mean the start of that day or its end.
        let in_utc = || {
            let local = text.parse::<civil::DateTime>().ok().filter(|_| text.contains(':'))?;
            Offset::UTC.to_timestamp(local).ok()
        };
        text.parse().ok().or_else(in_utc).map(Self).ok_or_else(|| {
            format!(
                "`{}` is not a deadline; write a date, a time and its offset from UTC, as in 2027-03-31T23:59+02:00",
                excerpt(text)
            )
        })
    }
}

impl Deadline {
    /// When it is, and how long that is from now.
    pub fn describe(self) -> String {
        let seconds_left = self.0.as_second() - Timestamp::now().as_second();
        let status = if seconds_left > 0 {
            Status::Running
        } else {
            Status::Finished
        };
        describe(&short_time(&self.0.to_string()), seconds_left, status)
    }
}

/// When `ladder` closes and how long that is from now, if it has a deadline.
pub fn deadline_text(ladder: &Tournament) -> Option<String> {
    let deadline = ladder.closes_at.as_ref()?;
    let seconds_left = deadline.parse::<Timestamp>().ok()?.as_second() - Timestamp::now().as_second();
    Some(describe(&short_time(deadline), seconds_left, ladder.status))
}

fn describe(deadline: &str, seconds_left: i64, status: Status) -> String {
    let minutes = (seconds_left + 59) / 60;
    let left = match minutes {
        1.. if status != Status::Running => return format!("closed before its deadline of {deadline} UTC"),
        _ if status != Status::Running => return format!("its deadline was {deadline} UTC"),
        ..=0 => return format!("its deadline was {deadline} UTC, and the last games are being played"),
        1..60 => format!("{minutes} min"),
        60..2880 => format!("{} h {} min", minutes / 60, minutes % 60),
        _ => format!("{} days {} h", minutes / 1440, minutes % 1440 / 60),
    };
    format!("closes at {deadline} UTC, with {left} left")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deadline_needs_a_time_of_day() {
        let read = |text: &str| text.parse::<Deadline>().map(|deadline| deadline.0.to_string());
        assert_eq!(read("2027-03-31T23:59+02:00").unwrap(), "2027-03-31T21:59:00Z");
        assert_eq!(read("2027-03-31 23:59").unwrap(), "2027-03-31T23:59:00Z");
        for text in ["2027-03-31", "7d", "31/3/2027 23:59"] {
            assert!(read(text).is_err(), "{text}");
        }
    }

    #[test]
    fn the_time_left_is_rounded_up() {
        let text = |seconds| describe("noon", seconds, Status::Running);
        assert_eq!(text(1), "closes at noon UTC, with 1 min left");
        assert_eq!(text(3601), "closes at noon UTC, with 1 h 1 min left");
        assert_eq!(text(3 * 86_400 + 7200), "closes at noon UTC, with 3 days 2 h left");
        assert!(text(0).contains("last games"));
    }
}
