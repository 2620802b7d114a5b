//! Making sure that the sandbox holds, before anything is run in it.

use std::{
    fs,
    io::Write,
    net::{Ipv4Addr, TcpListener},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, ensure};
use fairply_submission::Files;
use serde::Deserialize;
use tokio::time::timeout;

use crate::{
    command_line::CommandLine,
    launch::Launch,
    process::Process,
    sandbox::{Confinement, Sandbox, SandboxSettings},
};

const TIMEOUT: Duration = Duration::from_secs(30);

/// What the script must find outside a sandbox. Otherwise its finding nothing inside would prove nothing.
const FOUND_OUTSIDE: &str = "read a file outside, write to a file outside, connect to a listener, see other processes";

const REMEDY: &str = "It needs bubblewrap 0.8 or later, bash, util-linux, and user namespaces that ordinary users may \
    make. On Ubuntu 24.04 and later, give bwrap an AppArmor profile with `userns`. In a container, allow it to make \
    namespaces";

/// Sets a sandbox up, and tests it on a file and a listener of its own, through the way that bots are launched. If that
/// fails there is no sandbox, and so nothing is run.
pub async fn start_sandbox(settings: &SandboxSettings) -> Result<Arc<Sandbox>> {
    let started = async {
        let sandbox = Arc::new(Sandbox::set_up(settings)?);
        let tested = self_test(&sandbox).await;
        tested.map_err(|why| anyhow!("{why:#}\n{REMEDY}"))?;
        anyhow::Ok(sandbox)
    };
    started
        .await
        .context("there is no sandbox, so no code that needs one is run")
}

async fn self_test(sandbox: &Arc<Sandbox>) -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let mut secret = tempfile::NamedTempFile::new()?;
    writeln!(secret, "secret")?;
    // Only the sandbox is to keep the script from it, and not its owner.
    #[cfg(unix)]
    secret
        .as_file()
        .set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666))?;
    let launch = |place: &str| -> Result<Launch> {
        let args = vec![
            "-c".to_owned(),
            include_str!("sandbox/self_test.sh").to_owned(),
            "self-test".to_owned(),
            secret.path().display().to_string(),
            listener.local_addr()?.port().to_string(),
            fs::read_link("/proc/self/ns/pid")?.display().to_string(),
            place.to_owned(),
        ];
        let program = "/bin/bash".to_owned();
        Ok(Launch::new(CommandLine { program, args }))
    };

    let confinement = Confinement::of_submission(sandbox, sandbox.folder_of(&Files::of([])?)?);
    let inside = run(&Launch {
        confinement: Some(confinement),
        ..launch("inside")?
    })
    .await?;
    ensure!(inside.is_empty(), "in its self-test, a program could {inside}");
    let outside = run(&launch("outside")?).await?;
    ensure!(
        outside == FOUND_OUTSIDE,
        "its self-test proves nothing, as without it a program could only {outside}"
    );
    Ok(())
}

/// What the script could do.
async fn run(launch: &Launch) -> Result<String> {
    #[derive(Deserialize)]
    struct Report {
        found: String,
    }
    let mut process = Process::spawn(launch)?;
    let report = timeout(TIMEOUT, process.receive())
        .await
        .context("its self-test did not end")?;
    let report = report.map_err(|error| anyhow!("its self-test failed: {}", error.with_log()))?;
    Ok(serde_json::from_str::<Report>(&report)?.found)
}
