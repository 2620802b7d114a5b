//! The Python package `fairply_rules`: a thin wrapper round the rules that the arbiter enforces.
//!
//! `fairply_rules.pyi` gives its types, and has to follow any change here.

mod position;
mod sokoban;

use pyo3::{exceptions::PyValueError, prelude::*};

pyo3::create_exception!(
    fairply_rules,
    IllegalMove,
    PyValueError,
    "A move that the rules do not allow."
);

/// The rules of fairply's games: a forward model for bots that search.
#[pymodule]
fn fairply_rules(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<position::Position>()?;
    module.add_class::<sokoban::Sokoban>()?;
    module.add("IllegalMove", module.py().get_type::<IllegalMove>())?;
    module.add(
        "TWO_PLAYER_GAMES",
        pyo3::types::PyTuple::new(module.py(), fairply_games::two_player_games())?,
    )
}

fn value_error(why: impl ToString) -> PyErr {
    PyValueError::new_err(why.to_string())
}
