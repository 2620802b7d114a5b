//! Choosing a tournament's openings: a book, or a length for random ones.

use fairply_games::AnyGame;
use fairply_protocol::excerpt;
use foldhash::HashSet;

use super::{Rules, RulesError, refuse};
use crate::{
    openings::{Survey, playable_length},
    wording::counted,
};

/// Counting openings stops here, which is always enough.
const ENOUGH: u64 = 5000;
/// The longest that a default opening is made in order to have enough of them.
const LONGEST_DEFAULT: u32 = 8;

impl Rules {
    /// Sets the length of random openings: the one `asked` for, or else the shortest that gives enough of them.
    pub(super) fn choose_length(&mut self, start: &dyn AnyGame, asked: Option<u32>) {
        let survey = |plies, wanted: u64| Survey::of(start, plies, &HashSet::default(), wanted as usize);
        let wanted = self.pairs.filter(|_| self.sprt.is_none()).map_or(ENOUGH, |pairs| pairs.min(ENOUGH));
        let plies = asked.unwrap_or_else(|| {
            let default = self.game.default_opening_plies();
            let lengths = default..=playable_length(start, LONGEST_DEFAULT);
            lengths.into_iter().find(|&plies| survey(plies, wanted).found.len() as u64 >= wanted).unwrap_or(default)
        });
        self.opening_plies = playable_length(start, plies);
        if asked.is_some() && self.opening_plies < plies {
            self.warnings.push(format!(
                "openings are {} long, not {plies}: random moves almost always end {} sooner",
                counted(self.opening_plies.into(), "ply"),
                self.game
            ));
        }
        let Survey { found, complete, .. } = survey(self.opening_plies, wanted);
        self.distinct_openings = complete.then_some(found.len() as u64);
    }

    /// Takes the openings from `lines`, in their order, without those that reach a position again.
    pub(super) fn read_book(&mut self, start: &dyn AnyGame, lines: &[String]) -> Result<(), RulesError> {
        let (mut book, mut keys, mut repeated) = (Vec::new(), HashSet::default(), Vec::new());
        for (line, number) in lines.iter().zip(1..) {
            let (mut position, mut canonical) = (start.boxed_clone(), String::new());
            for text in moves(line) {
                if let Err(why) = position.try_play_noted(text, &mut canonical) {
                    refuse!(
                        "line {number} of the openings: {why}; write one opening of {} to a line, with spaces between \
                         its moves, and start any other line with #",
                        self.game
                    );
                }
                if position.is_over() {
                    refuse!("line {number} of the openings ends the game at `{}`; shorten it", excerpt(text));
                }
                canonical.push(' ');
            }
            if canonical.pop().is_none() {
                continue;
            }
            if keys.insert(position.key()) {
                self.opening_plies = self.opening_plies.max(position.ply());
                book.push(canonical);
            } else {
                repeated.push(number);
            }
        }
        if book.is_empty() {
            refuse!("the openings hold no moves; write one opening to a line, with spaces between its moves");
        }
        if let Some(first) = repeated.first() {
            self.warnings.push(format!(
                "left out {} of the openings, starting with line {first}, for reaching an earlier line's position",
                counted(repeated.len() as u64, "line")
            ));
        }
        self.distinct_openings = Some(book.len() as u64);
        self.book = book.into();
        Ok(())
    }
}

/// The moves of a line, as an editor, a spreadsheet or a paste from a page may have left it. `#` starts a comment.
fn moves(line: &str) -> impl Iterator<Item = &str> {
    let is_markup = ["sep=", "```"].iter().any(|start| line.trim_start_matches(is_separator).starts_with(start));
    let before_comment = line.split('#').next().filter(|_| !is_markup).unwrap_or_default();
    before_comment.split(is_separator).filter(|text| !text.is_empty())
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || ",;\"\u{feff}\u{200b}".contains(c)
}
