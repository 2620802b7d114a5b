//! The copy of an SDK that a starter carries, since the SDKs are in no registry.

use include_dir::Dir;

/// Paths in the starter's folder, with their contents.
pub type SdkFiles = Vec<(String, &'static str)>;

const LICENSE: &str = include_str!("../../../LICENSE");

pub fn python() -> SdkFiles {
    let package = fairply_sdk::source::PYTHON
        .iter()
        .copied()
        .chain([("LICENSE", LICENSE)]);
    package.map(|(name, text)| (format!("fairply/{name}"), text)).collect()
}

pub fn rust() -> SdkFiles {
    let single_files = [
        ("sdk/fairply-sdk/Cargo.toml", include_str!("starters/rust/sdk.toml")),
        ("sdk/fairply-games/Cargo.toml", include_str!("starters/rust/games.toml")),
        (
            "sdk/fairply-protocol/Cargo.toml",
            include_str!("starters/rust/protocol.toml"),
        ),
        ("sdk/LICENSE", LICENSE),
        // It starts the bot on the versions that the SDK was tested with. Cargo drops the entries that it does not need.
        ("Cargo.lock", include_str!("../../../Cargo.lock")),
    ];
    let mut files = Vec::from_iter(single_files.map(|(path, text)| (path.to_owned(), text)));
    add_folder(&mut files, "sdk/fairply-sdk/src", &fairply_sdk::source::RUST);
    add_folder(&mut files, "sdk/fairply-sdk/examples", &fairply_sdk::source::EXAMPLES);
    add_folder(&mut files, "sdk/fairply-games/src", &fairply_games::SOURCE);
    add_folder(&mut files, "sdk/fairply-protocol/src", &fairply_protocol::SOURCE);
    files
}

fn add_folder(files: &mut SdkFiles, root: &str, folder: &'static Dir) {
    for file in folder
        .files()
        .filter(|file| file.path().extension().is_some_and(|extension| extension == "rs"))
    {
        let text = file.contents_utf8().expect("Rust source is UTF-8");
        files.push((format!("{root}/{}", file.path().display()), text));
    }
    for subfolder in folder.dirs() {
        add_folder(files, root, subfolder);
    }
}
