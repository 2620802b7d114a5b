//! The traits that each type has. These checks are the compiler's.

use std::{
    error::Error,
    fmt::{Debug, Display},
    hash::Hash,
};

use fairply_sdk::{Client, Clock, ErrorKind, Game, LeaveHandle, Rng, Turn, Untyped, games, sokoban};

fn is_movable<T: Debug + Send + 'static>() {}
fn is_shared<T: Debug + Send + Sync + 'static>() {}
fn is_cloned<T: Clone + Debug + Send + Sync + 'static>() {}
fn is_value<T: Clone + Eq + Debug + Send + Sync + 'static>() {}
fn is_key<T: Clone + Eq + Hash + Debug + Send + Sync + 'static>() {}
fn is_sorted_key<T: Clone + Ord + Hash + Debug + Send + Sync + 'static>() {}
fn is_error<T: Clone + Error + Send + Sync + 'static>() {}
fn is_copied<T: Copy>() {}
fn is_displayed<T: Display>() {}

/// What generic code may assume of any game.
fn is_game<G: Game>() {
    is_key::<G>();
    is_displayed::<G>();
    is_key::<G::Move>();
    is_copied::<G::Move>();
    is_displayed::<G::Move>();
}

pub fn check() {
    check_client();
    check_games();
    check_sokoban();
}

fn check_client() {
    is_movable::<Client>();
    is_shared::<Turn>();
    is_cloned::<LeaveHandle>();
    is_cloned::<Rng>();
    is_cloned::<Untyped>();
    is_error::<fairply_sdk::Error>();
    is_value::<ErrorKind>();
    is_copied::<ErrorKind>();
    is_value::<Clock>();
    is_copied::<Clock>();
}

fn check_games() {
    is_game::<games::TicTacToe>();
    is_game::<games::Connect4>();
    is_game::<games::Nim>();
    is_game::<games::Isolation>();
    is_game::<games::SithVsRebels>();
    is_sorted_key::<games::Square>();
    is_sorted_key::<games::Column>();
    is_sorted_key::<games::Take>();
    is_sorted_key::<games::Step>();
    is_sorted_key::<games::Spec>();
    is_sorted_key::<games::Seat>();
    is_copied::<games::Seat>();
    is_key::<games::Outcome>();
    is_copied::<games::Outcome>();
    is_key::<games::Piece>();
    is_copied::<games::Piece>();
    is_error::<games::IllegalMove>();
    is_value::<games::IllegalMove>();
    is_error::<games::SpecError>();
    is_value::<games::SpecError>();
}

fn check_sokoban() {
    is_key::<sokoban::Level>();
    is_key::<sokoban::Position>();
    is_displayed::<sokoban::Position>();
    is_value::<sokoban::Solution>();
    is_sorted_key::<sokoban::Direction>();
    is_copied::<sokoban::Direction>();
    is_displayed::<sokoban::Direction>();
    is_key::<sokoban::Step>();
    is_copied::<sokoban::Step>();
    is_key::<sokoban::Metric>();
    is_copied::<sokoban::Metric>();
    is_key::<sokoban::Blocked>();
    is_copied::<sokoban::Blocked>();
    is_error::<sokoban::Blocked>();
    is_error::<sokoban::LevelError>();
    is_value::<sokoban::LevelError>();
    is_error::<sokoban::SolutionError>();
    is_value::<sokoban::SolutionError>();
}
