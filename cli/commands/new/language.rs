//! The starter in each language.

use super::sdk::{self, SdkFiles};

/// Paths in the starter's folder, with their contents.
type Files = &'static [(&'static str, &'static str)];

const PYTHON_BOT: &str = "\"python3 bot.py\"";

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Language {
    #[value(alias = "py")]
    Python,
    #[value(alias = "rs")]
    Rust,
    #[value(aliases = ["js", "node"])]
    Javascript,
    #[value(alias = "c++")]
    Cpp,
    Java,
}

#[derive(Clone, Copy)]
enum Kind {
    Bot,
    Solver,
    Referee,
}

pub struct Starter {
    /// The first is the one to edit.
    pub files: Files,
    /// The copy of the SDK.
    pub sdk: SdkFiles,
    build: Option<&'static str>,
    /// The program as an argument of a command.
    program: &'static str,
    kind: Kind,
    /// The README's last paragraph.
    notes: &'static str,
}

impl Language {
    /// The starter referee, in the languages that have one.
    pub fn referee(self) -> Option<Starter> {
        match self {
            Self::Python => Some(Starter {
                files: &[("referee.py", include_str!("starters/python-referee/referee.py"))],
                sdk: sdk::python(),
                build: None,
                program: "\"python3 referee.py\"",
                kind: Kind::Referee,
                notes: include_str!("starters/python-referee/notes.md"),
            }),
            Self::Javascript => Some(Starter {
                files: &[("referee.mjs", include_str!("starters/javascript-referee/referee.mjs"))],
                sdk: Vec::new(),
                build: None,
                program: "\"node referee.mjs\"",
                kind: Kind::Referee,
                notes: include_str!("starters/javascript-referee/notes.md"),
            }),
            Self::Rust | Self::Cpp | Self::Java => None,
        }
    }

    /// The starter Sokoban solver, which only Python has.
    pub fn solver(self) -> Option<Starter> {
        matches!(self, Self::Python).then(|| Starter {
            files: &[("bot.py", include_str!("starters/sokoban/bot.py"))],
            sdk: sdk::python(),
            build: None,
            kind: Kind::Solver,
            program: PYTHON_BOT,
            notes: include_str!("starters/sokoban/notes.md"),
        })
    }

    /// The starter bot.
    pub fn bot(self) -> Starter {
        match self {
            Self::Python => Starter {
                files: &[("bot.py", include_str!("starters/python/bot.py"))],
                sdk: sdk::python(),
                build: None,
                kind: Kind::Bot,
                program: PYTHON_BOT,
                notes: include_str!("starters/python/notes.md"),
            },
            Self::Rust => Starter {
                files: &[
                    ("src/main.rs", include_str!("starters/rust/src/main.rs")),
                    // Under its real name, `cargo package` would leave the whole folder out.
                    ("Cargo.toml", include_str!("starters/rust/Cargo.toml.in")),
                ],
                sdk: sdk::rust(),
                build: Some("cargo build --release"),
                kind: Kind::Bot,
                program: "target/release/bot",
                notes: include_str!("starters/rust/notes.md"),
            },
            Self::Javascript => Starter {
                files: &[("bot.mjs", include_str!("starters/javascript/bot.mjs"))],
                sdk: Vec::new(),
                build: None,
                kind: Kind::Bot,
                program: "\"node bot.mjs\"",
                notes: include_str!("starters/javascript/notes.md"),
            },
            Self::Cpp => Starter {
                files: &[
                    ("bot.cpp", include_str!("starters/cpp/bot.cpp")),
                    ("json.hpp", include_str!("starters/cpp/json.hpp")),
                ],
                sdk: Vec::new(),
                build: Some("c++ -std=c++17 -O2 -o bot bot.cpp"),
                kind: Kind::Bot,
                program: "./bot",
                notes: include_str!("starters/cpp/notes.md"),
            },
            Self::Java => Starter {
                files: &[
                    ("Bot.java", include_str!("starters/java/Bot.java")),
                    ("Json.java", include_str!("starters/java/Json.java")),
                ],
                sdk: Vec::new(),
                build: Some("javac -d classes Bot.java Json.java"),
                kind: Kind::Bot,
                program: "\"java -cp classes Bot\"",
                notes: include_str!("starters/java/notes.md"),
            },
        }
    }

    /// `name` as a string in this language's source.
    pub fn literal(self, name: &str) -> String {
        // A name has no control character, so its JSON is a string literal in every language.
        let json = serde_json::Value::from(name).to_string();
        if !matches!(self, Self::Java) {
            return json;
        }
        // Java 17 reads source in the locale's encoding, so only ASCII is safe there.
        let escape = |unit: u16| match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
            _ => format!("\\u{unit:04x}"),
        };
        json.encode_utf16().map(escape).collect()
    }
}

impl Starter {
    /// The three commands to try first.
    pub fn commands(&self) -> Vec<String> {
        let program = self.program;
        let check = format!("fairply check {program}");
        match self.kind {
            Kind::Bot => {
                let run = format!("fairply run --game connect4 --bot {program} --bot random");
                match self.build {
                    Some(build) => vec![build.to_owned(), check, run],
                    None => vec![check, format!("fairply play connect4 {program} random"), run],
                }
            }
            Kind::Solver => vec![
                check,
                format!("fairply run --game sokoban --bot {program} --bot quick --count 6 --clock 1s --seed 1"),
                "fairply history --game sokoban".to_owned(),
            ],
            Kind::Referee => vec![
                format!("fairply check --referee {program}"),
                format!("fairply play --referee {program} me mcts"),
                format!("fairply run --referee {program} --bot mcts --bot random --pairs 10"),
            ],
        }
    }

    pub fn readme(&self) -> String {
        let source = self.files[0].0;
        let commands = self.commands().join("\n");
        let Self { program, notes, .. } = self;
        match self.kind {
            Kind::Bot => format!(
                "# A bot for fairply\n\n\
                 It plays at random, in every game that lists its moves. To make it play well, edit `choose` in `{source}`.\n\n\
                 ```sh\n{commands}\n```\n\n\
                 To play on someone's arbiter, use `fairply bot {program} --server HOST:PORT`.\n\n\
                 {notes}"
            ),
            Kind::Solver => format!(
                "# A Sokoban solver for fairply\n\n\
                 It solves small levels by breadth-first search, and gives the others up. To make it solve more, edit \
                 `solve` in `{source}`.\n\n\
                 ```sh\n{commands}\n```\n\n\
                 To enter a contest on someone's arbiter, use `fairply bot {program} --server HOST:PORT`.\n\n\
                 {notes}"
            ),
            Kind::Referee => format!(
                "# A referee for fairply\n\n\
                 It has the rules of Chomp. To make the game your own, edit the class in `{source}`.\n\n\
                 ```sh\n{commands}\n```\n\n\
                 To let others' bots play it, use `fairply serve --referee {program}`.\n\n\
                 {notes}"
            ),
        }
    }
}
