//! Gathers the SDKs' source for `fairply new`, whose starters carry a copy since the SDKs are in no registry.
//!
//! A packaged crate holds only its own files, so each SDK crate says where it is, through Cargo's `links` metadata. That
//! works alike in a checkout and among packaged crates. The result is two lists of (path in the starter, contents).

use std::{
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
};

use toml::{Table, Value};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The Rust SDK and the crates of this project that it needs, without `fairply-`.
const CRATES: [&str; 3] = ["sdk", "games", "protocol"];

fn main() -> Result<()> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let own = read(&root.join("Cargo.toml"))?.parse::<Table>()?;
    // Packaging removes `[workspace]`, and writes out whatever was inherited from it.
    let workspace = own.get("workspace");

    let mut rust = Vec::new();
    for name in CRATES {
        let source = source_of(name)?;
        let manifest = standalone(&read(&source.join("Cargo.toml"))?.parse()?, workspace);
        rust.push(format!("(\"sdk/fairply-{name}/Cargo.toml\", {:?})", manifest.to_string()));
        for folder in ["src", "examples"] {
            embed(&source.join(folder), &format!("sdk/fairply-{name}/{folder}"), &["rs"], &mut rust)?;
        }
    }
    embed(&root.join("LICENSE"), "sdk/LICENSE", &[""], &mut rust)?;
    // It starts the bot on the versions that the SDK was tested with. Cargo drops the entries that it does not need.
    embed(&root.join("Cargo.lock"), "Cargo.lock", &["lock"], &mut rust)?;

    let mut python = Vec::new();
    embed(&source_of("sdk")?.join("python/src/fairply"), "fairply", &["py", "typed"], &mut python)?;
    embed(&root.join("LICENSE"), "fairply/LICENSE", &[""], &mut python)?;

    let out = PathBuf::from(env::var("OUT_DIR")?);
    for (file, entries) in [("rust_sdk.rs", rust), ("python_sdk.rs", python)] {
        fs::write(out.join(file), format!("&[{}]", entries.join(",\n")))?;
    }
    Ok(())
}

fn source_of(name: &str) -> Result<PathBuf> {
    Ok(env::var(format!("DEP_FAIRPLY_{}_SOURCE", name.to_uppercase()))?.into())
}

fn read(path: &Path) -> Result<String> {
    println!("cargo::rerun-if-changed={}", path.display());
    Ok(fs::read_to_string(path)?)
}

/// Lists the file `from`, or the files below it, that have one of `extensions`.
fn embed(from: &Path, to: &str, extensions: &[&str], entries: &mut Vec<String>) -> Result<()> {
    if from.is_dir() {
        println!("cargo::rerun-if-changed={}", from.display());
        let mut names = fs::read_dir(from)?.map(|entry| Ok(entry?.file_name())).collect::<Result<Vec<_>>>()?;
        names.sort();
        for name in names {
            embed(&from.join(&name), &format!("{to}/{}", name.display()), extensions, entries)?;
        }
    } else if from.is_file() && extensions.iter().any(|wanted| from.extension().unwrap_or_default() == *wanted) {
        entries.push(format!("({to:?}, include_str!({from:?}))"));
    }
    Ok(())
}

/// The manifest of a library alone, which inherits nothing and finds this project's crates beside it.
fn standalone(manifest: &Table, workspace: Option<&Value>) -> Table {
    let section = |name: &str| -> Table {
        let entries = manifest.get(name).and_then(Value::as_table).into_iter().flatten();
        let shared = |key| workspace.and_then(|workspace| workspace.get(name)?.get(key));
        entries.map(|(key, own)| (key.clone(), inherit(own, shared(key)))).collect()
    };
    let mut package = section("package");
    package.retain(|key, _| ["name", "version", "edition", "rust-version", "license"].contains(&key));
    let mut dependencies = section("dependencies");
    for (name, dependency) in dependencies.iter_mut().filter(|(name, _)| name.starts_with("fairply-")) {
        if let Some(dependency) = dependency.as_table_mut() {
            dependency.insert("path".into(), format!("../{name}").into());
        }
    }
    let sections = [("package", package), ("dependencies", dependencies), ("features", section("features"))];
    sections.into_iter().map(|(name, table)| (name.to_owned(), table.into())).collect()
}

/// What `own` means, where it says `workspace = true` and the workspace gives `shared`.
fn inherit(own: &Value, shared: Option<&Value>) -> Value {
    let (Some(own), Some(shared)) = (own.as_table().filter(|own| own.contains_key("workspace")), shared) else {
        return own.clone();
    };
    let mut merged = match shared {
        _ if own.len() == 1 => return shared.clone(),
        Value::Table(shared) => shared.clone(),
        version => Table::from_iter([("version".to_owned(), version.clone())]),
    };
    for (key, value) in own.iter().filter(|(key, _)| *key != "workspace") {
        match (merged.get_mut(key), value) {
            (Some(Value::Array(features)), Value::Array(more)) => features.extend(more.iter().cloned()),
            _ => drop(merged.insert(key.clone(), value.clone())),
        }
    }
    merged.into()
}
