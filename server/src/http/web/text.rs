//! Numbers, times and addresses, as pages write them.

pub use fairply_competition::wording::short_time;
use fairply_match::{ResultLabel, SeatId};
use fairply_protocol::shortened;
use fairply_store::Game;
use serde_json::{Map, Value};

/// A duration to about three figures, such as `0.42 ms`, `150 ms`, `1.50 s` or `2:05`.
pub fn millis(ms: f64) -> String {
    match ms {
        ..0.995 => format!("{ms:.2} ms"),
        ..99.95 => format!("{ms:.1} ms"),
        ..999.5 => format!("{ms:.0} ms"),
        ..9995.0 => format!("{:.2} s", ms / 1000.0),
        ..59_950.0 => format!("{:.1} s", ms / 1000.0),
        _ => {
            let seconds = (ms / 1000.0).round() as u64;
            format!("{}:{:02}", seconds / 60, seconds % 60)
        }
    }
}

/// Points such as `0`, `½` or `1,207½`.
pub fn points(points: f64) -> String {
    let whole = fairply_competition::wording::grouped(points as u64);
    match (points as u64, points.fract() > 0.0) {
        (_, false) => whole,
        (0, true) => "½".to_owned(),
        (_, true) => whole + "½",
    }
}

/// A share as a whole percentage. Only all is 100%, and only nothing is 0%.
pub fn percent(share: f64) -> String {
    let percent = if share > 0.0 && share < 1.0 {
        (share * 100.0).clamp(1.0, 99.0)
    } else {
        share * 100.0
    };
    format!("{percent:.0}%")
}

/// What `seat` took in `game`: its points in a built-in game, and otherwise the referee's score.
pub fn score(game: &Game, seat: SeatId) -> String {
    if game.game.is_built_in() {
        points(game.scores[seat.index()])
    } else {
        game.score_text(seat)
    }
}

/// A game's result, such as `1–0`, `½–½` or `solved`. With more seats it is their places, and with one its score.
pub fn result(game: &Game) -> String {
    match ResultLabel::parse(&game.result) {
        Some(ResultLabel::Ranked) if game.bots.len() == 1 => game.score_text(SeatId(0)),
        Some(ResultLabel::Ranked) => Vec::from_iter(game.places.iter().map(u8::to_string)).join("·"),
        _ => game.result.replace("1/2", "½").replace('-', "–"),
    }
}

/// A move, which may be a long text, cut to fit a line.
pub fn short_move(played: &str) -> String {
    shortened(played, 80)
}

/// Why a game ended, in a word or two. The set of reasons is open.
pub fn reason(reason: &str) -> String {
    match reason {
        "normal" => "by the rules".to_owned(),
        "max_plies" => "ply limit".to_owned(),
        "resign" => "resignation".to_owned(),
        other => other.replace('_', " "),
    }
}

/// The names and values of what was said with the turn at this index of `game`.
pub fn info_fields(game: &Game, index: usize) -> Vec<(String, String)> {
    let Some(Some(info)) = game.info.get(index) else {
        return Vec::new();
    };
    match serde_json::from_str::<Map<String, Value>>(info.get()) {
        Ok(fields) => fields
            .into_iter()
            .map(|(name, value)| (name, info_value(value)))
            .collect(),
        Err(_) => vec![("info".to_owned(), info.get().to_owned())],
    }
}

/// Text without its quotes, and a fraction of an ordinary size to four places.
pub fn info_value(value: Value) -> String {
    match (value.as_f64(), value) {
        (_, Value::String(text)) => text,
        (Some(number), value) if value.is_f64() && (0.1..1e9).contains(&number.abs()) => {
            ((number * 1e4).round() / 1e4).to_string()
        }
        (_, other) => other.to_string(),
    }
}

/// Whether a search for `words` finds `name`.
pub fn holds(name: &str, words: &str) -> bool {
    name.to_lowercase().contains(&words.trim().to_lowercase())
}

/// `path` with a query.
pub fn link(path: &str, query: &[(&str, impl AsRef<str>)]) -> String {
    let mut link = path.to_owned();
    for (index, (name, value)) in query.iter().enumerate() {
        let Ok(value) = askama::filters::urlencode_strict(value.as_ref());
        link += &format!("{}{name}={value}", if index == 0 { '?' } else { '&' });
    }
    link
}

/// Whether the player in `seat` won `game`, or solved its level.
pub fn has_won(game: &Game, seat: usize) -> bool {
    game.is_solved() || game.winner().is_some_and(|winner| winner.index() == seat)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_round_up_into_the_next_unit() {
        let texts = [0.0, 0.996, 99.96, 999.6, 59_960.0, 125_000.0].map(millis);
        assert_eq!(texts, ["0.00 ms", "1.0 ms", "100 ms", "1.00 s", "1:00", "2:05"]);
    }

    #[test]
    fn a_share_is_never_rounded_to_all_or_nothing() {
        assert_eq!(
            [0.0, 0.001, 0.5, 0.999, 1.0].map(percent),
            ["0%", "1%", "50%", "99%", "100%"]
        );
        assert_eq!([0.0, 0.5, 1207.5].map(points), ["0", "½", "1,207½"]);
    }

    #[test]
    fn a_name_cannot_leave_its_place_in_a_query() {
        assert_eq!(
            link("/games", &[("bot", "a&b=/#+"), ("game", "é")]),
            "/games?bot=a%26b%3D%2F%23%2B&game=%C3%A9"
        );
    }
}
