//! Finding the file that a program starts in.

use std::{borrow::Cow, collections::HashSet};

use crate::{
    error::{Result, refuse, shown},
    files::{Files, file_stem},
    manifest::MANIFEST,
    recipe::{Recipe, Recipes},
};

/// Folders that hold no part of the bot's own program. `fairply` is a copy of the Python SDK.
const OTHER_FOLDERS: [&str; 4] = ["fairply", "node_modules", "test", "tests"];

/// What a file that starts a bot is usually called.
const USUAL_STEMS: [&str; 4] = ["bot", "main", "index", "__main__"];

const MAX_LISTED: usize = 10;

/// A file of the bot's own program.
pub(crate) struct Source<'a> {
    pub path: &'a str,
    pub recipe: &'a Recipe,
    text: Cow<'a, str>,
}

impl Source<'_> {
    /// Whether a program can start in it.
    pub fn can_start(&self) -> bool {
        self.recipe.main_function.as_ref().is_none_or(|name| {
            let mut uses = self.text.match_indices(name.as_str());
            uses.any(|(at, _)| {
                let before = &self.text[..at];
                let after = &self.text[at + name.len()..];
                (before.is_empty() || before.ends_with(char::is_whitespace)) && after.trim_start().starts_with('(')
            })
        })
    }

    /// The whole name of the Java class that the file is called after.
    pub fn class(&self) -> String {
        let mut lines = self.text.lines().map(str::trim);
        let package = lines.find_map(|line| line.strip_prefix("package ")?.split(';').next());
        let package = package.map(|package| format!("{}.", package.trim()));
        format!("{}{}", package.unwrap_or_default(), file_stem(self.path))
    }

    /// Whether it says `hello`, itself or through an SDK.
    fn speaks_protocol(&self) -> bool {
        let signs = [
            "\"hello\"",
            "'hello'",
            "\\\"hello\\\"",
            "fairply.run",
            "from fairply import",
        ];
        signs.iter().any(|sign| self.text.contains(sign))
    }

    /// Whether it is written to be run as well as imported.
    fn has_main_guard(&self) -> bool {
        ["__main__", "require.main"].iter().any(|sign| self.text.contains(sign))
    }

    /// The words on its lines that import other files.
    fn imported_words(&self) -> impl Iterator<Item = &str> {
        let is_import = |line: &&str| {
            line.contains("require(")
                || ["import ", "from "]
                    .iter()
                    .any(|word| line.trim_start().starts_with(word))
        };
        self.text.lines().filter(is_import).flat_map(words)
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| !word.is_empty())
}

/// The files in a known language, without tests and libraries.
pub(crate) fn sources<'a>(files: &'a Files, recipes: &'a Recipes) -> Vec<Source<'a>> {
    let is_own = |path: &str| {
        let stem = file_stem(path);
        let is_test = stem.starts_with("test_") || stem.ends_with("_test") || stem.ends_with("Test");
        let is_for_a_tool = stem.ends_with(".config") || stem.ends_with(".test") || stem == "setup";
        let mut folders = path.split('/').rev().skip(1);
        files.iter().len() == 1 || !is_test && !is_for_a_tool && !folders.any(|folder| OTHER_FOLDERS.contains(&folder))
    };
    let source = |(path, bytes)| {
        Some(Source {
            path,
            recipe: recipes.0.values().find(|recipe| recipe.is_source(path))?,
            text: String::from_utf8_lossy(bytes),
        })
    };
    files
        .iter()
        .filter(|(path, _)| is_own(path))
        .filter_map(source)
        .collect()
}

/// The one of `sources` that the bot starts in. Each rule leaves out some candidates, unless it would leave none.
pub(crate) fn find<'a>(sources: &'a [Source<'a>]) -> Result<&'a Source<'a>> {
    let mut candidates = Vec::from_iter(sources.iter().filter(|source| source.can_start()));
    let mut imported = HashSet::new();
    for source in sources.iter().filter(|source| source.recipe.main_function.is_none()) {
        imported.extend(source.imported_words().filter(|word| *word != file_stem(source.path)));
    }
    let depth = |source: &Source| source.path.matches('/').count();
    let has_usual_name = |source: &Source| USUAL_STEMS.contains(&&*file_stem(source.path).to_ascii_lowercase());
    keep_if_any(&mut candidates, has_usual_name);
    let is_imported = |source: &Source| imported.contains(file_stem(source.path));
    keep_if_any(&mut candidates, |source| {
        source.speaks_protocol() && (source.has_main_guard() || !is_imported(source))
    });
    keep_if_any(&mut candidates, |source| !is_imported(source));
    let top = candidates.iter().map(|source| depth(source)).min();
    keep_if_any(&mut candidates, |source| Some(depth(source)) == top);

    let remedy = format!("or give `build` and `run` commands in {MANIFEST}");
    match candidates[..] {
        [only] => Ok(only),
        [] => refuse!(
            "no file has a main function, of {}; add one, {remedy}",
            listed(sources.iter().map(|source| source.path))
        ),
        _ => refuse!(
            "it is not clear which file starts the bot: {}; call just that one `bot` or `main`, {remedy}",
            listed(candidates.iter().map(|source| source.path))
        ),
    }
}

fn keep_if_any(candidates: &mut Vec<&Source>, is_likely: impl Fn(&Source) -> bool) {
    if candidates.iter().any(|source| is_likely(source)) {
        candidates.retain(|source| is_likely(source));
    }
}

/// The first few of `paths`.
pub(crate) fn listed<'a>(paths: impl ExactSizeIterator<Item = &'a str>) -> String {
    let more = (paths.len() > MAX_LISTED).then(|| format!("and {} more", paths.len() - MAX_LISTED));
    let named = paths.take(MAX_LISTED).map(|path| format!("`{}`", shown(path)));
    Vec::from_iter(named.chain(more)).join(", ")
}

/// What the file at `path` must be called, if it is in Java: after the public class at its margin, or else the first.
pub(crate) fn java_file_name(path: &str, bytes: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(bytes);
    let class = |start: &str| {
        let mut lines = text.lines().filter(|line| line.starts_with(start));
        lines.find_map(|line| words(line).skip_while(|word| *word != "class").nth(1))
    };
    let class = class("public ")
        .or_else(|| class("class "))
        .filter(|class| class.len() < 200)?;
    path.ends_with(".java").then(|| format!("{class}.java"))
}
