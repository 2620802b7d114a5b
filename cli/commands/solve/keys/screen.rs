//! The keyboard game on a terminal.

use std::io::{self, Write, stdout};

use crossterm::{
    cursor::{Hide, MoveTo, Show},
    event::{self, Event, KeyCode, KeyEvent, KeyModifiers},
    execute, queue,
    style::{Print, StyledContent, Stylize},
    terminal::{self, Clear, ClearType, DisableLineWrap, EnableLineWrap, EnterAlternateScreen, LeaveAlternateScreen},
};
use fairply_games::sokoban::Direction;

use super::game::{Game, Key};

const HELP: &str = "arrows move   u undo   r restart   n next   p previous   q quit";
/// The status, the help, and a blank line beside each.
const LINES_OF_TEXT: usize = 4;

/// Holds the terminal in raw mode, and gives it back however the game ends.
struct Screen;

impl Screen {
    fn open() -> io::Result<Self> {
        terminal::enable_raw_mode()?;
        let screen = Self;
        execute!(stdout(), EnterAlternateScreen, DisableLineWrap, Hide)?;
        Ok(screen)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // If the terminal has gone, there is nothing left to restore.
        let _ = execute!(stdout(), Show, EnableLineWrap, LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}

/// Plays until the person quits.
pub fn play(game: &mut Game) -> io::Result<()> {
    let _screen = Screen::open()?;
    loop {
        draw(game)?;
        let Event::Key(event) = event::read()? else { continue };
        match key_of(event).filter(|_| !event.is_release()) {
            Some(Key::Quit) => return Ok(()),
            Some(key) => game.press(key),
            None => {}
        }
    }
}

fn key_of(event: KeyEvent) -> Option<Key> {
    Some(match event.code {
        KeyCode::Left => Key::Arrow(Direction::Left),
        KeyCode::Up => Key::Arrow(Direction::Up),
        KeyCode::Right => Key::Arrow(Direction::Right),
        KeyCode::Down => Key::Arrow(Direction::Down),
        KeyCode::Backspace => Key::Undo,
        KeyCode::Esc => Key::Quit,
        // In raw mode Ctrl-C is a key, not a signal.
        KeyCode::Char('c' | 'd') if event.modifiers.contains(KeyModifiers::CONTROL) => Key::Quit,
        KeyCode::Char(key) => Key::from_char(key)?,
        _ => return None,
    })
}

/// Draws as much of the board round the player as fits.
fn draw(game: &Game) -> io::Result<()> {
    // A terminal that nobody has sized reports 0 by 0.
    let (columns, lines) = terminal::size()
        .ok()
        .filter(|&(columns, lines)| columns > 0 && lines > 0)
        .unwrap_or((80, 24));
    let (width, height) = (
        usize::from(columns),
        usize::from(lines).saturating_sub(LINES_OF_TEXT).max(1),
    );
    let rows = game.position.rows();
    let (i, j) = game.position.player();
    let top = window_start(i, rows.len(), height);
    let left = window_start(j, rows.iter().map(String::len).max().unwrap_or(0), width);
    let paint = |row: &String| {
        row.chars()
            .skip(left)
            .take(width)
            .map(|symbol| styled(symbol).to_string())
            .collect()
    };
    let board = rows.iter().skip(top).take(height).map(paint);
    let text = [game.status(), String::new()]
        .into_iter()
        .chain(board)
        .chain([String::new(), HELP.to_owned()]);
    let mut frame = io::BufWriter::new(stdout());
    for (line, text) in (0..).zip(text) {
        queue!(frame, MoveTo(0, line), Clear(ClearType::CurrentLine), Print(text))?;
    }
    queue!(frame, Clear(ClearType::FromCursorDown))?;
    frame.flush()
}

fn window_start(focus: usize, length: usize, window: usize) -> usize {
    focus.saturating_sub(window / 2).min(length.saturating_sub(window))
}

fn styled(symbol: char) -> StyledContent<char> {
    match symbol {
        '@' | '+' => symbol.bold(),
        '$' => symbol.dark_yellow().bold(),
        '*' => symbol.dark_green().bold(),
        '.' => symbol.dark_cyan(),
        _ => symbol.stylize(),
    }
}
