//! A PGN file that follows the stored games of one tournament. It is only ever given games that are durable.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use fairply_store::{History, TOURNAMENT_TAG, TournamentSeq, games_pgn};
use same_file::Handle;

const FIRST_TAG: &[u8] = b"[Event ";

/// A file to which a tournament's games are added. What else it holds stays, and other runs may share it.
#[derive(Debug)]
pub struct PgnFile {
    path: PathBuf,
    file: File,
    /// The tournament, and the `seq` of its last game in the file.
    written: Option<(TournamentSeq, i64)>,
}

impl PgnFile {
    /// Opens or creates the file, so that a wrong path shows before any game.
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self {
            path: std::path::absolute(path)?,
            file: File::options().create(true).append(true).open(path)?,
            written: None,
        })
    }

    /// Its absolute path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Adds the games of the tournament `id` that have been stored since the last call. The first call takes out those
    /// that an earlier process wrote, since that may have been killed at any point, and writes them again.
    pub async fn catch_up(&mut self, history: &History, id: &str) -> Result<()> {
        let cannot_write = |path: &Path| format!("cannot write the PGN file {}", path.display());
        let (tournament, mut last) = match self.written {
            Some(written) => written,
            None => {
                let tournament = history.find(id).await?;
                let is_resumed = !history.games_after(tournament, 0).await?.is_empty();
                self.prepare(id, is_resumed).with_context(|| cannot_write(&self.path))?;
                (tournament, 0)
            }
        };
        loop {
            self.written = Some((tournament, last));
            let games = history.games_after(tournament, last).await?;
            let Some(newest) = games.last() else { return Ok(()) };
            let pgn = games_pgn(&games)?;
            self.append(&pgn).with_context(|| cannot_write(&self.path))?;
            last = newest.seq;
        }
    }

    /// A handle that keeps other runs from the file until it is dropped, unless the file is a pipe or a device.
    /// On Windows it keeps every other handle from the file too, this process's included.
    fn lock(&self) -> io::Result<Option<File>> {
        if !self.file.metadata().is_ok_and(|file| file.is_file()) {
            return Ok(None);
        }
        loop {
            let file = File::options().create(true).read(true).append(true).open(&self.path)?;
            file.lock()?;
            // While this waited, a resumed run may have put another file in its place.
            if Handle::from_file(file.try_clone()?)? == Handle::from_path(&self.path)? {
                return Ok(Some(file));
            }
        }
    }

    fn append(&self, pgn: &[u8]) -> io::Result<()> {
        self.lock()?.as_ref().unwrap_or(&self.file).write_all(pgn)
    }

    /// Leaves the file with no game of the tournament `id`, and ready for another game. A pipe is left as it is.
    fn prepare(&self, id: &str, is_resumed: bool) -> io::Result<()> {
        if is_resumed && let Some(locked) = self.lock()? {
            let real_path = self.path.canonicalize()?;
            let mut copy = tempfile::NamedTempFile::new_in(real_path.parent().unwrap_or(&real_path))?;
            copy_other_games(BufReader::new(&locked), BufWriter::new(&mut copy), id)?;
            copy.as_file().set_permissions(locked.metadata()?.permissions())?;
            copy.as_file().sync_all()?;
            // Unlike `persist`, this replaces a file that is open on Windows.
            let copy = copy.into_temp_path().keep()?;
            std::fs::rename(&copy, real_path).inspect_err(|_| drop(std::fs::remove_file(&copy)))?;
        }
        let Some(mut locked) = self.lock()? else { return Ok(()) };
        let mut end = Vec::new();
        locked.seek(SeekFrom::Start(locked.metadata()?.len().saturating_sub(3)))?;
        locked.read_to_end(&mut end)?;
        if !end.is_empty() && !end.ends_with(b"\n\n") && !end.ends_with(b"\n\r\n") {
            locked.write_all(b"\n\n")?;
        }
        Ok(())
    }
}

/// Copies all but the games of the tournament `id`, and a last game that was cut off before it named its tournament.
fn copy_other_games(mut from: impl BufRead, mut to: impl Write, id: &str) -> io::Result<()> {
    let own_tag = format!("[{TOURNAMENT_TAG} \"{id}\"]");
    let mut game = Vec::new();
    let mut is_own = false;
    let mut has_only_tags = false;
    let mut has_moves = false;
    let mut line = Vec::new();
    while from.read_until(b'\n', &mut line)? > 0 {
        let is_first_tag_cut_off = !has_only_tags && FIRST_TAG.starts_with(&line);
        if line.starts_with(FIRST_TAG) || is_first_tag_cut_off {
            if !is_own {
                to.write_all(&game)?;
            }
            game.clear();
            (is_own, has_only_tags, has_moves) = (false, true, false);
        }
        let is_blank = line.trim_ascii().is_empty();
        is_own |= line.starts_with(own_tag.as_bytes());
        has_only_tags &= line.starts_with(b"[");
        has_moves |= !has_only_tags && !is_blank;
        game.append(&mut line);
        if is_own && has_moves && is_blank {
            game.clear();
            is_own = false;
        }
    }
    if !is_own && !has_only_tags {
        to.write_all(&game)?;
    }
    to.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_goes_on_writing_to_a_file_that_a_resumed_run_has_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("games.pgn");
        let [running, resumed] = [(); 2].map(|()| PgnFile::open(&path).unwrap());
        running.append(b"first\n\n").unwrap();
        resumed.prepare("resumed", true).unwrap();
        running.append(b"second\n\n").unwrap();
        assert_eq!(std::fs::read_to_string(path).unwrap(), "first\n\nsecond\n\n");
    }

    #[test]
    fn wherever_the_last_game_was_cut_off_only_the_games_of_others_are_left() {
        let game = |id| format!("[Event \"x\"]\n[TournamentId \"{id}\"]\n\n1. e4 {{book}} *\n\n");
        let by_hand = "[White \"me\"]\n\n1. d4 *\n; a note\n";
        let others = format!("; a note\n{}{by_hand}{}", game("a"), game("ours too"));
        let before = format!("; a note\n{}{}{by_hand}{}", game("a"), game("ours"), game("ours too"));
        for length in 0..=game("ours").len() {
            let mut left = Vec::new();
            copy_other_games((before.clone() + &game("ours")[..length]).as_bytes(), &mut left, "ours").unwrap();
            assert_eq!(String::from_utf8(left).unwrap(), others, "{length}");
        }
    }
}
