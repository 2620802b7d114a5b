//! Imports point one way. Cargo sees to that between crates, and this test between the files of a crate.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use syn::{UseTree, visit::Visit};

/// The names from the crate's root to a module or an item.
type ModulePath = Vec<String>;

/// What one file declares and mentions, without its unit tests.
#[derive(Default)]
struct Mentions {
    submodules: Vec<String>,
    paths: Vec<ModulePath>,
}

impl Mentions {
    fn add_use(&mut self, prefix: &[String], tree: &UseTree) {
        let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.add_use(&with(&path.ident), &path.tree),
            UseTree::Name(name) => self.paths.push(with(&name.ident)),
            UseTree::Rename(rename) => self.paths.push(with(&rename.ident)),
            UseTree::Glob(_) => self.paths.push(prefix.to_vec()),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.add_use(prefix, tree)),
        }
    }
}

impl Visit<'_> for Mentions {
    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        if module.content.is_none() && module.ident != "tests" {
            self.submodules.push(module.ident.to_string());
        }
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            let names = path.segments.iter().map(|segment| segment.ident.to_string());
            self.paths.push(names.collect());
        }
        syn::visit::visit_path(self, path);
    }

    /// `pub(super)` is no import.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

/// Reads the module in `file`, and those below it, into `modules`.
fn read_modules(file: &Path, module: ModulePath, modules: &mut BTreeMap<ModulePath, Mentions>) {
    let mut mentions = Mentions::default();
    mentions.visit_file(&syn::parse_file(&std::fs::read_to_string(file).unwrap()).unwrap());
    for name in &mentions.submodules {
        let single_file = file.with_file_name(format!("{name}.rs"));
        let folder = file.with_file_name(name).join("mod.rs");
        let child = if single_file.exists() { single_file } else { folder };
        read_modules(
            &child,
            [module.as_slice(), std::slice::from_ref(name)].concat(),
            modules,
        );
    }
    modules.insert(module, mentions);
}

/// The module that holds what `path` names when it is written in `module`, unless that is in another crate.
fn resolve(module: &[String], path: &[String], modules: &BTreeMap<ModulePath, Mentions>) -> Option<ModulePath> {
    let mut found = module.to_vec();
    for name in path {
        match name.as_str() {
            "crate" => found.clear(),
            "super" => drop(found.pop()),
            "self" => {}
            child if modules[&found].submodules.contains(name) => found.push(child.to_owned()),
            _ => break,
        }
    }
    (found != module).then_some(found)
}

/// The modules of the crate at `root` that are part of a circle of imports, or that lie between two circles.
fn modules_in_circles(root: &Path) -> Vec<String> {
    let mut modules = BTreeMap::new();
    read_modules(root, Vec::new(), &mut modules);
    let imports_of = |(module, mentions): (&ModulePath, &Mentions)| {
        let imported = mentions.paths.iter().filter_map(|path| resolve(module, path, &modules));
        (module.clone(), imported.collect())
    };
    let mut imports: BTreeMap<ModulePath, BTreeSet<ModulePath>> = modules.iter().map(imports_of).collect();
    loop {
        let left = imports.clone();
        imports.retain(|module, imported| {
            let imports_one = imported.iter().any(|other| left.contains_key(other));
            let is_imported = left.values().any(|others| others.contains(module));
            imports_one && is_imported
        });
        if imports.len() == left.len() {
            return imports.keys().map(|module| module.join("::")).collect();
        }
    }
}

#[test]
fn no_crate_has_a_circle_of_imports() {
    let project = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folders = std::fs::read_dir(project).unwrap().map(|entry| entry.unwrap().path());
    let libraries = folders.map(|folder| folder.join("src/lib.rs"));
    let mut roots: Vec<_> = libraries.filter(|root| root.exists()).collect();
    roots.push(project.join("cli/main.rs"));
    assert!(roots.len() > 10, "{roots:?}");

    let circles = roots.iter().map(|root| (root, modules_in_circles(root)));
    let circles: Vec<_> = circles.filter(|(_, modules)| !modules.is_empty()).collect();
    assert!(circles.is_empty(), "{circles:#?}");
}

#[test]
fn a_circle_is_found_however_it_is_written() {
    let scratch = crate::support::Scratch::new();
    let root = scratch.write("lib.rs", "mod a; mod b; mod c; pub use a::A;");
    scratch.write("a.rs", "use super::{b::B, c::C};");
    scratch.write("b.rs", "fn b() { crate::A::new() }");
    scratch.write("c.rs", "pub(crate) struct C;");
    assert_eq!(modules_in_circles(&root), ["", "a", "b"]);
}
