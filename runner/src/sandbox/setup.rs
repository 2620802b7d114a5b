//! What all the sandboxes of this process share.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow};
use fairply_submission::Files;
use tempfile::TempDir;

use super::{
    limits::{IN_A_GAME, Limits},
    mounts::{Mount, Secrets},
    seccomp, system,
    work_folder::WorkFolder,
};
use crate::command_line::find_program;

/// Where the Python SDK lies inside, so that a single file can import it.
const PYTHON_LIBRARY: &str = "/opt/fairply/python";

/// What the operator has chosen.
#[derive(Debug, Clone, Default)]
pub struct SandboxSettings {
    /// More files and folders to show, read-only. The paths are absolute.
    pub reads: Vec<PathBuf>,
    /// What is never shown, such as the database.
    pub secrets: Vec<PathBuf>,
    /// The most bytes of memory for a bot in play.
    pub memory: Option<u64>,
}

/// The means to confine programs on this machine.
#[derive(Debug)]
pub struct Sandbox {
    pub(super) bubblewrap: PathBuf,
    pub(super) is_root: bool,
    /// What every program sees.
    pub(super) mounts: Vec<Mount>,
    /// What a build sees as well.
    pub(super) build_mounts: Vec<Mount>,
    pub(super) env: Vec<(&'static str, String)>,
    pub(super) secrets: Secrets,
    /// For a bot in play.
    pub(super) limits: Limits,
    work: WorkFolder,
}

impl Sandbox {
    /// Nothing has been tried in it yet.
    pub(crate) fn set_up(settings: &SandboxSettings) -> Result<Self> {
        let filter = seccomp::filter()?;
        let bubblewrap = find_program("bwrap", &std::env::current_dir()?).ok_or_else(|| {
            anyhow!(
                "bubblewrap (`bwrap`) is not in PATH; install it from your distribution, as with `apt install \
                 bubblewrap` or `dnf install bubblewrap`"
            )
        })?;
        let work = prepare_work_folder(&filter).with_context(|| {
            let folder = std::env::temp_dir();
            format!(
                "nothing can be written in {}; set TMPDIR to a folder with room",
                folder.display()
            )
        })?;

        let mut secrets = Secrets::default();
        for path in settings.secrets.iter().map(PathBuf::as_path).chain([work.path()]) {
            secrets.add(path);
        }
        let mut mounts = system::mounts(&secrets);
        mounts.push(Mount::host(work.path().join("python"), PYTHON_LIBRARY));
        let mut path = Vec::new();
        for read in &settings.reads {
            let real = read
                .canonicalize()
                .with_context(|| format!("{} cannot be shown", read.display()))?;
            if !system::shows(read) {
                secrets.show(&real, read, &mut mounts);
            }
            path.extend(
                Some(read.join("bin"))
                    .filter(|bin| bin.is_dir())
                    .map(|bin| bin.display().to_string()),
            );
        }
        path.extend([format!("{}/bin", system::RUST_TOOLCHAIN), system::PATH.to_owned()]);
        Ok(Self {
            bubblewrap,
            is_root: is_root(),
            mounts,
            build_mounts: system::rust_mounts(),
            env: vec![
                ("PATH", path.join(":")),
                ("HOME", "/tmp".into()),
                ("LANG", "C.UTF-8".into()),
                ("PYTHONPATH", PYTHON_LIBRARY.into()),
                ("CARGO_HOME", system::CARGO_HOME.into()),
            ],
            secrets,
            limits: Limits {
                memory: settings.memory.unwrap_or(IN_A_GAME.memory),
                ..IN_A_GAME
            },
            work,
        })
    }

    pub(super) fn filter_file(&self) -> PathBuf {
        self.work.path().join(FILTER_FILE)
    }

    /// A new folder that holds `files`, and that no other sandbox sees.
    pub(crate) fn folder_of(&self, files: &Files) -> io::Result<TempDir> {
        let folder = tempfile::tempdir_in(self.work.path())?;
        files.write_to(folder.path())?;
        Ok(folder)
    }
}

const FILTER_FILE: &str = "seccomp.bpf";

fn prepare_work_folder(filter: &[u8]) -> Result<WorkFolder> {
    let work = WorkFolder::new()?;
    fs::write(work.path().join(FILTER_FILE), filter)?;
    write_python_sdk(&work.path().join("python"))?;
    Ok(work)
}

fn write_python_sdk(folder: &Path) -> Result<()> {
    let package = fairply_sdk::source::PYTHON.iter();
    let files = Files::of(package.map(|(name, text)| (format!("fairply/{name}"), text.as_bytes())))?;
    fs::create_dir(folder)?;
    Ok(files.write_to(folder)?)
}

#[cfg(unix)]
fn is_root() -> bool {
    nix::unistd::geteuid().is_root()
}

#[cfg(not(unix))]
fn is_root() -> bool {
    false
}
