//! Running a submission's build command, and taking its folder back out of the sandbox.

use std::time::Duration;

use fairply_protocol::format_duration;
use tokio::{
    io::{AsyncRead, AsyncReadExt},
    time::timeout,
};

use crate::{
    command_line::CommandLine,
    group::{Group, describe_exit, was_told_to_stop},
    launch::Launch,
    log::Log,
    process::NO_SANDBOX,
    process_error::ProcessError,
    sandbox::{Confinement, Meter, Watch},
};

/// The build writes to stderr, so that stdout is left for a tar of its folder.
const SCRIPT: &str = r#"cp -R "$1"/. . && /bin/sh -c "$2" >&2 && exec tar -c --hard-dereference ."#;

/// The most that is kept of the start of a build's output, where a compiler's first error is, and of its end.
const LOG_PART_SIZE: usize = 6 << 10;

/// A shutdown may reach a sandbox this much sooner than its worker, which then never reports the failure.
pub(super) const SIGNAL_DELAY: Duration = Duration::from_secs(1);

/// What a build that worked has left.
pub(super) struct BuildOutput {
    pub tar: Vec<u8>,
    pub log: String,
}

/// Runs the shell command `build` in `confinement`, for at most `time_limit`.
pub(super) async fn run(
    build: &str,
    confinement: Confinement,
    time_limit: Duration,
) -> Result<BuildOutput, ProcessError> {
    let limits = confinement.limits;
    let args = ["-c", SCRIPT, "build", Confinement::SOURCE_FOLDER, build]
        .map(str::to_owned)
        .into();
    let launch = Launch {
        env: Vec::new(),
        confinement: Some(confinement),
        ..Launch::new(CommandLine {
            program: "/bin/sh".into(),
            args,
        })
    };
    let spawned = launch.to_command().and_then(Group::spawn);
    let (mut group, (_, stdout, stderr)) =
        spawned.map_err(|why| ProcessError::of_machine(format!("{NO_SANDBOX}: {why}")))?;
    let meter = Meter::default();
    let mut stdout = meter.stdout(stdout).take(limits.output + 1);
    let stderr = meter.stderr(stderr);
    let watch = Watch::start(group.id().expect("it has not been waited for"), limits, meter);

    let mut tar = Vec::new();
    let mut log = Vec::new();
    let finished = async {
        tokio::join!(
            group.wait(),
            stdout.read_to_end(&mut tar),
            read_both_ends(stderr, &mut log)
        )
        .0
    };
    let status = timeout(time_limit, finished).await;
    let passed_limit = watch.end();
    group.kill().await;

    let log = String::from_utf8_lossy(&log).into_owned();
    let cause = match status {
        _ if !watch.has_started() => return Err(ProcessError::of_machine(format!("{NO_SANDBOX}: {}", log.trim()))),
        Ok(Err(why)) => return Err(ProcessError::of_machine(format!("the build was lost: {why}"))),
        Ok(Ok(status)) if status.success() => {
            // The sandbox's own first line.
            tar.remove(0);
            return Ok(BuildOutput { tar, log });
        }
        Ok(Ok(status)) => {
            if was_told_to_stop(status) {
                tokio::time::sleep(SIGNAL_DELAY).await;
            }
            passed_limit.unwrap_or_else(|| describe_exit(status))
        }
        Err(_) => format!("took over {} (--build-timeout)", format_duration(time_limit)),
    };
    let log = Log {
        stderr: log,
        ..Log::default()
    };
    Err(ProcessError::new(format!("the build {cause}"), log))
}

/// Reads `pipe` to its end, and keeps only the first and the last of it.
async fn read_both_ends(mut pipe: impl AsyncRead + Unpin, kept: &mut Vec<u8>) {
    const GAP: &str = "\n…\n";
    let mut chunk = vec![0; 16 << 10];
    while let Ok(length @ 1..) = pipe.read(&mut chunk).await {
        kept.extend_from_slice(&chunk[..length]);
        if kept.len() > 2 * LOG_PART_SIZE + GAP.len() {
            kept.splice(LOG_PART_SIZE..kept.len() - LOG_PART_SIZE, GAP.bytes());
        }
        tokio::task::yield_now().await;
    }
}
