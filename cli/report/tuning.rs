//! The table of a tuning run.

use fairply_competition::{TuningReport, wording::tuned_value};

use crate::output::Table;

/// A row for each parameter. A whole one's value is not rounded, so that a drift of less than 1 shows.
pub(super) fn table(tuning: &TuningReport) -> Table {
    let mut table = Table::new(["parameter", "start", "value", "min", "max"]);
    for (parameter, &value) in tuning.parameters.iter().zip(&tuning.values) {
        let figures = [parameter.start, value, parameter.min, parameter.max].map(tuned_value);
        table.row([parameter.name.clone()].into_iter().chain(figures));
    }
    table
}
