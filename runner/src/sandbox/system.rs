//! The system's programs and libraries, which every sandbox sees.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use super::mounts::{Mount, Secrets};

/// Where programs are looked for inside.
pub(super) const PATH: &str = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";

const FOLDERS: [&str; 7] = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"];

/// What compilers and runtimes need of `/etc`: the entries whose names start so.
const SETTINGS: [&str; 5] = ["alternatives", "ld.so.cache", "java", "crypto-policies", "localtime"];

pub(super) const RUST_TOOLCHAIN: &str = "/opt/fairply/rust";
pub(super) const CARGO_HOME: &str = "/tmp/cargo";

pub(super) fn mounts(secrets: &Secrets) -> Vec<Mount> {
    let settings = entries(Path::new("/etc"), |name| {
        SETTINGS.iter().any(|start| name.starts_with(start))
    });
    let mut mounts = Vec::new();
    for path in FOLDERS.map(PathBuf::from).into_iter().chain(settings) {
        secrets.show(&path, &path, &mut mounts);
    }
    mounts
}

/// Whether `path` is among the programs and libraries that [`mounts`] shows.
pub(super) fn shows(path: &Path) -> bool {
    FOLDERS.iter().any(|folder| path.starts_with(folder))
}

/// What a build in Rust needs: the operator's toolchain, which rustup keeps in a home folder, and the packages that
/// Cargo has fetched from crates.io. Nothing else of that folder is shown.
pub(super) fn rust_mounts() -> Vec<Mount> {
    let mut rustc = Command::new("rustc");
    let answer = rustc.args(["--print", "sysroot"]).stdin(Stdio::null()).output();
    let toolchain = answer.map(|answer| PathBuf::from(String::from_utf8_lossy(&answer.stdout).trim()));
    let toolchain = toolchain.ok().filter(|folder| folder.is_dir() && !shows(folder));
    let mut mounts = Vec::from_iter(toolchain.map(|folder| Mount::host(folder, RUST_TOOLCHAIN)));

    let home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let Some(home) = home.or_else(|| Some(env::home_dir()?.join(".cargo"))) else {
        return mounts;
    };
    for part in ["registry/index", "registry/cache"] {
        for from in entries(&home.join(part), |name| name.starts_with("index.crates.io-")) {
            let at = Path::new(CARGO_HOME)
                .join(part)
                .join(from.file_name().unwrap_or_default());
            mounts.push(Mount::Host { from, at });
        }
    }
    mounts
}

fn entries(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let all = fs::read_dir(folder).into_iter().flatten().flatten();
    let wanted = all.filter(|entry| is_wanted(&entry.file_name().to_string_lossy()));
    wanted.map(|entry| entry.path()).collect()
}
