//! A command line, split as the platform's shell would but never run by one.

use std::{
    borrow::Cow,
    fmt,
    path::{Path, PathBuf},
    str::FromStr,
};

use fairply_protocol::excerpt;
use serde::{Deserialize, Serialize};

/// A program and its arguments.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommandLine {
    /// A path, or a name to look for in `PATH`.
    pub program: String,
    /// Its arguments.
    pub args: Vec<String>,
}

/// Text that is not a command line.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CommandLineError {
    /// There is no program.
    #[error("the command is empty; write a house bot or a command line, such as \"python3 my_bot.py\"")]
    Empty,
    /// A quote is left open.
    #[error("`{0}` has a quote that is never closed; close it")]
    OpenQuote(String),
    /// A word starts with `#`, from which a shell would drop the rest of the line.
    #[error("`{0}` has a word that starts with #, which would end the command; put quotes round it, or remove it")]
    Comment(String),
}

impl CommandLine {
    /// Whether the program is a bare name, to be looked for in `PATH`.
    pub fn is_bare(&self) -> bool {
        !self.program.contains(std::path::is_separator)
    }

    /// The file that would run from `folder`, if there is one.
    pub fn find(&self, folder: &Path) -> Option<PathBuf> {
        find_program(&self.program, folder)
    }
}

/// The file that `program` would run from `folder`, if there is one.
pub fn find_program(program: &str, folder: &Path) -> Option<PathBuf> {
    if cfg!(windows) && program == "python3" {
        return python_on_windows(|name| find_file(name, folder));
    }
    find_file(program, folder)
}

fn find_file(program: &str, folder: &Path) -> Option<PathBuf> {
    let places = if program.contains(std::path::is_separator) {
        vec![PathBuf::new()]
    } else {
        std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect()
    };
    let suffixes: &[_] = if cfg!(windows) {
        &[".exe", ".cmd", ".bat", ""]
    } else {
        &[""]
    };
    let in_place = |place: PathBuf| {
        let mut files = suffixes
            .iter()
            .map(|suffix| folder.join(&place).join(format!("{program}{suffix}")));
        files.find(|file| file.is_file())
    };
    places.into_iter().find_map(in_place)
}

/// Windows seldom has a `python3`, even in a virtual environment. Its `python` in `WindowsApps` may be no more than a link
/// to the Microsoft Store, so the `py` launcher comes before that one.
fn python_on_windows(find: impl Fn(&str) -> Option<PathBuf>) -> Option<PathBuf> {
    let is_from_store = |python: &PathBuf| python.parent().is_some_and(|folder| folder.ends_with("WindowsApps"));
    match find("python") {
        Some(python) if !is_from_store(&python) => Some(python),
        python => find("py").or(python),
    }
}

impl FromStr for CommandLine {
    type Err = CommandLineError;

    fn from_str(text: &str) -> Result<Self, CommandLineError> {
        let words = if cfg!(windows) {
            split_as_windows(text)
        } else {
            shell_words::split(text.trim()).ok()
        };
        let words = words.ok_or_else(|| CommandLineError::OpenQuote(excerpt(text)))?;
        if words.concat().matches('#').count() < text.matches('#').count() {
            return Err(CommandLineError::Comment(excerpt(text)));
        }
        let mut words = words.into_iter();
        let program = words
            .next()
            .filter(|program| !program.is_empty())
            .ok_or(CommandLineError::Empty)?;
        Ok(Self {
            program,
            args: words.collect(),
        })
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = std::iter::once(&self.program).chain(&self.args);
        f.write_str(&Vec::from_iter(words.map(|word| quoted(word))).join(" "))
    }
}

/// `word` as one word for the platform's shell, and for a [`CommandLine`].
pub fn quoted(word: &str) -> Cow<'_, str> {
    if cfg!(windows) {
        quote_as_windows(word)
    } else {
        shell_words::quote(word)
    }
}

fn quote_as_windows(word: &str) -> Cow<'_, str> {
    if !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || r"\/._-:=+~".contains(c)) {
        return word.into();
    }
    let backslashes_doubled = |part: &str| format!("{part}{}", &part[part.trim_end_matches('\\').len()..]);
    let parts = Vec::from_iter(word.split('"').map(backslashes_doubled));
    format!("\"{}\"", parts.join("\\\"")).into()
}

/// Double quotes group, and a backslash is a letter like any other unless a double quote follows its run. A word may also
/// be in single quotes, since Windows' shells make it hard to put double ones inside an argument.
fn split_as_windows(text: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut word = None::<String>;
    let mut quoted = false;
    let mut backslashes = 0_usize;
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        if c == '\'' && word.is_none() {
            let inside;
            (inside, rest) = rest.split_once('\'')?;
            word = Some(inside.to_owned());
        } else if c == '"' {
            let word = word.get_or_insert_default();
            word.truncate(word.len() - backslashes.div_ceil(2));
            if backslashes % 2 == 1 {
                word.push('"')
            } else {
                quoted = !quoted
            }
        } else if c.is_whitespace() && !quoted {
            words.extend(word.take());
        } else {
            word.get_or_insert_default().push(c);
        }
        backslashes = if c == '\\' { backslashes + 1 } else { 0 };
    }
    words.extend(word);
    (!quoted).then_some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_group_and_nothing_is_expanded() {
        let line: CommandLine = "\"bot 1/run\" $HOME *.py > out\r\n".parse().unwrap();
        assert_eq!(line.program, "bot 1/run");
        assert_eq!(line.args, ["$HOME", "*.py", ">", "out"]);
    }

    #[test]
    fn an_empty_or_open_line_is_refused() {
        assert_eq!(" ".parse::<CommandLine>(), Err(CommandLineError::Empty));
        assert!(matches!(
            "python3 \"bot.py".parse::<CommandLine>(),
            Err(CommandLineError::OpenQuote(_))
        ));
    }

    #[cfg(unix)]
    #[test]
    fn no_word_is_dropped_as_a_comment() {
        assert!(matches!(
            "./bot --colour #fff".parse::<CommandLine>(),
            Err(CommandLineError::Comment(_))
        ));
        assert_eq!("./bot '#fff' c#".parse::<CommandLine>().unwrap().args, ["#fff", "c#"]);
    }

    #[test]
    fn windows_paths_keep_their_backslashes() {
        let words = split_as_windows(r#""C:\My Bots\bot.exe" ..\book.txt "" a\"b "c\\""#).unwrap();
        assert_eq!(words, [r"C:\My Bots\bot.exe", r"..\book.txt", "", "a\"b", r"c\"]);
    }

    #[test]
    fn on_windows_a_single_quote_groups_only_at_the_start_of_a_word() {
        let words = split_as_windows(r"python 'My Bots\bot.py' O'Brien\net ''").unwrap();
        assert_eq!(words, ["python", r"My Bots\bot.py", r"O'Brien\net", ""]);
        assert_eq!(split_as_windows("python 'bot.py"), None);
    }

    #[test]
    fn what_is_quoted_for_windows_reads_back() {
        let words = [
            r"C:\bots\a.exe",
            r"C:\My Bots\",
            "",
            "'a",
            "it's",
            r#"a\"b "c""#,
            "#",
            "Zoë",
        ];
        let line = words.map(quote_as_windows).join(" ");
        assert!(line.starts_with(r#"C:\bots\a.exe "C:\My Bots\\" "" "#), "{line}");
        assert_eq!(split_as_windows(&line).unwrap(), words);
    }

    #[test]
    fn on_windows_python3_is_python_unless_that_is_the_stores_and_there_is_a_launcher() {
        let chosen = |in_path: &[&str]| {
            python_on_windows(|name| in_path.iter().map(PathBuf::from).find(|file| file.ends_with(name)))
        };
        assert_eq!(chosen(&["Windows/py", "venv/python"]), Some("venv/python".into()));
        assert_eq!(chosen(&["Windows/py", "WindowsApps/python"]), Some("Windows/py".into()));
        assert_eq!(chosen(&["Windows/py"]), Some("Windows/py".into()));
        assert_eq!(chosen(&["WindowsApps/python"]), Some("WindowsApps/python".into()));
        assert_eq!(chosen(&[]), None);
    }
}
