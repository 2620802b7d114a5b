//! A [`Tree`] as SVG.

use super::{Node, Tree};
use crate::lab::svg::{Anchor, FAINT, INK, Point, Svg, width_of};

const MARGIN: f64 = 20.0;
/// The left column says whose turn each level is.
const GUTTER: f64 = 56.0;
const TOP: f64 = 64.0;
const LEVEL: f64 = 132.0;
const BOX_HEIGHT: f64 = 24.0;
const LINE: f64 = 15.0;
const BEST: &str = "#0072b2";
const CUT: &str = "#c4401b";
const LEGEND: [&str; 3] = [
    "In a box: the minimax value. Over it: the move.",
    "Under it: the window on arrival, and what alpha-beta learnt.",
    "Blue: best play. Dashed: pruned.",
];

impl Tree {
    /// The tree from the top down, as an SVG file.
    pub fn to_svg(&self) -> String {
        let (mut svg, summary) = (Svg::default(), self.summary());
        svg.text((MARGIN, MARGIN), Anchor::Start, INK, &summary);
        self.draw(&mut svg, &self.root, (GUTTER, TOP), true);
        let depth = depth(&self.root);
        for level in 0..depth {
            let player = if (level % 2 == 0) == self.root.maximising { "MAX" } else { "MIN" };
            svg.text((MARGIN, TOP + f64::from(level) * LEVEL), Anchor::Start, FAINT, player);
        }
        let mut bottom = TOP + f64::from(depth) * LEVEL + BOX_HEIGHT;
        for line in LEGEND {
            bottom += 1.2 * LINE;
            svg.text((MARGIN, bottom), Anchor::Start, FAINT, line);
        }
        let width = (GUTTER + self.span(&self.root)).max(MARGIN + width_of(LEGEND[1]).max(width_of(&summary)));
        svg.finish(&summary, width + MARGIN, bottom + MARGIN)
    }

    /// The lines under an inner node's box.
    fn notes(&self, node: &Node) -> Vec<String> {
        let visit = node.visit.filter(|_| !node.children.is_empty());
        visit.map(|visit| vec![self.window(visit), self.bounds(visit)]).unwrap_or_default()
    }

    /// The width of `node` with everything below it.
    fn span(&self, node: &Node) -> f64 {
        let texts = self.notes(node).into_iter().chain([self.number(node.value)]).chain(node.mv.clone());
        let own = texts.map(|text| width_of(&text)).fold(16.0, f64::max) + 22.0;
        own.max(node.children.iter().map(|child| self.span(child)).sum())
    }

    /// Draws `node` in the middle of its span, which begins at `left`.
    fn draw(&self, svg: &mut Svg, node: &Node, (left, y): Point, on_best_line: bool) {
        let (span, notes) = (self.span(node), self.notes(node));
        let (x, colour) = (left + span / 2.0, colour(node, on_best_line));
        let value = self.number(node.value);
        let half = width_of(&value).max(16.0) / 2.0 + 6.0;
        let fill = if node.visit.is_some() { "#eef3f8" } else { "white" };
        svg.rectangle((x - half, y - BOX_HEIGHT / 2.0), (x + half, y + BOX_HEIGHT / 2.0), fill, colour);
        svg.text((x, y), Anchor::Middle, colour, &value);
        let mut fork = y + BOX_HEIGHT / 2.0;
        for note in notes {
            svg.text((x, fork + LINE * 0.7), Anchor::Middle, INK, &note);
            fork += LINE * 1.15;
        }

        let mut left = x - node.children.iter().map(|child| self.span(child)).sum::<f64>() / 2.0;
        for child in &node.children {
            let best = on_best_line && node.best_child().is_some_and(|best| std::ptr::eq(best, child));
            let label = (left + self.span(child) / 2.0, y + LEVEL - BOX_HEIGHT / 2.0 - LINE * 0.6);
            let end = (label.0, label.1 - LINE * 0.6);
            let cut_here = node.visit.is_some() && child.visit.is_none();
            let ink = if cut_here { CUT } else { self::colour(child, best) };
            svg.line(&[(x, fork), end], ink, if best { 2.5 } else { 1.0 }, child.visit.is_none());
            svg.text(label, Anchor::Middle, ink, child.mv.as_deref().unwrap_or_default());
            self.draw(svg, child, (left, y + LEVEL), best);
            left += self.span(child);
        }
    }
}

fn colour(node: &Node, on_best_line: bool) -> &'static str {
    match node.visit {
        None => FAINT,
        Some(_) if on_best_line => BEST,
        Some(_) => INK,
    }
}

fn depth(node: &Node) -> u32 {
    node.children.iter().map(|child| 1 + depth(child)).max().unwrap_or(0)
}
