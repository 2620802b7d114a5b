//! Charts that stretch to any width while their text keeps its size.
//!
//! Ticks and labels are placed in percentages. Lines are drawn in an inner square of 1,000 units, which is stretched.

use askama::{Template, filters::HtmlSafe};

/// A linear scale, with the values to label on it.
#[derive(Debug, Clone)]
pub(super) struct Axis {
    low: f64,
    high: f64,
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// From `low` to `high`, with those of `ticks` that lie between them.
    pub fn new(low: f64, high: f64, ticks: impl IntoIterator<Item = (f64, String)>) -> Self {
        let high = if high > low { high } else { low + 1.0 };
        Self {
            low,
            high,
            ticks: ticks.into_iter().filter(|(at, _)| (low..=high).contains(at)).collect(),
        }
    }

    /// With a tick at every multiple of `step`.
    pub fn stepped(low: f64, high: f64, step: f64, label: impl Fn(f64) -> String) -> Self {
        let multiples = (low / step).ceil() as i64..=(high / step).floor() as i64;
        Self::new(
            low,
            high,
            multiples.map(|count| count as f64 * step).map(|at| (at, label(at))),
        )
    }

    /// With up to six ticks at round numbers, no closer than `finest`.
    pub fn round(low: f64, high: f64, finest: f64, label: impl Fn(f64) -> String) -> Self {
        let least = ((high - low) / 5.5).max(finest);
        let power = 10f64.powf(least.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .into_iter()
            .find(|factor| factor * power >= least)
            .unwrap_or(10.0)
            * power;
        Self::stepped(low, high, step, label)
    }

    /// Where `value` lies, from 0 to 100.
    pub fn percent(&self, value: f64) -> f64 {
        (((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0) * 10_000.0).round() / 100.0
    }

    /// The ticks, by their percentages.
    pub fn ticks(&self) -> Vec<(f64, &str)> {
        self.ticks
            .iter()
            .map(|(at, label)| (self.percent(*at), label.as_str()))
            .collect()
    }
}

/// The least and the greatest of `values`.
pub(super) fn extent(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    values
        .into_iter()
        .map(|value| (value, value))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

#[derive(Debug, Template)]
#[template(path = "chart.html")]
pub(super) struct Chart {
    /// What it shows, for those who cannot see it.
    description: String,
    x: Axis,
    y: Axis,
    x_title: &'static str,
    /// The classes and the path of each shape.
    shapes: Vec<(String, String)>,
    /// Labelled levels, as percentages from the bottom.
    rules: Vec<(f64, String)>,
    /// The name of each line, by its series.
    pub legend: Vec<(usize, String)>,
    /// A place on the x axis, as a percentage, that follows a replay.
    cursor: Option<f64>,
}

impl HtmlSafe for Chart {}

impl Chart {
    pub fn new(description: impl Into<String>, x: Axis, x_title: &'static str, y: Axis) -> Self {
        let description = description.into();
        let shapes = Vec::new();
        let rules = Vec::new();
        let legend = Vec::new();
        Self {
            description,
            x,
            y,
            x_title,
            shapes,
            rules,
            legend,
            cursor: None,
        }
    }

    fn point(&self, (x, y): (f64, f64)) -> String {
        format!(
            "{:.1} {:.1}",
            self.x.percent(x) * 10.0,
            1000.0 - self.y.percent(y) * 10.0
        )
    }

    fn path(&self, points: impl IntoIterator<Item = (f64, f64)>) -> String {
        format!(
            "M{}",
            points
                .into_iter()
                .map(|point| self.point(point))
                .collect::<Vec<_>>()
                .join("L")
        )
    }

    /// A line with a dot at its end. Each `series` has a colour and a pattern of dashes.
    pub fn line(&mut self, series: usize, points: &[(f64, f64)]) {
        let Some(&last) = points.last() else { return };
        self.shapes
            .push((format!("line series-{series}"), self.path(points.iter().copied())));
        self.shapes
            .push((format!("dot series-{series}"), format!("M{}h0", self.point(last))));
    }

    /// The area between a low and a high value at each x.
    pub fn band(&mut self, series: usize, points: &[(f64, f64, f64)]) {
        let there = points.iter().map(|&(x, low, _)| (x, low));
        let back = points.iter().map(|&(x, _, high)| (x, high));
        if !points.is_empty() {
            self.shapes.push((
                format!("band series-{series}"),
                self.path(there.chain(back.rev())) + "z",
            ));
        }
    }

    /// A bar from zero at each x.
    pub fn bars(&mut self, series: usize, points: &[(f64, f64)]) {
        let bar = |&(x, y): &(f64, f64)| self.path([(x - 0.45, 0.0), (x - 0.45, y), (x + 0.45, y), (x + 0.45, 0.0)]);
        self.shapes
            .push((format!("bars series-{series}"), points.iter().map(bar).collect()));
    }

    pub fn rule(&mut self, y: f64, label: impl Into<String>) {
        self.rules.push((self.y.percent(y), label.into()));
    }

    pub fn follow_replay(&mut self, x: f64) {
        self.cursor = Some(self.x.percent(x));
    }
}

/// Counts as horizontal bars, each with its label.
#[derive(Debug, Template)]
#[template(path = "histogram.html")]
pub(super) struct Histogram {
    /// The label, the count, and the bar's length in percent.
    rows: Vec<(String, String, f64)>,
}

impl HtmlSafe for Histogram {}

impl Histogram {
    pub fn new(counts: Vec<(String, u64)>) -> Self {
        let scale = Axis::new(0.0, counts.iter().map(|row| row.1).max().unwrap_or(0) as f64, []);
        let row = |(label, count)| {
            (
                label,
                fairply_competition::wording::grouped(count),
                scale.percent(count as f64),
            )
        };
        Self {
            rows: counts.into_iter().map(row).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_fall_on_round_numbers() {
        let axis = Axis::round(-130.0, 270.0, 1.0, |at| at.to_string());
        assert_eq!(axis.ticks(), [(7.5, "-100"), (32.5, "0"), (57.5, "100"), (82.5, "200")]);
    }

    #[test]
    fn a_scale_without_a_length_still_places_its_value() {
        let axis = Axis::round(3.0, 3.0, 1.0, |at| at.to_string());
        assert_eq!(axis.ticks(), [(0.0, "3")]);
    }
}
