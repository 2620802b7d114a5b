//! Numbering and reporting the steps of a check.

use anyhow::{Result, bail};
use serde::Serialize;

use super::checker::{Checker, Role, StepResult};
use crate::{launch::Launch, log::Log};

/// The step that a bot fails if it leaves after one game.
pub const SECOND_GAME: &str = "plays a second game";

/// How one step went.
#[derive(Debug, Serialize)]
pub struct CheckStep<'a> {
    /// Its number, from 1.
    pub step: usize,
    /// What it tests.
    pub name: &'a str,
    /// Whether it passed.
    pub ok: bool,
    /// A note if it passed, and the likely cause if it failed.
    pub detail: &'a str,
    /// If it failed, the last lines exchanged.
    pub lines: &'a [String],
    /// If it failed, the end of the program's other output.
    pub log: &'a str,
}

/// The steps of one check.
pub struct Steps<'a> {
    report: &'a dyn Fn(&CheckStep) -> Result<()>,
    role: Role,
    pub taken: usize,
}

impl<'a> Steps<'a> {
    pub fn new(role: Role, report: &'a dyn Fn(&CheckStep) -> Result<()>) -> Self {
        Self { report, role, taken: 0 }
    }

    /// Launches the program. If that fails, so does the step `name`.
    pub fn launch(&mut self, name: &str, launch: &Launch) -> Result<Checker> {
        Checker::start(launch, self.role).or_else(|error| self.fail(name, &error.cause, &[], &error.log))
    }

    /// Takes a step and reports it. An error means that the check ends there.
    pub fn take(
        &mut self,
        name: &str,
        checker: &mut Checker,
        step: impl FnOnce(&mut Checker) -> StepResult,
    ) -> Result<()> {
        self.take_for(name, checker, |checker| step(checker).map(|note| ((), note)))
    }

    /// Like [`take`](Self::take), for a step that gives something beside its note.
    pub fn take_for<T>(
        &mut self,
        name: &str,
        checker: &mut Checker,
        step: impl FnOnce(&mut Checker) -> Result<(T, String), String>,
    ) -> Result<T> {
        match step(checker) {
            Ok((found, note)) => self.report(name, true, &note, &[], "").map(|()| found),
            Err(cause) => {
                // Whichever step comes after the first game is the one to find this out.
                let name = if checker.left_after_a_game { SECOND_GAME } else { name };
                self.fail(name, &cause, &checker.last_lines(), &checker.log())
            }
        }
    }

    fn fail<T>(&mut self, name: &str, cause: &str, lines: &[String], log: &Log) -> Result<T> {
        self.report(name, false, cause, lines, &log.text())?;
        bail!("the {} failed step {}: {name}", self.role.noun(), self.taken)
    }

    fn report(&mut self, name: &str, ok: bool, detail: &str, lines: &[String], log: &str) -> Result<()> {
        self.taken += 1;
        (self.report)(&CheckStep {
            step: self.taken,
            name,
            ok,
            detail,
            lines,
            log,
        })
    }
}
