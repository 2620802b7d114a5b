//! How a program is to be started.

use std::{
    io,
    path::{Path, PathBuf},
    process::Stdio,
    sync::OnceLock,
    time::Duration,
};

use tokio::process::Command;

use crate::{
    command_line::CommandLine,
    engine::{EngineSettings, Protocol},
    observer::Observer,
    sandbox::Confinement,
};

/// How long a program has to say `hello`, unless told otherwise.
pub const DEFAULT_START_TIMEOUT: Duration = Duration::from_secs(30);

pub(crate) const NO_PYTHON_ON_WINDOWS: &str = "Python is not in PATH; install it, or give its whole path";

/// A command line and the conditions that it runs under.
#[derive(Debug, Clone)]
pub struct Launch {
    /// What to run. A relative path starts from `folder`.
    pub command: CommandLine,
    /// The working folder.
    pub folder: PathBuf,
    /// More environment variables.
    pub env: Vec<(String, String)>,
    /// The most bytes of data that each of its processes may hold. Only Linux enforces it.
    pub memory: Option<u64>,
    /// A file to append its log output to.
    pub log_file: Option<PathBuf>,
    /// How long it has to say `hello`.
    pub start_timeout: Duration,
    /// How it is spoken to.
    pub engine: EngineSettings,
    /// Whether to try if it is a UCI engine that was given as a plain bot, should it stay silent.
    pub may_be_engine: bool,
    /// Its sandbox, which then decides its folder and its memory.
    pub confinement: Option<Confinement>,
}

impl Launch {
    /// Runs `command` in the current folder, with no limit on memory.
    pub fn new(command: CommandLine) -> Self {
        let folder = PathBuf::from(".");
        let env = vec![("FAIRPLY_STDIO".into(), "1".into())];
        Self {
            command,
            folder,
            env,
            memory: None,
            log_file: None,
            start_timeout: DEFAULT_START_TIMEOUT,
            engine: EngineSettings::default(),
            may_be_engine: false,
            confinement: None,
        }
    }

    /// Whether the program is spoken to in UCI.
    pub fn is_uci(&self) -> bool {
        self.engine.protocol == Protocol::Uci
    }

    /// The same, on this one `core` if it has a sandbox.
    pub(crate) fn on_core(mut self, core: Option<usize>) -> Self {
        if let Some(confinement) = &mut self.confinement {
            confinement.core = core;
        }
        self
    }

    pub(crate) fn to_command(&self) -> io::Result<Command> {
        let mut command = match &self.confinement {
            Some(confinement) => confinement.command(&self.command, &self.env),
            None => self.plain_command()?,
        };
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        Ok(command)
    }

    fn plain_command(&self) -> io::Result<Command> {
        let folder = std::path::absolute(&self.folder)?;
        let found = self
            .command
            .find(&folder)
            .filter(|_| folder.is_dir())
            .ok_or(io::ErrorKind::NotFound)?;
        // Platforms disagree on whether a relative path starts from the old working folder or the new. Windows
        // would look for a bare name in other places than `PATH`, and only as an `.exe`.
        let program = if self.command.is_bare() && !cfg!(windows) {
            Path::new(&self.command.program)
        } else {
            &found
        };
        let mut command = match self.memory.filter(|_| cfg!(target_os = "linux")) {
            None => Command::new(program),
            // Setting a limit between fork and exec takes unsafe code, or a shell. The words reach it as arguments and
            // are never parsed. A limit on data, unlike one on address space, suits runtimes that reserve gigabytes.
            Some(bytes) => {
                let mut shell = Command::new("/bin/sh");
                shell.args(["-c", r#"ulimit -d "$1"; shift; exec "$@""#, "fairply"]);
                shell.arg(bytes.div_ceil(1024).to_string()).arg(program);
                shell
            }
        };
        command.args(&self.command.args).current_dir(folder);
        // Python would use the system's old code page for its pipes.
        if cfg!(windows) && std::env::var_os("PYTHONIOENCODING").is_none() {
            command.env("PYTHONIOENCODING", "utf-8");
        }
        command
            .env_remove("FAIRPLY_TOKEN")
            .env_remove("FAIRPLY_ADMIN_TOKEN")
            .envs(self.env.iter().cloned());
        Ok(command)
    }

    /// Why spawning failed and what to do, without a word of the command: a cause is shown to everyone.
    pub(crate) fn explain(&self, error: &io::Error) -> String {
        let not_found = error.kind() == io::ErrorKind::NotFound;
        let cause = if !self.folder.is_dir() {
            "its working folder was not found; check the path"
        } else if not_found && cfg!(unix) && self.command.find(&self.folder).is_some() {
            "the interpreter on its #! line was not found; check that line, and save the script with LF line ends"
        } else if not_found && self.command.is_bare() && self.folder.join(&self.command.program).is_file() {
            "the program was not found in PATH; write ./ before a file of the working folder"
        } else if not_found && needs_a_shell(&self.command.program) {
            "no shell runs a command, so it cannot start with `cd`, `~` or a variable; write the path out, or use a script"
        } else if not_found && cfg!(windows) && self.command.program.starts_with("python") {
            NO_PYTHON_ON_WINDOWS
        } else if not_found {
            "the program was not found; check its path, and put quotes round one that has spaces"
        } else if cfg!(windows) {
            return format!("the program cannot be run: {error}; a script needs its interpreter before it");
        } else if error.kind() == io::ErrorKind::PermissionDenied {
            "the program is not executable (permission denied); use chmod +x, or put its interpreter before it"
        } else {
            return format!(
                "the program cannot be run: {error}; a script needs a #! line, or its interpreter before it"
            );
        };
        cause.to_owned()
    }
}

fn needs_a_shell(program: &str) -> bool {
    program.starts_with(['~', '$']) || ["cd", "source", "export", "."].contains(&program)
}

/// Lets this process open as many files as it may ask for, since many systems start at 256. Gives the limit.
pub(crate) fn raise_open_file_limit() -> u64 {
    const ENOUGH: u64 = 1 << 16;
    static LIMIT: OnceLock<u64> = OnceLock::new();
    // If this fails, a launch that runs into the limit says so.
    *LIMIT.get_or_init(|| rlimit::increase_nofile_limit(ENOUGH).unwrap_or(ENOUGH))
}

/// `games`, or as many as the limit on open files allows when each needs `processes`.
pub fn games_within_file_limit(games: usize, processes: usize, observer: &dyn Observer) -> usize {
    let allowed = (max_processes() / processes).max(1);
    if allowed < games {
        observer.warn(&format!(
            "the limit on open files lowers the games at once from {games} to {allowed}; raise it with `ulimit -n`"
        ));
    }
    games.min(allowed)
}

/// How many processes the limit on open files leaves room for.
fn max_processes() -> usize {
    /// For the database, the runtimes and the standard streams.
    const RESERVED: u64 = 64;
    /// Its pipes, its log and both ends of its socket.
    const EACH: u64 = 8;
    (raise_open_file_limit().saturating_sub(RESERVED) / EACH) as usize
}

/// What the host has run out of, if that is why a launch failed with `error`.
pub(crate) fn exhausted(error: &io::Error) -> Option<String> {
    #[cfg(unix)]
    let is_out_of_files = {
        use nix::errno::Errno::{EMFILE, ENFILE};
        [EMFILE, ENFILE]
            .into_iter()
            .any(|errno| error.raw_os_error() == Some(errno as i32))
    };
    #[cfg(not(unix))]
    let is_out_of_files = false;
    let (what, remedy) = match error.kind() {
        _ if is_out_of_files => ("the limit on open files is reached", "raise it with `ulimit -n`"),
        io::ErrorKind::WouldBlock => ("the limit on processes is reached", "raise it with `ulimit -u`"),
        io::ErrorKind::OutOfMemory => ("the machine is out of memory", "free some"),
        _ => return None,
    };
    Some(format!(
        "no process can be started, as {what}; {remedy}, or play fewer games at once"
    ))
}
