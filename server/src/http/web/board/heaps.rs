//! Heaps of objects: stones while they can be counted at a glance, and bars beyond that.

use askama::{Template, filters::HtmlSafe};

const MAX_STONES: usize = 15;
const MAX_LABELS: usize = 16;

#[derive(Debug, Template)]
#[template(path = "board/heaps.html")]
pub(super) struct Heaps {
    heaps: Vec<Heap>,
    description: String,
    as_stones: bool,
    labelled: bool,
    width: f64,
    /// From the top of the tallest heap at the start down to the floor.
    height: f64,
    /// The size of the labels, which sets the margins too.
    font: f64,
}

impl HtmlSafe for Heaps {}

#[derive(Debug)]
struct Heap {
    x: usize,
    count: usize,
    /// As stones: the centre of each, and whether the last move took it.
    stones: Vec<(f64, bool)>,
    /// As a bar: its length, and the length that the last move took from it.
    length: f64,
    taken: f64,
}

impl Heaps {
    pub fn new(start: &[usize], before: &[usize], now: &[usize]) -> Self {
        let tallest = start.iter().copied().max().unwrap_or(0).max(1);
        let as_stones = tallest <= MAX_STONES && now.len() <= MAX_LABELS;
        let width = now.len() as f64 * 14.0;
        let height = if as_stones {
            tallest as f64 * 9.0
        } else {
            (width * 0.7).max(50.0).round()
        };
        let length = |count: usize| (height * count as f64 / tallest as f64 * 100.0).round() / 100.0;
        let heap = |(index, (&count, &was)): (usize, (&usize, &usize))| {
            let stone = |stone: usize| (height - 9.0 * stone as f64 - 4.5, stone >= count);
            let stones = if as_stones {
                (0..was.max(count)).map(stone).collect()
            } else {
                Vec::new()
            };
            Heap {
                x: index * 14 + 7,
                count,
                stones,
                length: length(count),
                taken: length(was.saturating_sub(count)),
            }
        };
        Self {
            heaps: now.iter().zip(before).enumerate().map(heap).collect(),
            description: now.iter().map(usize::to_string).collect::<Vec<_>>().join(", "),
            as_stones,
            labelled: now.len() <= MAX_LABELS,
            width,
            height,
            font: (width.max(height) / 11.0)
                .clamp(3.0, if tallest > 999 { 4.0 } else { 7.0 })
                .round(),
        }
    }
}
