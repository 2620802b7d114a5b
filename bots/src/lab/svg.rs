//! The few shapes that the lab's drawings are made of.

/// A point, in pixels from the top left.
pub type Point = (f64, f64);

/// The width of a character at the drawings' font size, a little generously.
const CHARACTER_WIDTH: f64 = 7.4;
pub const TEXT_COLOUR: &str = "#1f2933";
pub const MUTED_COLOUR: &str = "#8b95a1";

/// Which part of a text lies at its point.
#[derive(Debug, Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

/// A drawing on white. Shapes are painted in the order that they are added.
#[derive(Debug, Default)]
pub struct Svg(String);

impl Svg {
    pub fn text(&mut self, (x, y): Point, anchor: Anchor, colour: &str, text: &str) {
        let anchor = match anchor {
            Anchor::Start => "start",
            Anchor::Middle => "middle",
            Anchor::End => "end",
        };
        let text = escape(text);
        self.0 +=
            &format!("<text x='{x:.1}' y='{y:.1}' dy='.35em' text-anchor='{anchor}' fill='{colour}'>{text}</text>\n");
    }

    pub fn line(&mut self, points: &[Point], colour: &str, width: f64, dashed: bool) {
        let points = format_points(points);
        let dashes = if dashed { " stroke-dasharray='4 4'" } else { "" };
        self.0 +=
            &format!("<polyline points='{points}' fill='none' stroke='{colour}' stroke-width='{width}'{dashes}/>\n");
    }

    pub fn rectangle(&mut self, (left, top): Point, (right, bottom): Point, fill: &str, stroke: &str) {
        let corners = format_points(&[(left, top), (right, top), (right, bottom), (left, bottom)]);
        self.0 += &format!("<polygon points='{corners}' fill='{fill}' stroke='{stroke}'/>\n");
    }

    pub fn circle(&mut self, (x, y): Point, colour: &str) {
        self.0 += &format!("<circle cx='{x:.1}' cy='{y:.1}' r='3' fill='{colour}'/>\n");
    }

    /// The whole file. `title` is what a screen reader says.
    pub fn finish(self, title: &str, width: f64, height: f64) -> String {
        let title = escape(title);
        let shapes = self.0;
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{width:.0}' height='{height:.0}' \
             viewBox='0 0 {width:.0} {height:.0}' font-family='sans-serif' font-size='12' role='img'>\n\
             <title>{title}</title>\n<rect width='100%' height='100%' fill='white'/>\n{shapes}</svg>\n"
        )
    }
}

/// The width that `text` needs.
pub fn width_of(text: &str) -> f64 {
    text.chars().count() as f64 * CHARACTER_WIDTH
}

fn format_points(points: &[Point]) -> String {
    points
        .iter()
        .map(|(x, y)| format!("{x:.1},{y:.1}"))
        .collect::<Vec<_>>()
        .join(" ")
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
