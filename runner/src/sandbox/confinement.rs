//! The sandbox of one launch, and the command that enters it.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use tokio::process::Command;

use super::{
    limits::{IN_A_BUILD, Limits},
    mounts::Mount,
    setup::Sandbox,
    system,
};
use crate::command_line::CommandLine;

/// Where a submission finds its own folder, whether it is being built or playing.
const OWN_FOLDER: &str = "/bot";

/// The user and the group that root becomes: `nobody`.
const UNPRIVILEGED_ID: &str = "65534";

/// It opens the filter for bubblewrap, and stays as its parent. bubblewrap dies with the *thread* that started it, and
/// fairply's threads come and go.
const OUTER_SCRIPT: &str = r#"exec 3<"$0"; "$@"; exit"#;

/// Its empty line shows that the sandbox stands, so that any later failure is the program's. It closes the files that
/// fairply's own parent may have left open.
const INNER_SCRIPT: &str = r#"echo; exec "$@" 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-"#;

/// What one program sees beyond the system, and what it may use.
#[derive(Debug, Clone)]
pub struct Confinement {
    sandbox: Arc<Sandbox>,
    mounts: Vec<Mount>,
    /// Its working folder, as it sees that.
    folder: PathBuf,
    pub(crate) limits: Limits,
    /// The one core that it runs on, by the system's number.
    pub(crate) core: Option<usize>,
    /// The files of a submission, which last for as long as anything may launch it.
    _files: Option<Arc<TempDir>>,
}

impl Confinement {
    /// Where a build finds what was handed in.
    pub(crate) const SOURCE_FOLDER: &str = "/source";

    /// For a submission that has been built into `files`.
    pub(crate) fn of_submission(sandbox: &Arc<Sandbox>, files: TempDir) -> Self {
        Self {
            sandbox: sandbox.clone(),
            mounts: vec![Mount::host(files.path(), OWN_FOLDER)],
            folder: OWN_FOLDER.into(),
            limits: sandbox.limits,
            core: None,
            _files: Some(Arc::new(files)),
        }
    }

    /// For building `source`. Its own folder starts empty, and is in memory, so that it cannot fill the disk.
    pub(crate) fn of_build(sandbox: &Arc<Sandbox>, source: TempDir) -> Self {
        let own = [
            Mount::host(source.path(), Self::SOURCE_FOLDER),
            Mount::Scratch {
                at: OWN_FOLDER.into(),
                size: IN_A_BUILD.scratch,
            },
        ];
        Self {
            mounts: sandbox.build_mounts.iter().cloned().chain(own).collect(),
            limits: Limits {
                memory: IN_A_BUILD.memory.max(sandbox.limits.memory),
                ..IN_A_BUILD
            },
            ..Self::of_submission(sandbox, source)
        }
    }

    /// For a `command` of the operator's that runs in `folder`. It sees that folder, without hidden files and without
    /// the folders of `others`, and the files that the command names.
    pub(crate) fn of_program(
        sandbox: &Arc<Sandbox>,
        command: &CommandLine,
        folder: &Path,
        others: &[&Path],
    ) -> Result<Self> {
        let real = folder
            .canonicalize()
            .context("its working folder was not found; check the path")?;
        let homes = std::env::home_dir().into_iter().chain(["/home".into()]);
        ensure!(
            !homes
                .filter_map(|home| home.canonicalize().ok())
                .any(|home| home.starts_with(&real)),
            "its working folder holds a home folder, which no sandbox shows; give the bot a folder of its own"
        );
        let mut secrets = sandbox.secrets.clone();
        for other in others
            .iter()
            .filter(|other| other.canonicalize().is_ok_and(|other| !real.starts_with(other)))
        {
            secrets.add(other);
        }
        let mut mounts = Vec::new();
        secrets.show_entries(&real, folder, |name| !name.starts_with('.'), &mut mounts);
        let words = std::iter::once(&command.program).chain(&command.args);
        for file in words.filter_map(|word| folder.join(word).canonicalize().ok()) {
            if file.is_file() && !file.starts_with(&real) && !system::shows(&file) {
                secrets.show(&file, &file, &mut mounts);
            }
        }
        Ok(Self {
            sandbox: sandbox.clone(),
            mounts,
            folder: folder.to_owned(),
            limits: sandbox.limits,
            core: None,
            _files: None,
        })
    }

    /// What runs `inner` in this sandbox, with `env` and nothing of fairply's own environment.
    pub(crate) fn command(&self, inner: &CommandLine, env: &[(String, String)]) -> Command {
        let scratch = Mount::Scratch {
            at: "/tmp".into(),
            size: self.limits.scratch,
        };
        let mut mounts = vec![scratch];
        mounts.extend(self.sandbox.mounts.iter().chain(&self.mounts).cloned());

        let mut command = Command::new("/bin/sh");
        command.env_clear().env("PATH", system::PATH).current_dir("/");
        command.args(["-c", OUTER_SCRIPT]).arg(self.sandbox.filter_file());
        if let Some(core) = self.core {
            command.args(["taskset", "--cpu-list", &core.to_string()]);
        }
        let bubblewrap = match self.sandbox.is_root {
            true => self.leave_root(&mut command, &mut mounts),
            false => self.sandbox.bubblewrap.clone(),
        };
        command.arg(bubblewrap);
        isolate(&mut command, self.sandbox.limits.scratch);
        mount(&mut command, &mounts);
        command.arg("--chdir").arg(&self.folder).arg("--clearenv");
        // A JVM would size its heap by the whole machine.
        let heap = format!("-Xmx{}m", (self.limits.memory >> 21).max(16));
        let own = env.iter().map(|(name, value)| (name.as_str(), value));
        let usual = self.sandbox.env.iter().map(|(name, value)| (*name, value));
        for (name, value) in usual.chain([("JAVA_TOOL_OPTIONS", &heap)]).chain(own) {
            command.args(["--setenv", name, value]);
        }
        command.arg("--");
        limit(&mut command, &self.limits);
        command
            .args(["/bin/sh", "-c", INNER_SCRIPT, "sandbox", &inner.program])
            .args(&inner.args);
        command
    }

    /// Root's limit on processes is never enforced, so it becomes an unprivileged user before the sandbox is made. That
    /// user may not reach the host's side of `mounts`, so root first puts those in a /tmp of this launch's own, and
    /// bubblewrap too. Gives bubblewrap's path there.
    fn leave_root(&self, command: &mut Command, mounts: &mut [Mount]) -> PathBuf {
        let mut bubblewrap = self.sandbox.bubblewrap.clone();
        command
            .arg(&bubblewrap)
            .args(["--die-with-parent", "--dev-bind", "/", "/", "--tmpfs", "/tmp"]);
        let sources = mounts.iter_mut().filter_map(|mount| match mount {
            Mount::Host { from, .. } => Some(from),
            _ => None,
        });
        let is_out_of_reach = |from: &&mut PathBuf| !system::shows(from) && from.parent() != Some(Path::new("/etc"));
        for (number, from) in sources.chain([&mut bubblewrap]).filter(is_out_of_reach).enumerate() {
            let reachable = PathBuf::from(format!("/tmp/{number}"));
            command.arg("--ro-bind").arg(&*from).arg(&reachable);
            *from = reachable;
        }
        let id = UNPRIVILEGED_ID;
        command.args(["--", "setpriv", "--reuid", id, "--regid", id, "--clear-groups"]);
        bubblewrap
    }
}

/// Adds the flags for its own namespaces, its filter, and its own `/proc` and `/dev`.
fn isolate(command: &mut Command, shared_memory: u64) {
    command.args([
        "--unshare-user",
        "--disable-userns",
        "--cap-drop",
        "ALL",
        "--seccomp",
        "3",
    ]);
    command.args([
        "--unshare-pid",
        "--unshare-net",
        "--unshare-ipc",
        "--unshare-uts",
        "--unshare-cgroup-try",
    ]);
    command.args(["--hostname", "localhost", "--die-with-parent", "--new-session"]);
    command.args(["--proc", "/proc", "--dev", "/dev"]);
    // It reads as zeros too, but cannot be mapped as shared memory, which no limit would count.
    command.args(["--dev-bind", "/dev/full", "/dev/zero"]);
    command.args([
        "--size",
        &shared_memory.to_string(),
        "--tmpfs",
        "/dev/shm",
        "--remount-ro",
        "/dev",
    ]);
}

fn mount(command: &mut Command, mounts: &[Mount]) {
    for mount in mounts {
        match mount {
            Mount::Host { from, at } => command.arg("--ro-bind").args([from, at]),
            Mount::Link { target, at } => command.arg("--symlink").args([target, at]),
            Mount::Folder { at } => command.arg("--tmpfs").arg(at),
            Mount::Scratch { at, size } => command.args(["--size", &size.to_string(), "--tmpfs"]).arg(at),
        };
    }
    for mount in mounts {
        if let Mount::Folder { at } = mount {
            command.arg("--remount-ro").arg(at);
        }
    }
    command.args(["--remount-ro", "/"]);
}

/// The limits are set inside, where the one on processes counts for this sandbox alone.
fn limit(command: &mut Command, limits: &Limits) {
    command.arg("prlimit").args([
        format!("--data={}", limits.memory),
        format!("--nproc={}", limits.processes),
        format!("--nofile={}", limits.open_files),
        // Unlike 0, this also keeps a dump from being piped to the host's handler.
        "--core=1".to_owned(),
        "--msgqueue=0".to_owned(),
    ]);
    command.arg("--");
}
