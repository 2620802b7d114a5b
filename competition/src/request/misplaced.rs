//! Refusing the options of a request that do not apply to its format or its game.

use fairply_match::GameType;

use super::Request;
use crate::{
    error::{RulesError, refuse},
    format::Format,
};

impl Request {
    /// An option that would be ignored is refused, as whoever gave it expects something else.
    pub(super) fn check_options_fit(&self, format: Format, game: &GameType, has_book: bool) -> Result<(), RulesError> {
        use Format::{Contest, Gauntlet, Knockout, RoundRobin, Swiss};
        self.check_options_fit_game(game)?;
        let paired: &[Format] = &[RoundRobin, Gauntlet, Swiss, Knockout];
        let with_openings: &[Format] = if game.referee().is_some() { &[format] } else { paired };
        let with_test: &[Format] = match format {
            Contest if game.referee().is_some() => &[Contest],
            _ => &[RoundRobin, Gauntlet],
        };
        let two_players = "a two-player game";
        let sokoban = "the game sokoban";
        for (option, given, formats, remedy) in [
            ("pairs", self.pairs.is_some(), paired, two_players),
            (
                "opening_plies",
                self.opening_plies.is_some(),
                with_openings,
                two_players,
            ),
            ("openings", has_book, with_openings, two_players),
            (
                "count_repeats",
                self.count_repeats == Some(true),
                with_openings,
                two_players,
            ),
            ("sprt", self.sprt.is_some(), with_test, "a round-robin of two bots"),
            ("rounds", self.rounds.is_some(), &[Swiss], "the format swiss"),
            (
                "challengers",
                self.challengers.is_some(),
                &[Gauntlet],
                "the format gauntlet",
            ),
            ("levels", self.levels.is_some(), &[Contest], sokoban),
            ("level", self.level.is_some(), &[Contest], sokoban),
            ("count", self.count.is_some(), &[Contest], sokoban),
        ] {
            if given && !formats.contains(&format) {
                refuse!("`{option}` does not apply to a {format}; drop it, or choose {remedy}");
            }
        }
        for (option, given) in [
            ("numbered_openings", self.numbered_openings.is_some()),
            ("openings_order", self.openings_order.is_some()),
        ] {
            if given && !has_book {
                refuse!("`{option}` describes a book; drop it, or give one as `openings`");
            }
        }
        if self.tuning.is_some() && game.seats() != 2 {
            refuse!(
                "tuning needs a game of two seats, and {game} has {}; choose another",
                game.seats()
            );
        }
        if self.levels.is_some() && self.count.is_some() {
            refuse!("`count` is for generated levels; drop it, and narrow a file with `level`, such as 1-20");
        }
        Ok(())
    }

    fn check_options_fit_game(&self, game: &GameType) -> Result<(), RulesError> {
        let hello = game.referee().map(|game| game.hello());
        let has_chance = hello.is_some_and(|hello| hello.chance);
        let is_alone = game.seats() == 1;
        let duplicate = self.duplicate == Some(true);
        for (option, is_misplaced, cause) in [
            (
                "duplicate",
                duplicate && !has_chance,
                "which has no chance and so no deals; drop it",
            ),
            (
                "duplicate",
                duplicate && is_alone,
                "in which every bot gets the same deals anyway; drop it",
            ),
            (
                "count_repeats",
                self.count_repeats == Some(true) && has_chance,
                "in which chance makes every set new evidence; drop it",
            ),
            (
                "levels",
                self.levels.is_some() && hello.is_some(),
                "whose referee sets each game up; drop it",
            ),
            (
                "level",
                self.level.is_some() && hello.is_some(),
                "whose referee sets each game up; drop it",
            ),
            (
                "pairs",
                self.pairs.is_some() && hello.is_some() && is_alone,
                "which is played alone; give the number of games as `count`",
            ),
            (
                "count",
                self.count.is_some() && hello.is_some() && !is_alone,
                "which has several seats; give the number of sets as `pairs`",
            ),
        ] {
            if is_misplaced {
                refuse!("`{option}` does not apply to {game}, {cause}");
            }
        }
        Ok(())
    }
}
