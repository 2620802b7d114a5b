//! What a sandboxed program may use up.

/// The limits of one sandbox.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Limits {
    /// Bytes of memory: for each process, which the kernel enforces, and for all together, which is watched.
    pub memory: u64,
    /// Processes and threads.
    pub processes: u32,
    /// For each process.
    pub open_files: u32,
    /// Bytes in each of `/tmp` and `/dev/shm`.
    pub scratch: u64,
    /// Bytes on stdout and stderr, in one game or one build.
    pub output: u64,
}

/// For a bot in play.
pub(crate) const IN_A_GAME: Limits = Limits {
    memory: 1 << 30,
    processes: 64,
    open_files: 256,
    scratch: 32 << 20,
    output: 16 << 20,
};

/// For a compiler. Its output includes the tar of the folder that it leaves.
pub(crate) const IN_A_BUILD: Limits = Limits {
    memory: 2 << 30,
    processes: 256,
    open_files: 1024,
    scratch: 1 << 30,
    output: fairply_submission::BUILD_OUTPUT.bytes + (64 << 20),
};
