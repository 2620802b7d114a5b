//! Giving cores to a worker, and to each game in play one that all its programs share. Only Linux can.

use std::sync::{Mutex, PoisonError};

use fairply_arbiter::Arbiter;
use fairply_match::match_id;

/// The system's numbers of the cores that this process may use, best first. Only Linux tells.
pub(crate) fn usable_cores() -> Vec<usize> {
    system::cores()
}

/// The cores of one worker. Other workers on the machine take others, if there are enough.
pub(crate) struct ClaimedCores {
    cores: Vec<usize>,
    _claims: Vec<system::Claim>,
}

impl ClaimedCores {
    pub fn new(count: usize) -> Self {
        let usable = system::cores();
        let free = usable.iter().filter_map(|&core| Some((core, system::claim(core)?)));
        let (mut cores, claims): (Vec<_>, Vec<_>) = free.take(count).unzip();
        let others = Vec::from_iter(usable.into_iter().filter(|core| !cores.contains(core)));
        cores.extend(others);
        Self { cores, _claims: claims }
    }

    /// The system's number for the worker's `core`.
    pub fn get(&self, core: usize) -> Option<usize> {
        Some(self.cores[core.checked_rem(self.cores.len())?])
    }
}

/// The cores that this process may use, each with the game that last had it.
#[derive(Debug)]
pub struct Cores {
    arbiter: Arbiter,
    games: Mutex<Vec<(usize, String)>>,
}

impl Cores {
    /// For the games of `arbiter`, which must play no more at once than there are cores.
    pub(crate) fn new(arbiter: Arbiter) -> Self {
        let unused = system::cores().into_iter().map(|core| (core, String::new()));
        Self {
            arbiter,
            games: Mutex::new(unused.collect()),
        }
    }

    /// Moves `process`, and all that it has started, to the core of the game that it knows as `game_id`.
    pub(crate) fn pin(&self, game_id: &str, process: u32) {
        if let Some(core) = self.core_of(match_id(game_id)) {
            system::pin(process, core);
        }
    }

    fn core_of(&self, game: &str) -> Option<usize> {
        let mut games = self.games.lock().unwrap_or_else(PoisonError::into_inner);
        let own = games.iter().position(|(_, other)| other == game);
        let index = own.or_else(|| games.iter().position(|(_, other)| !self.arbiter.is_in_play(other)))?;
        game.clone_into(&mut games[index].1);
        Some(games[index].0)
    }
}

#[cfg(target_os = "linux")]
mod system {
    use std::{
        fs::{read_dir, read_to_string},
        os::{
            linux::net::SocketAddrExt,
            unix::net::{SocketAddr, UnixListener},
        },
    };

    use nix::{
        sched::{CpuSet, sched_getaffinity, sched_setaffinity},
        unistd::Pid,
    };

    /// A socket with an abstract name is a lock that needs no file, works between users, and ends with its process.
    pub type Claim = UnixListener;

    pub fn claim(core: usize) -> Option<Claim> {
        let name = SocketAddr::from_abstract_name(format!("fairply-core-{core}")).ok()?;
        UnixListener::bind_addr(&name).ok()
    }

    /// The second hardware thread of any core comes after the first of all.
    pub fn cores() -> Vec<usize> {
        let allowed = sched_getaffinity(Pid::from_raw(0)).unwrap_or_default();
        let mut cores = Vec::from_iter((0..CpuSet::count()).filter(|&core| allowed.is_set(core) == Ok(true)));
        cores.sort_by_cached_key(|&core| {
            let siblings = read_to_string(format!(
                "/sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list"
            ));
            siblings.is_ok_and(|list| list.trim().split([',', '-']).next() != Some(&core.to_string()))
        });
        cores
    }

    /// A thread or a process that ends meanwhile needs no pinning, so errors are passed over.
    pub fn pin(process: u32, core: usize) {
        let mut only = CpuSet::new();
        let _ = only.set(core);
        for thread in read_dir(format!("/proc/{process}/task"))
            .into_iter()
            .flatten()
            .flatten()
        {
            if let Some(id) = thread.file_name().to_str().and_then(|name| name.parse().ok()) {
                let _ = sched_setaffinity(Pid::from_raw(id), &only);
            }
            let children = read_to_string(thread.path().join("children")).unwrap_or_default();
            for child in children.split_whitespace().filter_map(|id| id.parse().ok()) {
                pin(child, core);
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    pub type Claim = ();

    pub fn claim(_core: usize) -> Option<Claim> {
        None
    }

    pub fn cores() -> Vec<usize> {
        Vec::new()
    }

    pub fn pin(_process: u32, _core: usize) {}
}
