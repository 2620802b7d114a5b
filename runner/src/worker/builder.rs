//! From an archive to a program that can be launched in its sandbox.

use std::{sync::Arc, time::Duration};

use fairply_match::GameType;
use fairply_protocol::{Clock, Hello, excerpt};
use fairply_submission::{Archive, Plan, Recipes, SubmissionError, read_build_output};
use tokio::task::spawn_blocking;

use super::build_command;
use crate::{
    check::try_out,
    command_line::CommandLine,
    engine::EngineSettings,
    launch::Launch,
    log::Log,
    process_error::{Culprit, ProcessError},
    sandbox::{Confinement, Sandbox},
};

/// Builds submissions. In each error, the culprit tells the submission's fault from the machine's.
#[derive(Debug, Clone)]
pub struct Builder {
    /// Where they are built and run.
    pub sandbox: Arc<Sandbox>,
    /// How each language is built.
    pub recipes: Recipes,
    /// How long a build may take.
    pub build_timeout: Duration,
    /// How long a program has to say `hello`.
    pub start_timeout: Duration,
}

/// A submission that has been built.
pub(crate) struct Built {
    /// How to start it. Its files last as long as any copy of this.
    pub launch: Launch,
    /// Its commands, and the compiler's output.
    pub log: String,
    run: String,
    advice: Option<String>,
}

/// What a program that works on its author's machine most often lacks here.
const SURROUNDINGS: &str = "Here it has no network, can write only in /tmp, and has only the packages that the \
    operator has installed. Python is `python3`.";

/// `error`, followed by `advice` if that is for the program's author.
fn with_advice<'a>(mut error: ProcessError, advice: impl IntoIterator<Item = &'a str>) -> ProcessError {
    if error.culprit != Culprit::Machine {
        error.cause.extend(advice.into_iter().flat_map(|line| ["\n", line]));
    }
    error
}

fn refused(why: SubmissionError) -> ProcessError {
    ProcessError::new(why.0, Log::default())
}

fn cannot_write(why: std::io::Error) -> ProcessError {
    ProcessError::of_machine(format!("its files cannot be written ({why}); make room in TMPDIR"))
}

/// Runs `work` away from the threads that carry moves.
async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, ProcessError> + Send + 'static,
) -> Result<T, ProcessError> {
    spawn_blocking(work)
        .await
        .map_err(|why| ProcessError::of_machine(why.to_string()))?
}

impl Builder {
    /// Unpacks `archive` and builds it, on the system's `core` if one is given.
    pub(crate) async fn build(&self, archive: Archive, core: Option<usize>) -> Result<Built, ProcessError> {
        let Self { sandbox, recipes, .. } = self.clone();
        let (plan, mut folder) = blocking(move || {
            let files = archive.unpack().map_err(refused)?;
            let plan = Plan::of(&files, &recipes).map_err(refused)?;
            Ok((plan, sandbox.folder_of(&files).map_err(cannot_write)?))
        })
        .await?;

        let mut log = String::new();
        if let Some(build) = &plan.build {
            let mut confinement = Confinement::of_build(&self.sandbox, folder);
            confinement.core = core;
            let output = build_command::run(build, confinement, self.build_timeout).await;
            let output = output.map_err(|error| with_advice(error, plan.advice.as_deref()))?;
            log = format!("build: {}\n{}", build.lines().next().unwrap_or_default(), output.log);
            let sandbox = self.sandbox.clone();
            let unusable = |why| refused(SubmissionError(format!("in what the build left, {why}")));
            folder = blocking(move || {
                let files = read_build_output(&output.tar[..]).map_err(unusable)?;
                sandbox.folder_of(&files).map_err(cannot_write)
            })
            .await?;
        }
        log += &format!("run: {}\n", plan.run);
        let command = CommandLine {
            program: "/bin/sh".into(),
            args: vec!["-c".into(), plan.run.clone()],
        };
        let launch = Launch {
            start_timeout: self.start_timeout,
            engine: if plan.is_uci {
                EngineSettings::uci()
            } else {
                EngineSettings::default()
            },
            confinement: Some(Confinement::of_submission(&self.sandbox, folder)),
            ..Launch::new(command)
        };
        Ok(Built {
            launch,
            log,
            run: plan.run,
            advice: plan.advice,
        })
    }
}

impl Built {
    /// Gives it a trial in those of `games` that it claims, and tells what it said of itself.
    pub async fn try_out(&self, games: Vec<(GameType, Clock)>, core: Option<usize>) -> Result<Hello, ProcessError> {
        let launch = self.launch.clone().on_core(core);
        let tried = blocking(move || try_out(&launch, &games)).await;
        if tried.is_err() {
            tokio::time::sleep(build_command::SIGNAL_DELAY).await;
        }
        tried.map_err(|error| {
            let cause = format!("`{}` failed its trial game: {}", excerpt(&self.run), error.cause);
            with_advice(
                ProcessError { cause, ..error },
                self.advice.as_deref().into_iter().chain([SURROUNDINGS]),
            )
        })
    }
}
