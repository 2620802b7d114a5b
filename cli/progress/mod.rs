//! Showing how a tournament stands while it is played. All of it goes to stderr, as stdout is for the result.

mod figures;
mod text;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use fairply_competition::{Status, Tournament};
use fairply_protocol::parse_duration;
use fairply_runner::Observer;
use indicatif::ProgressDrawTarget;

use self::figures::Figures;
use crate::notes::{Terminal, note};

/// The flags that say how progress is shown.
#[derive(Debug, Clone, Copy, Default, clap::Args)]
pub struct ProgressArgs {
    /// How to show progress, on stderr [default: live on a terminal, and otherwise plain]
    #[arg(long, value_name = "STYLE", value_enum, help_heading = "Progress")]
    progress: Option<Style>,
    /// The time between two lines of plain or JSON progress [default: 10s]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, help_heading = "Progress")]
    progress_interval: Option<Duration>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Style {
    Live,
    Plain,
    Json,
    None,
}

const DEFAULT_INTERVAL: Duration = Duration::from_secs(10);
const SHORTEST_PAUSE: Duration = Duration::from_millis(200);

/// How long to wait after a `reading` of the standings that took so long. However large the field, nearly all the time is
/// left to the bots.
pub fn pause_after(reading: Duration) -> Duration {
    SHORTEST_PAUSE.max(30 * reading)
}

/// Is shown one tournament again and again, and passes on as much as its style asks for.
pub struct Progress {
    style: Style,
    interval: Duration,
    terminal: Arc<Terminal>,
    /// When it was first shown the tournament, and the games that had been played by then.
    start: Option<(Instant, u64)>,
    last_line: Instant,
    has_warned_of_one_build: bool,
    has_warned_of_openings: bool,
}

impl Progress {
    pub fn new(args: ProgressArgs) -> Self {
        let style = match args.progress.unwrap_or(Style::Live) {
            Style::Live if ProgressDrawTarget::stderr().is_hidden() => Style::Plain,
            style => style,
        };
        Self {
            style,
            interval: args.progress_interval.unwrap_or(DEFAULT_INTERVAL),
            terminal: Arc::new(Terminal::plain()),
            start: None,
            last_line: Instant::now(),
            has_warned_of_one_build: false,
            has_warned_of_openings: false,
        }
    }

    /// What prints notes without spoiling the live display.
    pub fn terminal(&self) -> &Arc<Terminal> {
        &self.terminal
    }

    /// Takes the tournament as it stands now.
    pub fn show(&mut self, tournament: &Tournament) {
        let figures = self.figures(tournament);
        if tournament.status != Status::Running {
            return;
        }
        self.warn_early(tournament);
        let is_due = self.last_line.elapsed() >= self.interval;
        match self.style {
            Style::Live => return self.terminal.display(text::live(tournament, &figures)),
            Style::Plain if is_due => note(&text::plain(tournament, &figures)),
            Style::Json if is_due => note(&figures.to_json()),
            _ => return,
        }
        self.last_line = Instant::now();
    }

    /// Whether [`finish`](Self::finish) has a use for the last state. JSON ends with a line for it, however short the
    /// run was.
    pub fn wants_last(&self) -> bool {
        self.style == Style::Json
    }

    /// Takes the display off the screen.
    pub fn finish(mut self, last: Option<&Tournament>) {
        self.terminal.clear();
        if let Some(tournament) = last.filter(|_| self.wants_last()) {
            note(&self.figures(tournament).to_json());
        }
    }

    fn figures<'a>(&mut self, tournament: &'a Tournament) -> Figures<'a> {
        let (since, games_before) = *self.start.get_or_insert((Instant::now(), tournament.games_played));
        Figures::of(tournament, since.elapsed(), games_before)
    }

    /// The report has these warnings too, but by then hours may have been wasted.
    fn warn_early(&mut self, tournament: &Tournament) {
        for (has_warned, warning) in [
            (&mut self.has_warned_of_one_build, tournament.one_build_warning()),
            (
                &mut self.has_warned_of_openings,
                tournament.one_sided_openings_warning(),
            ),
        ] {
            if let Some(warning) = warning.filter(|_| !*has_warned) {
                *has_warned = true;
                self.terminal.warn(&warning);
            }
        }
    }
}
