//! The programs that a worker has built, so that it builds each once.

use std::sync::{Arc, Mutex, PoisonError};

use fairply_arbiter::Program;
use tokio::sync::OnceCell;

use crate::launch::Launch;

/// The versions of one name that are kept on disk. A test of one against another needs two.
const VERSIONS_KEPT: usize = 2;

/// How to launch one program, once it is built.
pub(super) type Entry = Arc<OnceCell<Launch>>;

/// The programs, the one that was wanted last at the end.
#[derive(Debug, Default)]
pub(super) struct Cache(Mutex<Vec<(Program, Entry)>>);

impl Cache {
    /// A cache of programs that need no build.
    pub fn of(programs: Vec<(Program, Launch)>) -> Self {
        let built = |(program, launch)| (program, Arc::new(OnceCell::new_with(Some(launch))));
        Self(Mutex::new(programs.into_iter().map(built).collect()))
    }

    /// The entry of `program`. A new one takes the place of the version of its name that was wanted longest ago.
    pub fn entry(&self, program: &Program) -> Entry {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = all.iter().position(|(other, _)| other.id == program.id);
        let entry = known.map(|index| all.remove(index).1).unwrap_or_default();
        let versions = Vec::from_iter((0..all.len()).filter(|&index| all[index].0.bot.same_name(&program.bot)));
        if known.is_none() && versions.len() >= VERSIONS_KEPT {
            all.remove(versions[0]);
        }
        all.push((program.clone(), entry.clone()));
        entry
    }
}
