//! How each language is built and run.

use std::collections::BTreeMap;

use serde::Deserialize;

/// The recipes in force, by name. The default has those that are built in.
#[derive(Debug, Clone)]
pub struct Recipes(pub(crate) BTreeMap<String, Recipe>);

/// Which submissions are of one language, and the shell commands for them.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Recipe {
    /// Those of its source files, without the dot.
    pub extensions: Option<Vec<String>>,
    /// A file at the top that settles the language, whatever else is there.
    pub project_file: Option<String>,
    /// The function that a program starts in. Without one, any source file can be run.
    pub main_function: Option<String>,
    pub build: Option<String>,
    pub run: Option<String>,
}

impl Recipe {
    /// Whether the file at `path` is in its language.
    pub fn is_source(&self, path: &str) -> bool {
        let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
        let mut extensions = self.extensions.iter().flatten();
        extensions.any(|own| own.trim_start_matches('.').eq_ignore_ascii_case(extension))
    }
}

impl Default for Recipes {
    fn default() -> Self {
        Self(toml::from_str(include_str!("recipes.toml")).expect("a test reads the same file"))
    }
}

impl Recipes {
    /// The built-in recipes, with the keys that the TOML `text` sets and the recipes that it adds.
    pub fn with_changes(text: &str) -> Result<Self, String> {
        let changes: BTreeMap<String, Recipe> = toml::from_str(text).map_err(|error| error.to_string())?;
        let Self(mut recipes) = Self::default();
        for (name, change) in changes {
            let built_in = recipes.remove(&name).unwrap_or_default();
            let recipe = Recipe {
                extensions: change.extensions.or(built_in.extensions),
                project_file: change.project_file.or(built_in.project_file),
                main_function: change.main_function.or(built_in.main_function),
                build: change.build.or(built_in.build),
                run: change.run.or(built_in.run),
            };
            if recipe.run.is_none() || recipe.extensions.is_none() && recipe.project_file.is_none() {
                return Err(format!(
                    "[{name}] is a new recipe, so it needs `run`, and `extensions` or a `project_file`; those that are \
                     built in are {}",
                    Vec::from_iter(Self::default().0.into_keys()).join(", ")
                ));
            }
            recipes.insert(name, recipe);
        }
        Ok(Self(recipes))
    }
}
