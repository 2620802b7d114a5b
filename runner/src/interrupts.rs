//! Ctrl-C, SIGTERM and SIGHUP, or on Windows Ctrl-Break and the closing of the console, as events to wait for.

use std::io;

use fairply_server::{Config, Server};
#[cfg(unix)]
use futures::future::OptionFuture;
#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows::{CtrlBreak, CtrlC, CtrlClose, ctrl_break, ctrl_c, ctrl_close};

/// While one exists, and from then on, these signals do not end the process by themselves.
pub struct Interrupts {
    #[cfg(unix)]
    signals: [Signal; 2],
    /// Unless it is ignored.
    #[cfg(unix)]
    hangup: Option<Signal>,
    #[cfg(windows)]
    events: (CtrlC, CtrlBreak, CtrlClose),
}

impl Interrupts {
    /// Must be called within a tokio runtime.
    pub fn listen() -> io::Result<Self> {
        outlast_file_size_limit()?;
        Ok(Self {
            #[cfg(unix)]
            signals: [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?],
            #[cfg(unix)]
            hangup: hangup_would_kill().then(|| signal(SignalKind::hangup())).transpose()?,
            #[cfg(windows)]
            events: (ctrl_c()?, ctrl_break()?, ctrl_close()?),
        })
    }

    /// Waits for the next one. Safe to cancel.
    pub async fn next(&mut self) {
        #[cfg(unix)]
        {
            let [interrupt, terminate] = &mut self.signals;
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
                Some(_) = OptionFuture::from(self.hangup.as_mut().map(Signal::recv)) => {}
            }
        }
        #[cfg(windows)]
        {
            let (ctrl_c, ctrl_break, close) = &mut self.events;
            tokio::select! {
                _ = ctrl_c.recv() => {}
                _ = ctrl_break.recv() => {}
                _ = close.recv() => {}
            }
        }
    }
}

/// Starts a server, and listens for signals from then on. Until then a signal ends the process, so that it can stop a long
/// upgrade of the database. It must be called within a tokio runtime.
pub fn start_server(config: Config) -> anyhow::Result<(Server, Interrupts)> {
    outlast_file_size_limit()?;
    let server = Server::start(config)?;
    Ok((server, Interrupts::listen()?))
}

/// Makes a write past the limit on file sizes fail as on a full disk, instead of ending the process.
fn outlast_file_size_limit() -> io::Result<()> {
    #[cfg(unix)]
    drop(signal(SignalKind::from_raw(nix::sys::signal::Signal::SIGXFSZ as i32))?);
    Ok(())
}

/// Whether SIGHUP is known not to be ignored. Under `nohup` it is, and listening for it would undo that. Only Linux
/// tells without unsafe code.
#[cfg(unix)]
fn hangup_would_kill() -> bool {
    const SIGHUP_BIT: u64 = 1;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status
        .lines()
        .find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    ignored.is_some_and(|signals| signals & SIGHUP_BIT == 0)
}
