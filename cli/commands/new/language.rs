//! The starter in each language.

use super::sdk::{self, SdkFiles};

/// Paths in the starter's folder, with their contents.
type Files = &'static [(&'static str, &'static str)];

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
}

pub struct Starter {
    /// The first is the one to edit.
    pub files: Files,
    /// The copy of the SDK.
    pub sdk: SdkFiles,
    build: Option<&'static str>,
    /// The program as an argument of a command.
    program: &'static str,
    is_referee: bool,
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
                program: if cfg!(windows) {
                    "\"py referee.py\""
                } else {
                    "\"python3 referee.py\""
                },
                is_referee: true,
                notes: include_str!("starters/python-referee/notes.md"),
            }),
            Self::Javascript => Some(Starter {
                files: &[("referee.mjs", include_str!("starters/javascript-referee/referee.mjs"))],
                sdk: Vec::new(),
                build: None,
                program: "\"node referee.mjs\"",
                is_referee: true,
                notes: include_str!("starters/javascript-referee/notes.md"),
            }),
            Self::Rust | Self::Cpp => None,
        }
    }

    /// The starter bot.
    pub fn bot(self) -> Starter {
        match self {
            Self::Python => Starter {
                files: &[("bot.py", include_str!("starters/python/bot.py"))],
                sdk: sdk::python(),
                build: None,
                is_referee: false,
                program: if cfg!(windows) {
                    "\"py bot.py\""
                } else {
                    "\"python3 bot.py\""
                },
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
                is_referee: false,
                program: "target/release/bot",
                notes: include_str!("starters/rust/notes.md"),
            },
            Self::Javascript => Starter {
                files: &[("bot.mjs", include_str!("starters/javascript/bot.mjs"))],
                sdk: Vec::new(),
                build: None,
                is_referee: false,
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
                is_referee: false,
                program: "./bot",
                notes: include_str!("starters/cpp/notes.md"),
            },
        }
    }
}

impl Starter {
    /// The three commands to try first.
    pub fn commands(&self) -> Vec<String> {
        if self.is_referee {
            let referee = self.program;
            return vec![
                format!("fairply check --referee {referee}"),
                format!("fairply play --referee {referee} me mcts"),
                format!("fairply run --referee {referee} --bot mcts --bot random --pairs 10"),
            ];
        }
        let Self {
            build, program: bot, ..
        } = self;
        let check = format!("fairply check {bot}");
        let run = format!("fairply run --game connect4 --bot {bot} --bot random");
        match build {
            Some(build) => vec![(*build).to_owned(), check, run],
            None => vec![check, format!("fairply play connect4 {bot} random"), run],
        }
    }

    pub fn readme(&self) -> String {
        let source = self.files[0].0;
        let commands = self.commands().join("\n");
        let Self { program, notes, .. } = self;
        if self.is_referee {
            return format!(
                "# A referee for fairply\n\n\
                 It has the rules of Chomp. To make the game your own, edit the class in `{source}`.\n\n\
                 ```sh\n{commands}\n```\n\n\
                 To let others' bots play it, use `fairply serve --referee {program}`.\n\n\
                 {notes}"
            );
        }
        format!(
            "# A bot for fairply\n\n\
             It plays at random, in every game that lists its moves. To make it play well, edit `choose` in `{source}`.\n\n\
             ```sh\n{commands}\n```\n\n\
             To play on someone's arbiter, use `fairply bot {program} --server HOST:PORT`.\n\n\
             {notes}"
        )
    }
}
