//! The command that tests the result of a tuning run against its start.

use std::path::Path;

use anyhow::Result;
use fairply_competition::Tournament;
use fairply_protocol::BotOptions;
use fairply_runner::{StoredLaunch, TestWords};
use fairply_store::History;

use crate::source::db_flag;

/// `None` unless `tournament` is a tuning run.
pub async fn of(history: &History, tournament: &Tournament, db: &Path) -> Result<Option<String>> {
    let Some(tuning) = &tournament.tuning else {
        return Ok(None);
    };
    let (_, launch) = history.launch(&tournament.id).await?;
    let launch: Option<StoredLaunch> = launch.map(serde_json::from_value).transpose()?;
    let Some(TestWords { folder, flags, keys }) = launch.and_then(|launch| launch.test) else {
        return Ok(None);
    };
    let start = tuning
        .parameters
        .iter()
        .map(|it| (it.name.clone(), it.rounded(it.start)));
    let engine = |name: &str, options: BotOptions| {
        let options = options
            .into_iter()
            .map(|(name, value)| quoted(&format!("option.{name}={value}")));
        format!("--engine name={name} {}", Vec::from_iter(options).join(" "))
    };
    let joined = |words: &[String]| Vec::from_iter(words.iter().map(|word| quoted(word))).join(" ");
    let (change_folder, db) = if std::env::current_dir()? == Path::new(&folder) {
        (String::new(), db.to_owned())
    } else if cfg!(windows) {
        // `cd` stays on its drive in cmd, and PowerShell 5 has no `&&`.
        (format!("pushd {}\n", quoted(&folder)), std::path::absolute(db)?)
    } else {
        (format!("cd {} && ", quoted(&folder)), std::path::absolute(db)?)
    };
    Ok(Some(format!(
        "{change_folder}fairply run {} {} {} --each {} --sprt 0,5{}",
        joined(&flags),
        engine("tuned", tuning.options()),
        engine("start", start.collect()),
        joined(&keys),
        db_flag(&db)
    )))
}

/// `word` for a shell. An `=` needs no quotes anywhere but in a command's first word.
fn quoted(word: &str) -> String {
    let plain = word.replace('=', "");
    if fairply_runner::quoted(&plain) == plain {
        word.to_owned()
    } else {
        fairply_runner::quoted(word).into_owned()
    }
}
