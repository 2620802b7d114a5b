//! The path of each parameter of a tuning run.

use fairply_competition::{
    TuningReport,
    wording::{grouped, tuned_value},
};

use crate::http::web::chart::{Axis, Chart, extent};

pub(super) struct ParameterPlot {
    pub name: String,
    /// Where it began and where it is.
    pub caption: String,
    pub chart: Chart,
}

/// `path` has the number of pairs and all the values at some points. Without any, a line goes from the start to now.
pub(super) fn plots(tuning: &TuningReport, path: &[(u64, Vec<f64>)]) -> Vec<ParameterPlot> {
    let plot = |index: usize| {
        let parameter = &tuning.parameters[index];
        let value = tuning.values[index];
        let mut points = Vec::from_iter(path.iter().map(|(pairs, values)| (*pairs as f64, values[index])));
        if points.is_empty() {
            points = vec![(0.0, parameter.start), (tuning.pairs as f64, value)];
        }
        let (low, high) = extent(points.iter().map(|point| point.1)).unwrap_or_default();
        let margin = ((high - low) * 0.12).max(parameter.c_end / 10.0);
        let x = Axis::round(0.0, (tuning.pairs as f64 * 1.04).max(10.0), 1.0, |pairs| {
            grouped(pairs as u64)
        });
        let y = Axis::round(low - margin, high + margin, high.abs() * 1e-5, tuned_value);
        let mut chart = Chart::new(
            format!("The value of {} after each pair", parameter.name),
            x,
            "pairs",
            y,
        );
        chart.rule(parameter.start, "start");
        chart.line(0, &points);
        ParameterPlot {
            name: parameter.name.clone(),
            caption: format!(
                "from {} to {}, in a range of {} to {}",
                parameter.start,
                tuned_value(value),
                parameter.min,
                parameter.max
            ),
            chart,
        }
    };
    (0..tuning.parameters.len()).map(plot).collect()
}
