//! One stretch of a side of a table that is too large to show whole.

use std::ops::Range;

use askama::{Template, filters::HtmlSafe};

/// It is written as a menu of all the stretches, or as nothing if there is only one.
#[derive(Debug, Template)]
#[template(path = "tournament/window.html")]
pub(super) struct Window {
    /// Its parameter in the address.
    name: &'static str,
    label: &'static str,
    total: usize,
    size: usize,
    pub shown: Range<usize>,
}

impl HtmlSafe for Window {}

impl Window {
    /// The stretch of `size` that holds the place `wanted`, counted from 1, or else the last.
    pub fn new(name: &'static str, label: &'static str, total: usize, size: usize, wanted: usize) -> Self {
        let start = wanted.min(total).saturating_sub(1) / size * size;
        Self {
            name,
            label,
            total,
            size,
            shown: start..total.min(start + size),
        }
    }

    pub fn is_partial(&self) -> bool {
        self.total > self.size
    }

    /// The first and the last place of each stretch, and whether it is the one shown.
    fn stretches(&self) -> Vec<(usize, usize, bool)> {
        let stretch = |start: usize| (start + 1, self.total.min(start + self.size), start == self.shown.start);
        (0..self.total).step_by(self.size).map(stretch).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_place_lands_in_a_stretch() {
        let shown = [0, 1, 20, 21, 45, usize::MAX].map(|place| Window::new("", "", 45, 20, place).shown);
        assert_eq!(shown, [0..20, 0..20, 0..20, 20..40, 40..45, 40..45]);
        assert_eq!(Window::new("", "", 0, 20, 7).shown, 0..0);
    }
}
