//! `fairply completions`.

use std::io::Write;

use anyhow::Result;
use clap_complete::Shell;

/// Print a script that completes fairply's commands and flags in a shell
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  eval \"$(fairply completions bash)\"    # in ~/.bashrc
  eval \"$(fairply completions zsh)\"     # in ~/.zshrc, after compinit
  fairply completions fish > ~/.config/fish/completions/fairply.fish
  fairply completions powershell | Out-String | Invoke-Expression")]
pub struct Args {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: Args, mut definition: clap::Command) -> Result<()> {
    // Writing straight to a closed pipe would make `generate` panic.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut definition, "fairply", &mut script);
    Ok(crate::output::Stdout.write_all(&script)?)
}
