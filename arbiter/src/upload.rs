//! A submission that is on its way in.

use fairply_store::{Error, Result, Submission};
use fairply_submission::Archive;
use jiff::Timestamp;

use crate::handle::{Arbiter, interrupted};

/// It counts as handed in when it began, so that a slow line or a queue makes nobody miss a deadline. No ladder closes
/// while it lasts.
pub struct Upload {
    arbiter: Arbiter,
    name: String,
    began_at: Timestamp,
}

impl Upload {
    /// Fails if `name` may hand nothing in just now.
    pub fn begin(arbiter: &Arbiter, name: &str) -> Result<Self> {
        let core = &mut *arbiter.core();
        let began_at = Timestamp::now();
        core.check_upload(name, began_at)?;
        core.submissions.begin_upload(name, began_at)?;
        Ok(Self {
            arbiter: arbiter.clone(),
            name: name.to_owned(),
            began_at,
        })
    }

    /// Stores `archive` as the next version of its name, unless it cannot be unpacked.
    pub async fn finish(self, archive: Archive) -> Result<Submission> {
        let background = &self.arbiter.shared.background;
        let checked = background.spawn_blocking(|| archive.unpack().map(|_| (archive.sha256(), archive)));
        let checked = checked.await.map_err(interrupted)?;
        let (sha256, archive) = checked.map_err(|why| Error::Invalid(format!("the submission is refused: {why}")))?;
        let stored = self.arbiter.change(|core| {
            core.check_upload(&self.name, self.began_at)?;
            core.submissions.add(
                &self.name,
                archive,
                sha256,
                self.began_at,
                &core.lobby,
                &mut core.journal,
            )
        });
        stored.await
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        self.arbiter.core().submissions.end_upload(&self.name, self.began_at);
    }
}
