//! Numbers and times as sentences and tables show them.

use fairply_match::Adjudication;

use crate::stats::{
    pentanomial::Comparison,
    scale::{Interval, SeatAdvantage},
    scoring::Scoring,
};
pub use fairply_protocol::grouped;

/// A fitted figure whose interval reaches further than this many Elo either way owes more to the prior than to games.
const MAX_MEASURED_MARGIN: f64 = 400.0;

/// A number with its noun, such as `1 pair` or `1,200 pairs`.
pub fn counted(number: u64, noun: &str) -> String {
    match (number, noun) {
        (1, _) => format!("1 {noun}"),
        (_, "ply") => format!("{} plies", grouped(number)),
        _ => format!("{} {noun}s", grouped(number)),
    }
}

/// Names as a sentence lists them, such as `a, b and c`, or `a, b and 7 more` where they are more than `max`.
pub fn listed(names: &[impl AsRef<str>], max: usize) -> String {
    let mut items: Vec<_> = names.iter().take(max).map(|name| name.as_ref().to_owned()).collect();
    match &names[items.len()..] {
        [] => {}
        [last] => items.push(last.as_ref().to_owned()),
        rest => items.push(format!("{} more", grouped(rest.len() as u64))),
    }
    match items.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// An RFC 3339 time, to the second.
pub fn short_time(time: &str) -> String {
    fairply_protocol::head(time, 19).replace('T', " ")
}

/// A whole number of Elo with its sign, such as `+34`, `0` or `-12`.
pub fn signed(elo: f64) -> String {
    match elo.round() as i64 {
        0 => "0".to_owned(),
        elo => format!("{elo:+}"),
    }
}

/// The warning that some of `games` were forfeited, from the `counts` of each bot.
pub(crate) fn forfeits(mut counts: Vec<(&str, u64)>, games: u64) -> String {
    counts.sort_by_key(|&(bot, count)| (std::cmp::Reverse(count), bot));
    let named: Vec<_> = counts
        .iter()
        .map(|&(bot, count)| format!("{} by {bot}", grouped(count)))
        .collect();
    format!(
        "{} in {} ({}): a forfeit counts as a loss, whoever was playing better",
        counted(counts.iter().map(|(_, count)| count).sum(), "forfeit"),
        counted(games, "game"),
        listed(&named, 5)
    )
}

/// A share from 0 to 1, such as `61.8%`.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// A figure from a pool's ratings with its interval, such as `+34 Elo (12 to 56)`.
pub fn rated_with_interval(elo: f64, low: f64, high: f64) -> String {
    format!(
        "{} Elo ({} to {})",
        signed(elo),
        low.round() as i64,
        high.round() as i64
    )
}

/// The gap between two bots, as far as their games show one: a figure with its interval, only a bound, or nothing.
pub fn gap(comparison: &Comparison) -> Option<String> {
    let &Comparison {
        score,
        elo,
        elo_low: low,
        elo_high: high,
        ..
    } = comparison;
    // A bot that took every point has no finite gap, so the figure would only echo the smoothing.
    if score == 0.0 || score == 1.0 || elo.abs() > Comparison::ELO_BOUND {
        return bound(low.min(Comparison::ELO_BOUND), high.max(-Comparison::ELO_BOUND));
    }
    match (low < -Comparison::ELO_BOUND, high > Comparison::ELO_BOUND) {
        (false, false) => Some(rated_with_interval(elo, low, high)),
        (false, true) => Some(format!("{} Elo (at least {})", signed(elo), low.round() as i64)),
        (true, false) => Some(format!("{} Elo (at most {})", signed(elo), high.round() as i64)),
        (true, true) => None,
    }
}

/// A difference in a pool's fit, such as what moving first is worth: a figure with its interval, only a bound, or
/// nothing.
pub fn fitted_gap(Interval { value: elo, low, high }: Interval) -> Option<String> {
    if (high - elo).max(elo - low) > MAX_MEASURED_MARGIN {
        bound(low, high)
    } else {
        Some(rated_with_interval(elo, low, high))
    }
}

/// A score to about three figures, such as `0.125`, `-2.5` or `187`.
pub fn score(score: f64) -> String {
    let text = to_precision(score, score.abs().max(0.1) / 10.0);
    match text.contains('.') && !text.contains('e') {
        true => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => text,
    }
}

/// `number` with the decimals that show two digits of `margin`, and never `-0`.
pub fn to_precision(number: f64, margin: f64) -> String {
    if number.abs() >= 1e15 {
        return format!("{number:.2e}");
    }
    let decimals = if margin > 0.0 {
        1.0 - margin.log10().floor()
    } else {
        2.0
    };
    let text = format!("{number:.*}", decimals.clamp(0.0, 12.0) as usize);
    match text.strip_prefix('-') {
        Some(digits) if digits.bytes().all(|digit| b"0.".contains(&digit)) => digits.to_owned(),
        _ => text,
    }
}

impl Scoring {
    /// What people call a set: `pair` if it has two games.
    pub fn set_noun(self) -> &'static str {
        if self.seats == 2 { "pair" } else { "set" }
    }

    /// A number of sets, such as `1 pair` or `20 sets`.
    pub fn sets(self, number: u64) -> String {
        counted(number, self.set_noun())
    }

    /// What people call a rating.
    pub fn rating_noun(self) -> &'static str {
        if self.is_by_score() { "rating" } else { "Elo" }
    }

    /// A rating: whole Elo, or a score with the decimals that show two digits of `margin`.
    pub fn figure(self, rating: f64, margin: f64) -> String {
        if self.is_by_score() {
            to_precision(rating, margin)
        } else {
            (rating.round() as i64).to_string()
        }
    }

    /// The same as [`Self::figure`], with a sign unless it shows as 0.
    pub fn signed(self, rating: f64, margin: f64) -> String {
        let figure = self.figure(rating, margin);
        let is_positive = rating > 0.0 && figure.bytes().any(|digit| !b"0.".contains(&digit));
        if is_positive { format!("+{figure}") } else { figure }
    }

    /// A rating with its interval, such as `+34 Elo (12 to 56)` or `+0.38 a game (0.21 to 0.55)`.
    pub fn with_interval(self, rating: Interval) -> String {
        let margin = rating.margin();
        let [low, high] = [rating.low, rating.high].map(|end| self.figure(end, margin));
        let unit = if self.is_by_score() { "a game" } else { "Elo" };
        format!("{} {unit} ({low} to {high})", self.signed(rating.value, margin))
    }

    /// A difference in a pool's fit, as [`fitted_gap`] words one in Elo.
    pub fn gap(self, gap: Interval) -> Option<String> {
        if self.is_by_score() {
            Some(self.with_interval(gap))
        } else {
            fitted_gap(gap)
        }
    }

    /// What each seat is worth, such as `seat 0 +0.13 ± 0.02, seat 1 -0.13 ± 0.02`, if the games tell.
    pub fn seat_advantages(self, seats: &[SeatAdvantage]) -> Option<String> {
        let margin = seats.iter().map(|seat| seat.high - seat.advantage).reduce(f64::max)?;
        let worth = seats.iter().map(|seat| {
            let own_margin = self.figure(seat.high - seat.advantage, margin);
            format!(
                "seat {} {} ± {own_margin}",
                seat.seat,
                self.signed(seat.advantage, margin)
            )
        });
        (self.is_by_score() || margin <= MAX_MEASURED_MARGIN).then(|| Vec::from_iter(worth).join(", "))
    }
}

/// The end of an interval that lies nearer to 0, if the interval is clear of 0.
fn bound(low: f64, high: f64) -> Option<String> {
    if low > 0.0 {
        Some(format!("at least {} Elo", signed(low)))
    } else if high < 0.0 {
        Some(format!("at most {} Elo", signed(high)))
    } else {
        None
    }
}

/// Such as `clock 150ms`, or with `own` clocks by bot, `clock 10s+100ms for new, 5s+50ms for old`.
pub fn clocks<'a>(common: &str, own: impl Iterator<Item = (&'a String, &'a String)>) -> String {
    let each: Vec<_> = own.map(|(bot, clock)| format!("{clock} for {bot}")).collect();
    match each.len() {
        0 => format!("clock {common}"),
        _ => format!("clock {}", each.join(", ")),
    }
}

/// A parameter's value, to six significant digits.
pub fn tuned_value(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    // Adding 0 turns a negative zero into a plain one.
    (rounded + 0.0).to_string()
}

/// Each rule of `adjudication`, as the command line takes it.
pub fn adjudication_rules(adjudication: &Adjudication) -> Vec<String> {
    let resign = adjudication.resign.map(|rule| {
        let twosided = if rule.twosided { " twosided=true" } else { "" };
        format!("resign movecount={} score={}{twosided}", rule.movecount, rule.score)
    });
    let draw = adjudication.draw.map(|rule| {
        format!(
            "draw movenumber={} movecount={} score={}",
            rule.movenumber, rule.movecount, rule.score
        )
    });
    let max_moves = adjudication.max_moves.map(|moves| format!("max-moves {moves}"));
    [resign, draw, max_moves].into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::pentanomial::Pentanomial;

    #[test]
    fn counts_are_grouped_and_agree_with_their_nouns() {
        assert_eq!(counted(1, "ply"), "1 ply");
        assert_eq!(counted(0, "ply"), "0 plies");
        assert_eq!(counted(1_002_030, "pair"), "1,002,030 pairs");
    }

    #[test]
    fn a_long_list_is_cut_short_but_never_by_one() {
        let names = ["a", "b", "c", "d"];
        let lists = [0, 1, 2, 3, 4].map(|count| listed(&names[..count], 2));
        assert_eq!(lists, ["", "a", "a and b", "a, b and c", "a, b and 2 more"]);
    }

    #[test]
    fn a_gap_is_a_figure_a_bound_or_nothing() {
        let worded = |counts| gap(&Pentanomial(counts).compare().unwrap());
        assert_eq!(worded([1, 2, 3, 2, 2]).unwrap(), "+35 Elo (-135 to 225)");
        assert_eq!(worded([0, 0, 0, 0, 100]).unwrap(), "at least +738 Elo");
        assert_eq!(worded([100, 0, 0, 0, 0]).unwrap(), "at most -738 Elo");
        assert_eq!(worded([0, 0, 0, 0, 2]), None);
        assert_eq!(worded([0, 0, 0, 1, 0]), None);
    }

    #[test]
    fn a_figure_that_the_prior_set_is_not_given() {
        let worded = |elo, margin| {
            fitted_gap(Interval {
                value: elo,
                low: elo - margin,
                high: elo + margin,
            })
        };
        assert_eq!(worded(46.0, 47.0).unwrap(), "+46 Elo (-1 to 93)");
        assert_eq!(worded(1190.0, 700.0).unwrap(), "at least +490 Elo");
        assert_eq!(worded(527.0, 700.0), None);
    }
}
