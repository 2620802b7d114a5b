//! Tells the build of the `fairply` command where this crate's source is, so that `fairply new` can carry a copy.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::metadata=source={}", std::env::var("CARGO_MANIFEST_DIR").expect("Cargo sets it"));
}
