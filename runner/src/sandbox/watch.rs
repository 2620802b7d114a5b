//! The limits that the kernel cannot keep for a whole sandbox without a cgroup: its output, and its memory in all.

use std::{
    fs,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use tokio::{io::AsyncRead, time::sleep};
use tokio_util::{io::InspectReader, task::AbortOnDropHandle};

use super::limits::Limits;

const INTERVAL: Duration = Duration::from_millis(50);

/// The fields of `/proc/PID/status` that add up to what a process holds. Files that it has mapped are shared.
const MEMORY_FIELDS: [&str; 4] = ["RssAnon:", "RssShmem:", "VmPTE:", "VmSwap:"];

/// Counts what a program writes.
#[derive(Debug, Clone, Default)]
pub(crate) struct Meter(Arc<Written>);

#[derive(Debug, Default)]
struct Written {
    bytes: AtomicU64,
    has_used_stdout: AtomicBool,
}

impl Meter {
    pub fn stderr(&self, pipe: impl AsyncRead + Unpin + Send + 'static) -> impl AsyncRead + Unpin + Send + 'static {
        let Self(written) = self.clone();
        InspectReader::new(pipe, move |bytes| {
            written.bytes.fetch_add(bytes.len() as u64, Relaxed);
        })
    }

    pub fn stdout(&self, pipe: impl AsyncRead + Unpin + Send + 'static) -> impl AsyncRead + Unpin + Send + 'static {
        let Self(written) = self.clone();
        InspectReader::new(pipe, move |bytes| {
            written.bytes.fetch_add(bytes.len() as u64, Relaxed);
            written.has_used_stdout.fetch_or(!bytes.is_empty(), Relaxed);
        })
    }
}

/// Kills a sandbox that passes a limit. Dropping it ends the watching.
pub(crate) struct Watch {
    meter: Meter,
    passed_limit: Arc<OnceLock<String>>,
    task: AbortOnDropHandle<()>,
}

impl Watch {
    /// Watches the sandbox that the process `id` has started, whose output passes through `meter`.
    pub fn start(id: u32, limits: Limits, meter: Meter) -> Self {
        let passed_limit = Arc::new(OnceLock::new());
        let task = tokio::spawn({
            let passed_limit = passed_limit.clone();
            let meter = meter.clone();
            async move {
                let cause = wait_for_excess(id, &limits, &meter).await;
                passed_limit.get_or_init(|| cause);
                kill(id);
            }
        });
        Self {
            meter,
            passed_limit,
            task: AbortOnDropHandle::new(task),
        }
    }

    /// Gives the program its whole allowance of output again.
    pub fn begin_game(&self) {
        self.meter.0.bytes.store(0, Relaxed);
    }

    /// The process has ended, and its id may soon be another's. Tells how, if it was killed for passing a limit.
    pub fn end(&self) -> Option<String> {
        self.task.abort();
        self.passed_limit.get().cloned()
    }

    /// Whether the sandbox came to stand. Its first act is to write a line.
    pub fn has_started(&self) -> bool {
        self.meter.0.has_used_stdout.load(Relaxed)
    }
}

/// The words that follow "the program", once it has passed a limit.
async fn wait_for_excess(id: u32, limits: &Limits, meter: &Meter) -> String {
    let mut was_over = false;
    loop {
        sleep(INTERVAL).await;
        if meter.0.bytes.load(Relaxed) > limits.output {
            return format!("was ended for writing over {} MiB of output", limits.output >> 20);
        }
        // A process that is starting another is counted twice for a moment.
        let is_over = memory_of_tree(id) > limits.memory;
        if is_over && was_over {
            return format!("was ended for using over {} MiB of memory", limits.memory >> 20);
        }
        was_over = is_over;
    }
}

/// In bytes. A daemon is in the tree too, as the sandbox's first process adopts it.
fn memory_of_tree(root: u32) -> u64 {
    let mut total = 0;
    let mut processes = vec![root];
    while let Some(id) = processes.pop() {
        let mut memory = None;
        for thread in fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten() {
            let read =
                |file| String::from_utf8_lossy(&fs::read(thread.path().join(file)).unwrap_or_default()).into_owned();
            // A thread that has ended shows none, although the others hold it all.
            memory = memory.or_else(|| memory_in(&read("status")));
            processes.extend(
                read("children")
                    .split_whitespace()
                    .filter_map(|child| child.parse::<u32>().ok()),
            );
        }
        total += memory.unwrap_or(0);
    }
    total
}

fn memory_in(status: &str) -> Option<u64> {
    let kibibytes = |line: &str| {
        let value = MEMORY_FIELDS.iter().find_map(|field| line.strip_prefix(field))?;
        value.trim().strip_suffix(" kB")?.parse::<u64>().ok()
    };
    status
        .lines()
        .filter_map(kibibytes)
        .reduce(|sum, more| sum + more)
        .map(|sum| sum << 10)
}

/// All that is in the sandbox dies with this process.
#[cfg(unix)]
fn kill(id: u32) {
    let _ = nix::sys::signal::kill(nix::unistd::Pid::from_raw(id as i32), nix::sys::signal::Signal::SIGKILL);
}

#[cfg(not(unix))]
fn kill(_id: u32) {}
