//! The private folder in which submissions are unpacked.

use std::{
    io::{self, PipeWriter},
    path::Path,
    process::{Command, Stdio},
};

use tempfile::TempDir;

/// It is removed when this is dropped, and also when this process is killed.
#[derive(Debug)]
pub(super) struct WorkFolder {
    folder: TempDir,
    _keep_alive: PipeWriter,
}

impl WorkFolder {
    pub fn new() -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("fairply-work-").tempdir()?;

        let (watched, keep_alive) = io::pipe()?;
        let mut cleaner = Command::new("/bin/sh");
        cleaner
            .args(["-c", r#"trap '' HUP INT TERM; read -r _; exec rm -rf -- "$0""#])
            .arg(folder.path());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut cleaner, 0);
        cleaner
            .stdin(watched)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Self {
            folder,
            _keep_alive: keep_alive,
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}
