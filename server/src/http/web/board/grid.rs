//! A board of squares.

use askama::{Template, filters::HtmlSafe};

#[derive(Debug, Template)]
#[template(path = "board/grid.html")]
pub(super) struct Grid {
    /// `holes`, `lines` or `checks`.
    look: &'static str,
    width: usize,
    height: usize,
    /// The rows from the top, for those who cannot see the picture.
    description: String,
    /// The path of the holes, the lines or the dark squares.
    pattern: String,
    /// The centres of the squares that the last move changed, and whether it left a piece there.
    marks: Vec<(usize, usize, bool)>,
    pieces: Vec<Piece>,
    /// The path through a winning line.
    line: Option<String>,
    /// The coordinates along the bottom and the left, with their positions.
    files: Vec<(usize, String)>,
    ranks: Vec<(usize, usize)>,
    /// Whether each square or column is a place to click.
    pub is_playable: bool,
}

impl HtmlSafe for Grid {}

#[derive(Debug)]
struct Piece {
    x: usize,
    y: usize,
    letter: char,
    shape: Option<&'static str>,
}

const CHESS_PIECES: [&str; 12] = [
    "white-pawn",
    "white-knight",
    "white-bishop",
    "white-rook",
    "white-queen",
    "white-king",
    "black-pawn",
    "black-knight",
    "black-bishop",
    "black-rook",
    "black-queen",
    "black-king",
];

/// The shape that stands for `seat` in the game called `name`.
pub(in crate::http::web) fn token(name: &str, seat: usize) -> String {
    own_tokens(name).map_or_else(|| format!("seat-{seat}"), |tokens| tokens[seat].to_owned())
}

fn own_tokens(name: &str) -> Option<[&'static str; 2]> {
    match name {
        "tictactoe" => Some(["cross", "nought"]),
        "connect4" => Some(["disc-x", "disc-o"]),
        "isolation" => Some(["knight-0", "knight-1"]),
        "sith-vs-rebels" => Some(["rebel", "sith"]),
        "chess" => Some(["white-king", "black-king"]),
        _ => None,
    }
}

fn shape(game: &str, letter: char) -> Option<&'static str> {
    let [first, second] = own_tokens(game)?;
    match (game, letter) {
        ("tictactoe" | "connect4", 'X') | ("isolation", '0') | ("sith-vs-rebels", 'R') => Some(first),
        ("tictactoe" | "connect4", 'O') | ("isolation", '1') | ("sith-vs-rebels", 'S') => Some(second),
        ("isolation", '#') => Some("used"),
        ("sith-vs-rebels", 'J') => Some("jedi"),
        ("chess", _) => Some(CHESS_PIECES["PNBRQKpnbrqk".find(letter)?]),
        _ => None,
    }
}

fn centre(index: usize) -> usize {
    index * 10 + 5
}

impl Grid {
    pub fn new(game: &str, before: &[String], rows: &[String], won: bool) -> Self {
        let letters = |rows: &[String]| -> Vec<Vec<char>> { rows.iter().map(|row| row.chars().collect()).collect() };
        let before = letters(before);
        let now = letters(rows);
        let (width, height) = (now.iter().map(Vec::len).max().unwrap_or(0), now.len());
        let squares = || (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        let changed = Vec::from_iter(squares().filter(|&square| at(&before, square) != at(&now, square)));
        let (look, pattern) = match game {
            "connect4" => {
                let hole = |(x, y)| format!("M{} {}a4 4 0 0 0 8 0a4 4 0 0 0-8 0", centre(x) - 4, centre(y));
                ("holes", squares().map(hole).collect())
            }
            "tictactoe" => {
                let upright = (1..width).map(|x| format!("M{} 1V{}", x * 10, height * 10 - 1));
                (
                    "lines",
                    upright
                        .chain((1..height).map(|y| format!("M1 {}H{}", y * 10, width * 10 - 1)))
                        .collect(),
                )
            }
            _ => {
                let dark = squares().filter(|(x, y)| (x + height - y) % 2 == 1);
                (
                    "checks",
                    dark.map(|(x, y)| format!("M{} {}h10v10h-10z", x * 10, y * 10))
                        .collect(),
                )
            }
        };
        let piece = |(x, y)| {
            let letter = at(&now, (x, y))?;
            Some(Piece {
                x: centre(x),
                y: centre(y),
                letter,
                shape: shape(game, letter),
            })
        };
        let mark = |&(x, y): &(usize, usize)| (centre(x), centre(y), at(&now, (x, y)).is_some_and(|it| it != '#'));
        let file = |x: usize| match look {
            "holes" => (x + 1).to_string(),
            _ => ('a'..='z').nth(x).map(String::from).unwrap_or_default(),
        };
        Self {
            look,
            width: width * 10,
            height: height * 10,
            description: rows.join(" / "),
            pattern,
            marks: changed.iter().map(mark).collect(),
            pieces: squares().filter_map(piece).collect(),
            line: changed
                .first()
                .filter(|_| won && look != "checks")
                .and_then(|&last| longest_line(&now, last)),
            files: (0..width).map(|x| (centre(x), file(x))).collect(),
            ranks: (0..height)
                .filter(|_| look != "holes")
                .map(|y| (centre(y), height - y))
                .collect(),
            is_playable: false,
        }
    }

    /// Shows a square board from the other side.
    pub fn turn_round(&mut self) {
        let (width, height) = (self.width, self.height);
        for piece in &mut self.pieces {
            (piece.x, piece.y) = (width - piece.x, height - piece.y);
        }
        for (x, y, _) in &mut self.marks {
            (*x, *y) = (width - *x, height - *y);
        }
        self.files.iter_mut().for_each(|(x, _)| *x = width - *x);
        self.ranks.iter_mut().for_each(|(y, _)| *y = height - *y);
    }

    /// The places to click: the name of each in the game's notation, its centre, and whether a piece is on it.
    fn places(&self) -> Vec<(String, usize, usize, bool)> {
        let is_taken = |x, y| self.pieces.iter().any(|piece| (piece.x, piece.y) == (x, y));
        let of_file = |(x, file): &(usize, String)| match self.look {
            // A column's mark is where a disc would land.
            "holes" => {
                let lowest_free = (5..self.height).step_by(10).rfind(|&y| !is_taken(*x, y));
                vec![(file.clone(), *x, lowest_free.unwrap_or(5), false)]
            }
            _ => Vec::from_iter(
                self.ranks
                    .iter()
                    .map(|&(y, rank)| (format!("{file}{rank}"), *x, y, is_taken(*x, y))),
            ),
        };
        self.files.iter().flat_map(of_file).collect()
    }

    /// The room for coordinates, which keeps their letters the same size on any board.
    fn margin(&self) -> f64 {
        (self.width.max(self.height) as f64 * 0.6).round() / 10.0
    }

    fn view_box(&self) -> String {
        let margin = self.margin();
        format!(
            "-{margin} -{margin} {:.1} {:.1}",
            self.width as f64 + 2.0 * margin,
            self.height as f64 + 2.0 * margin
        )
    }
}

fn at(rows: &[Vec<char>], (x, y): (usize, usize)) -> Option<char> {
    rows.get(y)?.get(x).copied().filter(|&letter| letter != '.')
}

/// The path along the longest line of like pieces through `last`.
fn longest_line(rows: &[Vec<char>], last: (usize, usize)) -> Option<String> {
    let end = |dx: isize, dy: isize| {
        let next = |&(x, y): &(usize, usize)| {
            Some((x.checked_add_signed(dx)?, y.checked_add_signed(dy)?)).filter(|&it| at(rows, it) == at(rows, last))
        };
        std::iter::successors(Some(last), next).last().unwrap_or(last)
    };
    at(rows, last)?;
    let lines = [(1, 0), (0, 1), (1, 1), (1, -1)].map(|(dx, dy)| (end(dx, dy), end(-dx, -dy)));
    let (a, b) = lines
        .into_iter()
        .max_by_key(|(a, b)| a.0.abs_diff(b.0).max(a.1.abs_diff(b.1)))?;
    Some(format!(
        "M{} {}L{} {}",
        centre(a.0),
        centre(a.1),
        centre(b.0),
        centre(b.1)
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_move_and_the_winning_line_are_marked() {
        let before = ["OOX", "...", "X.."].map(String::from);
        let after = ["OOX", ".X.", "X.."].map(String::from);
        let grid = Grid::new("tictactoe", &before, &after, true);
        assert_eq!(
            (grid.marks, grid.line.as_deref()),
            (vec![(15, 15, true)], Some("M25 5L5 25"))
        );
    }
}
