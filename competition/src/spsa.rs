//! SPSA: two copies of it play each pair, with the values nudged in opposite directions.

use fairply_games::Rng;
use fairply_protocol::BotOptions;

use crate::{
    parameters::Parameter,
    rules::{Rules, referee_number},
};

/// How fast the nudge shrinks, and how fast the step does.
const GAMMA: f64 = 0.101;
const ALPHA: f64 = 0.602;
/// The share of the pairs by which the step's decay is put off.
const STABILITY: f64 = 0.1;

/// The course of one tuning run. It depends only on the rules and on the results in the order of the pairs' numbers.
#[derive(Debug, Clone, Copy)]
pub struct Spsa<'a> {
    parameters: &'a [Parameter],
    seed: u64,
    pairs: f64,
}

impl<'a> Spsa<'a> {
    /// `None` unless `rules` are those of a tuning run.
    pub fn of(rules: &'a Rules) -> Option<Self> {
        Some(Self {
            parameters: &rules.tuning.as_ref()?.parameters,
            seed: rules.seed,
            pairs: rules.pairs? as f64,
        })
    }

    /// The values before the first pair.
    pub(crate) fn start(self) -> Vec<f64> {
        self.parameters.iter().map(|parameter| parameter.start).collect()
    }

    /// For each parameter, what the first copy adds to its value in the pair with this `number`.
    fn nudges(self, number: u64) -> impl Iterator<Item = (&'a Parameter, f64)> {
        let mut rng = Rng::new(referee_number(self.seed, format_args!("nudge {number}")));
        let growth = (self.pairs / (number + 1) as f64).powf(GAMMA);
        self.parameters.iter().map(move |parameter| {
            let sign = [-1.0, 1.0][rng.below(2)];
            (parameter, sign * parameter.c_end * growth)
        })
    }

    /// The options of the two copies in the pair with this `number`.
    pub(crate) fn options(self, values: &[f64], number: u64) -> Vec<BotOptions> {
        let mut rng = Rng::new(referee_number(self.seed, format_args!("rounding {number}")));
        let of_copy = |direction: f64| {
            let option = |((parameter, nudge), value): ((&Parameter, f64), &f64)| {
                (
                    parameter.name.clone(),
                    parameter.nudged(value + direction * nudge, &mut rng),
                )
            };
            self.nudges(number).zip(values).map(option).collect()
        };
        [1.0, -1.0].map(of_copy).into()
    }

    /// Moves `values` by the pair with this `number`, in which the first copy had a mean `advantage` from -½ to ½.
    pub(crate) fn update(self, values: &mut [f64], number: u64, advantage: f64) {
        let wins_less_losses = 4.0 * advantage;
        let delay = STABILITY * self.pairs;
        let growth = ((delay + self.pairs) / (delay + (number + 1) as f64)).powf(ALPHA);
        for ((parameter, nudge), value) in self.nudges(number).zip(values) {
            let gain = parameter.r_end * parameter.c_end.powi(2) * growth;
            *value = (*value + gain / nudge * wins_less_losses).clamp(parameter.min, parameter.max);
        }
    }

    /// For a plot: the values at the start, and after about `points` evenly spaced pairs of those with these `advantages`.
    pub fn path(self, advantages: &[f64], points: usize) -> Vec<(u64, Vec<f64>)> {
        let stride = advantages.len().div_ceil(points).max(1);
        let mut values = self.start();
        let mut path = vec![(0, values.clone())];
        for (number, &advantage) in advantages.iter().enumerate() {
            self.update(&mut values, number as u64, advantage);
            let played = number + 1;
            if played.is_multiple_of(stride) || played == advantages.len() {
                path.push((played as u64, values.clone()));
            }
        }
        path
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parameters::Tuning;

    fn spsa(tuning: &Tuning) -> Spsa<'_> {
        Spsa {
            parameters: &tuning.parameters,
            seed: 7,
            pairs: 1000.0,
        }
    }

    /// By hand: c = 4 × 100^0.101 = 6.36883, and a = 0.02 × 16 × (1100/110)^0.602 = 1.27982.
    #[test]
    fn a_pair_is_nudged_and_counted_as_the_formulas_say() {
        let tuning: Tuning = "x, float, 50, 0, 100, 4, 0.02".parse().unwrap();
        let options = spsa(&tuning).options(&[50.0], 9);
        let [first, second] = [0, 1].map(|copy| options[copy]["x"].as_f64().unwrap() - 50.0);
        assert!(
            (first.abs() - 6.36883).abs() < 1e-4 && (first + second).abs() < 1e-9,
            "{first}"
        );
        let mut values = [50.0];
        spsa(&tuning).update(&mut values, 9, 0.5);
        assert!((values[0] - 50.0 - 2.0 * 1.27982 / first).abs() < 1e-4, "{values:?}");
    }

    #[test]
    fn whole_values_stay_in_range_and_are_right_on_average() {
        let tuning: Tuning = "x,5,0,10,0.001,0.02\nedge,0,0,1,30,0.02".parse().unwrap();
        let options = Vec::from_iter((0..2000).flat_map(|number| spsa(&tuning).options(&[5.25, 0.0], number)));
        let sum: i64 = options.iter().map(|options| options["x"].as_i64().unwrap()).sum();
        assert!((sum as f64 / 4000.0 - 5.25).abs() < 0.03, "{sum}");
        assert!(
            options
                .iter()
                .all(|options| options["edge"] == 0 || options["edge"] == 1)
        );
    }
}
