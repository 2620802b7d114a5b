//! A [`Tree`] as SVG.

use super::{Tree, node::Node};
use crate::lab::svg::{Anchor, MUTED_COLOUR, Point, Svg, TEXT_COLOUR, width_of};

const MARGIN: f64 = 20.0;
/// The left column says whose turn each level is.
const GUTTER: f64 = 56.0;
const TOP: f64 = 64.0;
const LEVEL_HEIGHT: f64 = 132.0;
const BOX_HEIGHT: f64 = 24.0;
const LINE_HEIGHT: f64 = 15.0;
const BEST_COLOUR: &str = "#0072b2";
const PRUNED_COLOUR: &str = "#c4401b";
const LEGEND: [&str; 3] = [
    "In a box: the minimax value. Over it: the move.",
    "Under it: the window on arrival, and what alpha-beta learnt.",
    "Blue: best play. Dashed: pruned.",
];

impl Tree {
    /// The tree from the top down, as an SVG file.
    pub fn to_svg(&self) -> String {
        let mut svg = Svg::default();
        let summary = self.summary();
        svg.text((MARGIN, MARGIN), Anchor::Start, TEXT_COLOUR, &summary);
        self.draw(&mut svg, &self.root, (GUTTER, TOP), true);
        let depth = depth(&self.root);
        for level in 0..depth {
            let player = if (level % 2 == 0) == self.root.maximising {
                "MAX"
            } else {
                "MIN"
            };
            svg.text(
                (MARGIN, TOP + f64::from(level) * LEVEL_HEIGHT),
                Anchor::Start,
                MUTED_COLOUR,
                player,
            );
        }
        let mut bottom = TOP + f64::from(depth) * LEVEL_HEIGHT + BOX_HEIGHT;
        for line in LEGEND {
            bottom += 1.2 * LINE_HEIGHT;
            svg.text((MARGIN, bottom), Anchor::Start, MUTED_COLOUR, line);
        }
        let width = (GUTTER + self.subtree_width(&self.root)).max(MARGIN + width_of(LEGEND[1]).max(width_of(&summary)));
        svg.finish(&summary, width + MARGIN, bottom + MARGIN)
    }

    /// The lines under an inner node's box.
    fn notes(&self, node: &Node) -> Vec<String> {
        match node.visit {
            Some(visit) if !node.children.is_empty() => vec![self.format_window(visit), self.format_bounds(visit)],
            _ => Vec::new(),
        }
    }

    /// The width of `node` with everything below it.
    fn subtree_width(&self, node: &Node) -> f64 {
        let texts = self
            .notes(node)
            .into_iter()
            .chain([self.format_value(node.value)])
            .chain(node.mv.clone());
        let own = texts.map(|text| width_of(&text)).fold(16.0, f64::max) + 22.0;
        own.max(node.children.iter().map(|child| self.subtree_width(child)).sum())
    }

    /// Draws `node` in the middle of its subtree, which begins at `left`.
    fn draw(&self, svg: &mut Svg, node: &Node, (left, y): Point, on_best_line: bool) {
        let subtree_width = self.subtree_width(node);
        let notes = self.notes(node);
        let x = left + subtree_width / 2.0;
        let colour = colour(node, on_best_line);
        let value = self.format_value(node.value);
        let half_width = width_of(&value).max(16.0) / 2.0 + 6.0;
        let fill = if node.visit.is_some() { "#eef3f8" } else { "white" };
        svg.rectangle(
            (x - half_width, y - BOX_HEIGHT / 2.0),
            (x + half_width, y + BOX_HEIGHT / 2.0),
            fill,
            colour,
        );
        svg.text((x, y), Anchor::Middle, colour, &value);
        let mut edges_start_y = y + BOX_HEIGHT / 2.0;
        for note in notes {
            svg.text(
                (x, edges_start_y + LINE_HEIGHT * 0.7),
                Anchor::Middle,
                TEXT_COLOUR,
                &note,
            );
            edges_start_y += LINE_HEIGHT * 1.15;
        }

        let mut left = x - node.children.iter().map(|child| self.subtree_width(child)).sum::<f64>() / 2.0;
        for child in &node.children {
            let best = on_best_line && node.best_child().is_some_and(|best| std::ptr::eq(best, child));
            let label = (
                left + self.subtree_width(child) / 2.0,
                y + LEVEL_HEIGHT - BOX_HEIGHT / 2.0 - LINE_HEIGHT * 0.6,
            );
            let end = (label.0, label.1 - LINE_HEIGHT * 0.6);
            let is_pruned_here = node.visit.is_some() && child.visit.is_none();
            let edge_colour = if is_pruned_here {
                PRUNED_COLOUR
            } else {
                self::colour(child, best)
            };
            svg.line(
                &[(x, edges_start_y), end],
                edge_colour,
                if best { 2.5 } else { 1.0 },
                child.visit.is_none(),
            );
            svg.text(
                label,
                Anchor::Middle,
                edge_colour,
                child.mv.as_deref().unwrap_or_default(),
            );
            self.draw(svg, child, (left, y + LEVEL_HEIGHT), best);
            left += self.subtree_width(child);
        }
    }
}

fn colour(node: &Node, on_best_line: bool) -> &'static str {
    match node.visit {
        None => MUTED_COLOUR,
        Some(_) if on_best_line => BEST_COLOUR,
        Some(_) => TEXT_COLOUR,
    }
}

fn depth(node: &Node) -> u32 {
    node.children.iter().map(|child| 1 + depth(child)).max().unwrap_or(0)
}
