//! The plot of a balance study.

use super::results::{Balance, Share};
use crate::lab::svg::{Anchor, MUTED_COLOUR, Point, Svg, TEXT_COLOUR, width_of};

/// Okabe and Ito's palette, which survives colour blindness. Further games repeat it with dashed lines.
const COLOURS: [&str; 7] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000",
];
const TOP: f64 = 48.0;
const HEIGHT: f64 = 260.0;
const WIDTH: f64 = 250.0;
const MARGIN: f64 = 56.0;
const LINE_HEIGHT: f64 = 20.0;

/// Three panels as an SVG file: seat 0's share between equals, and the deepest player's share in each seat.
/// Each game is a line with its 95% intervals. All must come from one study.
pub fn plot(games: &[Balance]) -> String {
    let mut svg = Svg::default();
    let depths = games.first().map_or(&[][..], |game| &game.depths);
    let equal = Panel { left: MARGIN, depths };
    svg.rectangle((equal.left, y(0.6)), (equal.left + WIDTH, y(0.4)), "#e6f2ec", "none");
    equal.draw(
        &mut svg,
        "Seat 0's score between equals",
        "depth of both players",
        games,
        |game| game.equal_skill.iter().map(|line| line.first_seat).collect(),
    );
    let mut right = equal.left + WIDTH;
    if let Some((deepest, others)) = depths.split_last().filter(|(_, others)| !others.is_empty()) {
        for seat in 0..2 {
            let panel = Panel {
                left: right + MARGIN,
                depths: others,
            };
            let title = format!("Depth {deepest}'s score in seat {seat}");
            panel.draw(&mut svg, &title, "depth of its opponent", games, |game| {
                game.unequal_skill.iter().map(|line| line.by_seat[seat]).collect()
            });
            right = panel.left + WIDTH;
        }
    }

    let mut bottom = TOP + HEIGHT + 2.5 * LINE_HEIGHT;
    for (index, game) in games.iter().enumerate() {
        bottom += LINE_HEIGHT;
        let skill = game
            .skill_verdict
            .as_ref()
            .map(|verdict| format!("; {verdict}"))
            .unwrap_or_default();
        let label = format!("{}  ({}{skill})", game.game, game.seat_verdict);
        draw_series(&mut svg, index, &[(MARGIN, bottom), (MARGIN + 24.0, bottom)]);
        svg.text((MARGIN + 32.0, bottom), Anchor::Start, TEXT_COLOUR, &label);
        right = right.max(MARGIN + 32.0 + width_of(&label));
    }
    svg.finish(
        "The balance of each game by search depth, with 95% intervals",
        right + LINE_HEIGHT,
        bottom + LINE_HEIGHT,
    )
}

struct Panel<'a> {
    left: f64,
    depths: &'a [u32],
}

impl Panel<'_> {
    fn draw(&self, svg: &mut Svg, title: &str, axis: &str, games: &[Balance], shares: impl Fn(&Balance) -> Vec<Share>) {
        let left = self.left;
        let middle = self.left + WIDTH / 2.0;
        let step = WIDTH / self.depths.len() as f64;
        let x = |column: usize| left + step * (column as f64 + 0.5);
        svg.text((middle, TOP - 1.2 * LINE_HEIGHT), Anchor::Middle, TEXT_COLOUR, title);
        for percent in [0, 25, 50, 75, 100] {
            let y = y(f64::from(percent) / 100.0);
            svg.line(
                &[(left, y), (left + WIDTH, y)],
                if percent == 50 { MUTED_COLOUR } else { "#dfe3e8" },
                1.0,
                false,
            );
            svg.text((left - 6.0, y), Anchor::End, MUTED_COLOUR, &format!("{percent}%"));
        }
        for (column, depth) in self.depths.iter().enumerate() {
            svg.text(
                (x(column), TOP + HEIGHT + 0.8 * LINE_HEIGHT),
                Anchor::Middle,
                TEXT_COLOUR,
                &depth.to_string(),
            );
        }
        svg.text(
            (middle, TOP + HEIGHT + 1.8 * LINE_HEIGHT),
            Anchor::Middle,
            MUTED_COLOUR,
            axis,
        );
        for (index, game) in games.iter().enumerate() {
            // Side by side, so that equal scores do not hide one another.
            let offset = (index as f64 - (games.len() - 1) as f64 / 2.0) * (step / 2.0 / games.len() as f64).min(6.0);
            let mut points = Vec::new();
            for (column, share) in shares(game).into_iter().enumerate() {
                let x = x(column) + offset;
                svg.line(&[(x, y(share.low)), (x, y(share.high))], colour(index), 1.0, false);
                svg.circle((x, y(share.score)), colour(index));
                points.push((x, y(share.score)));
            }
            draw_series(svg, index, &points);
        }
    }
}

fn y(share: f64) -> f64 {
    TOP + HEIGHT * (1.0 - share)
}

fn colour(index: usize) -> &'static str {
    COLOURS[index % COLOURS.len()]
}

fn draw_series(svg: &mut Svg, index: usize, points: &[Point]) {
    svg.line(points, colour(index), 2.0, index >= COLOURS.len());
}
