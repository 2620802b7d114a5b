//! Running the binary as the user who runs the tests, or as an ordinary one.

use std::{
    fs::{self, Permissions},
    os::unix::{fs::PermissionsExt, process::CommandExt},
    process::Command,
};

use crate::support::Scratch;

const ORDINARY: u32 = 64_003;

#[derive(Clone, Copy, PartialEq)]
pub enum User {
    /// Root, where the ignored tests run.
    Own,
    Ordinary,
}

impl User {
    /// A folder in which this user can run the binary, and may read and write.
    pub fn scratch(self) -> Scratch {
        let scratch = Scratch::new();
        fs::set_permissions(scratch.dir(), Permissions::from_mode(0o777)).unwrap();
        if self == Self::Ordinary {
            // Another process copies it, since a file that this one has open for writing could not be run by its threads.
            let mut copy = Command::new("cp");
            copy.arg(env!("CARGO_BIN_EXE_fairply")).arg(scratch.dir());
            assert!(copy.status().unwrap().success());
        }
        scratch
    }

    pub fn command(self, scratch: &Scratch, args: &[&str]) -> Command {
        if self == Self::Own {
            return scratch.command(args);
        }
        let mut command = Command::new(scratch.dir().join("fairply"));
        command.args(args).current_dir(scratch.dir()).env_clear();
        command.env("PATH", "/usr/bin:/bin").uid(ORDINARY).gid(ORDINARY);
        command
    }
}
