//! The commands that build and run one submission.

use std::ptr;

use crate::{
    entry_point::{self, Source, listed},
    error::{Result, refuse},
    files::Files,
    manifest::{MANIFEST, Manifest},
    recipe::Recipes,
};

const MAX_COMMAND_LENGTH: usize = 64 << 10;

/// Shell commands, to be run in the submission's folder.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Plan {
    /// What builds it, if anything must.
    pub build: Option<String>,
    /// What starts it.
    pub run: String,
    /// Whether it is a chess engine that speaks UCI.
    pub is_uci: bool,
    /// What to tell its author if it fails, about files that look as if they would be used and are not.
    pub advice: Option<String>,
}

impl Plan {
    /// What the manifest among `files` says. Without a `run` there, the rest follows from the files and `recipes`.
    pub fn of(files: &Files, recipes: &Recipes) -> Result<Self> {
        let Manifest { build, run, uci } = Manifest::of(files)?;
        let advice = advice(files, build.is_some());
        let (usual_build, run) = match run {
            Some(run) => (None, run),
            None => usual_commands(files, recipes)?,
        };
        let build = build.or(usual_build).filter(|build| !build.trim().is_empty());
        // The system would refuse to start these, which would pass for the machine's fault.
        let cannot_start = |command: &String| command.len() > MAX_COMMAND_LENGTH || command.contains('\0');
        if build.iter().chain([&run]).any(cannot_start) {
            refuse!(
                "a command has a NUL character, or over {MAX_COMMAND_LENGTH} bytes; put it in a script, and name that \
                 in {MANIFEST}"
            );
        }
        Ok(Self {
            build,
            run,
            is_uci: uci,
            advice,
        })
    }
}

fn advice(files: &Files, has_own_build: bool) -> Option<String> {
    let find = |names: &[&'static str]| names.iter().copied().find(|name| files.get(name).is_some());
    let build_file = find(&["Makefile", "CMakeLists.txt", "pom.xml", "build.gradle"]).filter(|_| !has_own_build);
    let unused_build = build_file.map(|file| {
        format!("{file} is not used unless {MANIFEST} says so, in lines such as build = \"make\" and run = \"./bot\".")
    });
    unused_build.or_else(|| {
        let file = find(&["requirements.txt", "pyproject.toml", "package.json"])?;
        Some(format!(
            "The packages of {file} are not installed; hand them in too, or ask the operator for them."
        ))
    })
}

/// The build and run commands of the one recipe that fits.
fn usual_commands(files: &Files, recipes: &Recipes) -> Result<(Option<String>, String)> {
    let mut projects = recipes.0.values();
    if let Some(project) = projects.find(|recipe| {
        recipe
            .project_file
            .as_ref()
            .is_some_and(|file| files.get(file).is_some())
    }) {
        return Ok((project.build.clone(), project.run.clone().unwrap_or_default()));
    }
    let sources = entry_point::sources(files, recipes);
    if sources.is_empty() {
        let extensions = recipes.0.values().flat_map(|recipe| recipe.extensions.iter().flatten());
        refuse!(
            "there is no source file among {}; hand in one that ends in .{}, or give a `run` command in {MANIFEST}",
            listed(files.iter().map(|(path, _)| path)),
            Vec::from_iter(extensions.map(|extension| extension.trim_start_matches('.'))).join(", .")
        );
    }
    let main = entry_point::find(&sources)?;
    let fill = |command: &String| fill_in(command, main, &sources);
    Ok((
        main.recipe.build.as_ref().map(fill),
        main.recipe.run.as_ref().map(fill).unwrap_or_default(),
    ))
}

/// `command`, with its fields filled in. It is read once, so that a file's name is never taken for a field.
fn fill_in(command: &str, main: &Source, sources: &[Source]) -> String {
    let same_language = || sources.iter().filter(|source| ptr::eq(source.recipe, main.recipe));
    // Behind `./`, no name can be taken for an option.
    let word = |source: &Source| shell_words::quote(&format!("./{}", source.path)).into_owned();
    let fields = [
        ("{main}", word(main)),
        ("{class}", shell_words::quote(&main.class()).into_owned()),
        ("{sources}", Vec::from_iter(same_language().map(word)).join(" ")),
        (
            "{helpers}",
            Vec::from_iter(same_language().filter(|source| !source.can_start()).map(word)).join(" "),
        ),
    ];
    let fill_last = |part: &str| {
        let mut filled = fields
            .iter()
            .filter_map(|(field, value)| Some(format!("{}{value}", part.strip_suffix(field)?)));
        filled.next().unwrap_or_else(|| part.to_owned())
    };
    command.split_inclusive('}').map(fill_last).collect()
}
