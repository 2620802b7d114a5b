//! Which program each bot is: hashes of its executable and of the files among its arguments.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, BufRead, BufReader},
    path::{Path, PathBuf},
};

use fairply_arbiter::LaunchRecord;
use fairply_competition::{Entrant, OpeningsOrder};
use fairply_protocol::Player;
use fairply_store::Person;
use fairply_submission::{Archive, pack_hand_in};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::roster::{BotSource, Roster};
use crate::command_line::CommandLine;

/// What is stored with a run so that it can be resumed.
#[derive(Debug, Serialize, Deserialize)]
pub struct StoredLaunch {
    /// Its bots.
    #[serde(flatten)]
    pub roster: Roster,
    /// Empty in a run that an earlier release began.
    #[serde(default)]
    pub builds: Builds,
    /// Empty if its game is built in.
    #[serde(default)]
    pub referee_build: Builds,
    /// The file that its games are written to as PGN.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pgn: Option<PathBuf>,
    /// Where its openings came from, if that was a file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub book: Option<StoredBook>,
    /// For a tuning run, the words that a test of its result needs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test: Option<TestWords>,
    /// Those whose bots are to be graded. The store reads them under this name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub people: Vec<Person>,
}

/// A file of openings and how it was read, so that a run that is extended can take more of it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StoredBook {
    /// The path is absolute.
    pub path: PathBuf,
    /// The order of its openings.
    pub order: Option<OpeningsOrder>,
    /// Whether its lines are numbered.
    pub numbered: Option<bool>,
    /// The most moves that were kept of each.
    pub plies: Option<u32>,
}

/// What a test of a tuned bot against its start has in common with the tuning run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TestWords {
    /// The folder in which the words were typed.
    pub folder: String,
    /// The flags of the game, the time and the openings.
    pub flags: Vec<String>,
    /// The keys of the bot as an engine, without its name and the tuned options.
    pub keys: Vec<String>,
}

impl StoredLaunch {
    /// `roster`, with its programs as they are now.
    pub fn of(roster: &Roster) -> Self {
        Self {
            builds: Builds::of(roster),
            referee_build: Builds::of_referee(roster),
            roster: roster.clone(),
            pgn: None,
            book: None,
            test: None,
            people: Vec::new(),
        }
    }

    pub(super) fn to_record(&self) -> serde_json::Result<LaunchRecord> {
        Ok(LaunchRecord {
            commands: serde_json::to_value(self)?,
            builds: self.builds.ids(),
        })
    }
}

/// The builds of a roster's bots, at one moment.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Builds(Vec<Build>);

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Build {
    player: Player,
    /// A hash of the whole command, in which a file stands for its contents and not for its path.
    id: String,
    files: Vec<HashedFile>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct HashedFile {
    /// The word of the command that names it.
    word: String,
    path: PathBuf,
    sha256: String,
}

impl Builds {
    /// The builds of the named bots of `roster`, as they are on disk now.
    pub fn of(roster: &Roster) -> Self {
        let mut hashes = FileHashes::default();
        let mut builds = Vec::new();
        for entry in &roster.entries {
            let Some(player) = entry.player.clone() else { continue };
            builds.push(match &entry.source {
                BotSource::House { spec } => Build {
                    player,
                    id: spec.to_ascii_lowercase(),
                    files: Vec::new(),
                },
                BotSource::Submission { path } => match pack_hand_in(path) {
                    Ok(archive) => Build::of_archive(player, path, &archive),
                    Err(_) => continue,
                },
                BotSource::Program {
                    command,
                    folder,
                    engine,
                } => {
                    // An option is part of the build as an argument is, and may name a file too.
                    let mut command = command.clone();
                    command
                        .args
                        .extend(engine.options.iter().map(|(name, value)| format!("{name}={value}")));
                    command
                        .args
                        .extend(engine.nodes.map(|nodes| format!("go nodes {nodes}")));
                    command
                        .args
                        .extend(engine.depth.map(|depth| format!("go depth {depth}")));
                    hashes.build(player, &command, folder)
                }
            });
        }
        Self(builds)
    }

    /// The build of the referee of `roster`, if it has one, as it is on disk now.
    pub fn of_referee(roster: &Roster) -> Self {
        let name = Player::new("the referee", None).expect("this is a valid name");
        let referee = roster.referee.as_ref();
        Self(Vec::from_iter(referee.map(|referee| {
            FileHashes::default().build(name, &referee.command, &referee.folder)
        })))
    }

    /// The two players, if there are just two and their builds have one id.
    pub fn twins(&self) -> Option<[&Player; 2]> {
        match &self.0[..] {
            [one, other] if one.id == other.id => Some([&one.player, &other.player]),
            _ => None,
        }
    }

    /// Each player, with the id of its build.
    fn ids(&self) -> Vec<(Player, String)> {
        self.0
            .iter()
            .map(|build| (build.player.clone(), build.id.clone()))
            .collect()
    }

    /// Takes from `now` each build in which a file has other contents, and gives a line for each such file. A file that
    /// is missing on either side is passed over: one that is new may be the bot's own log, and a launch names one that
    /// is gone.
    pub fn update(&mut self, now: Self) -> Vec<String> {
        let mut changes = Vec::new();
        for new in now.0 {
            let Some(old) = self.0.iter_mut().find(|old| old.player == new.player) else {
                self.0.push(new);
                continue;
            };
            let changed = old.changed_files(&new);
            changes.extend(changed.iter().map(|file| format!("{}: {}", new.player, file.display())));
            if !changed.is_empty() {
                *old = new;
            }
        }
        changes
    }
}

impl Build {
    fn of_archive(player: Player, path: &Path, archive: &Archive) -> Self {
        let file = HashedFile {
            word: String::new(),
            path: path.to_owned(),
            sha256: archive.sha256(),
        };
        Self {
            player,
            id: format!("{}{}", Entrant::ARCHIVE_BUILD, file.sha256),
            files: vec![file],
        }
    }

    /// The files of `new` whose contents differ from those of the file that the same word led to before.
    fn changed_files(&self, new: &Self) -> Vec<PathBuf> {
        let has_changed = |file: &&HashedFile| {
            self.files
                .iter()
                .any(|old| old.word == file.word && old.sha256 != file.sha256)
        };
        new.files
            .iter()
            .filter(has_changed)
            .map(|file| file.path.clone())
            .collect()
    }
}

/// Hashes each file once, as a whole class may share one interpreter.
#[derive(Default)]
struct FileHashes(HashMap<PathBuf, Option<String>>);

impl FileHashes {
    fn build(&mut self, player: Player, command: &CommandLine, folder: &Path) -> Build {
        let mut words = vec![(&command.program, command.find(folder))];
        for word in &command.args {
            // A file may also be the value of an option, as in `--weights=net.bin`.
            let mut paths = [Some(word.as_str()), word.split_once('=').map(|(_, value)| value)]
                .into_iter()
                .flatten();
            words.push((
                word,
                paths.find_map(|path| Some(folder.join(path)).filter(|file| file.is_file())),
            ));
        }
        let mut id = Sha256::new();
        let mut files = Vec::new();
        for (word, file) in words {
            let hashed = file.and_then(|file| Some((self.hash(&file)?, file)));
            id.update(hashed.as_ref().map_or(word, |(hash, _)| hash));
            id.update([0]);
            if let Some((sha256, file)) = hashed {
                files.push(HashedFile {
                    word: word.clone(),
                    path: file.components().collect(),
                    sha256,
                });
            }
        }
        Build {
            player,
            id: hex::encode(id.finalize()),
            files,
        }
    }

    fn hash(&mut self, file: &Path) -> Option<String> {
        self.0
            .entry(file.to_owned())
            .or_insert_with(|| hash_contents(file).ok())
            .clone()
    }
}

fn hash_contents(file: &Path) -> io::Result<String> {
    let mut reader = BufReader::with_capacity(1 << 16, File::open(file)?);
    let mut hasher = Sha256::new();
    while let chunk @ [_, ..] = reader.fill_buf()? {
        hasher.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(hex::encode(hasher.finalize()))
}
