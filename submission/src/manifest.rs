//! `fairply.toml`, in which a submission says how it is built and run.

use fairply_games::text::decode;
use serde::Deserialize;

use crate::{
    error::{Result, SubmissionError},
    files::Files,
};

pub(crate) const MANIFEST: &str = "fairply.toml";

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Manifest {
    pub build: Option<String>,
    pub run: Option<String>,
    /// Whether the program is a chess engine that speaks UCI.
    #[serde(default)]
    pub uci: bool,
}

impl Manifest {
    /// It sets nothing if there is no such file.
    pub fn of(files: &Files) -> Result<Self> {
        let refuse = |why: &str| {
            SubmissionError(format!(
                "{MANIFEST} cannot be read: {}\nWrite lines such as run = \"python3 bot.py\", with straight quotes",
                fairply_protocol::shortened(why.trim_end(), 600)
            ))
        };
        let text = decode(files.get(MANIFEST).unwrap_or_default()).map_err(|why| refuse(&why.to_string()))?;
        let manifest: Self = toml::from_str(&text).map_err(|why| refuse(&why.to_string()))?;
        if manifest.run.as_ref().is_some_and(|run| run.trim().is_empty()) {
            return Err(refuse("`run` is empty"));
        }
        Ok(manifest)
    }
}
