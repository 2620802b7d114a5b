//! What is written to stderr for the person at the terminal: notes, warnings and progress bars.

use std::{io::Write, sync::OnceLock, time::Duration};

use fairply_protocol::printable;
use fairply_runner::Observer;
use indicatif::{ProgressBar, ProgressStyle};

/// Writes `text`, which may quote a program's output, to stderr. Its lines after the first are indented.
pub fn note(text: &str) {
    let lines: Vec<_> = text.lines().map(printable).collect();
    // With stderr closed there is nobody to tell.
    let _ = writeln!(std::io::stderr(), "{}", lines.join("\n    "));
}

/// Like [`note`], for something that is amiss.
pub fn warn(text: &str) {
    note(&format!("warning: {text}"));
}

/// Prints what the runner tells it. Its bar appears with the first progress, and only on a terminal.
pub struct Terminal {
    /// What the steps are, such as `games`, if they are shown.
    unit: Option<&'static str>,
    bar: OnceLock<ProgressBar>,
}

impl Terminal {
    /// For a task whose steps are not shown.
    pub fn plain() -> Self {
        Self {
            unit: None,
            bar: OnceLock::new(),
        }
    }

    pub fn counting(unit: &'static str) -> Self {
        Self {
            unit: Some(unit),
            bar: OnceLock::new(),
        }
    }

    /// Draws the lines of `text` in place of those that were drawn before.
    pub fn display(&self, text: String) {
        let style = || ProgressStyle::with_template("{msg}").expect("the template is valid");
        let bar = self.bar.get_or_init(|| ProgressBar::no_length().with_style(style()));
        bar.set_message(text);
    }

    /// Takes the bar off the screen.
    pub fn clear(&self) {
        if let Some(bar) = self.bar.get() {
            bar.finish_and_clear();
        }
    }

    fn new_bar(unit: &'static str, done: u64, has_total: bool) -> ProgressBar {
        let template = if has_total {
            "[{bar:30}] {human_pos}/{human_len} {msg}  {eta} left"
        } else {
            "{spinner} {human_pos} {msg}  {elapsed}"
        };
        let style = ProgressStyle::with_template(template)
            .expect("both templates are valid")
            .progress_chars("=> ");
        let bar = ProgressBar::no_length()
            .with_style(style)
            .with_message(unit)
            .with_position(done);
        bar.enable_steady_tick(Duration::from_millis(200));
        bar
    }
}

impl Observer for Terminal {
    fn progress(&self, done: u64, total: Option<u64>) {
        let Some(unit) = self.unit else { return };
        let bar = self.bar.get_or_init(|| Self::new_bar(unit, done, total.is_some()));
        if let Some(total) = total {
            bar.set_length(total);
        }
        bar.set_position(done);
    }

    fn note(&self, text: &str) {
        match self.bar.get() {
            Some(bar) => bar.suspend(|| note(text)),
            None => note(text),
        }
    }

    fn warn(&self, text: &str) {
        self.note(&format!("warning: {text}"));
    }
}
