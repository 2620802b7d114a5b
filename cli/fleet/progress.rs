//! Progress bars. They are drawn on stderr, and only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

fn styled(bar: ProgressBar, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates here are valid").progress_chars("=> ");
    bar.with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Counts the programs that have been started.
pub(super) fn loading(programs: usize) -> ProgressBar {
    if programs == 0 {
        return ProgressBar::hidden();
    }
    let bar = styled(ProgressBar::new(programs as u64), "starting programs [{bar:30}] {pos}/{len}  {elapsed}");
    bar.enable_steady_tick(std::time::Duration::from_millis(250));
    bar
}

/// Counts games, beginning with the `played` of an earlier run. A test without a cap has none `planned`.
pub(super) fn games(played: u64, planned: Option<u64>) -> ProgressBar {
    let bar = match planned {
        Some(_) => styled(ProgressBar::no_length(), "[{bar:30}] {human_pos}/{human_len} games  {eta} left"),
        None => styled(ProgressBar::no_length(), "{spinner} {human_pos} games  {elapsed}"),
    };
    bar.with_position(played)
}
