use std::io::{Cursor, Write};

use flate2::{Compression, write::GzEncoder};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{Archive, Plan, Recipes, pack, stem};

fn archive(bytes: Vec<u8>) -> Archive {
    Archive { filename: None, bytes }
}

fn zip(files: &[(&str, &[u8])]) -> Archive {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        zip.start_file(*path, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    archive(zip.finish().unwrap().into_inner())
}

/// A `.tar.gz` of one entry without contents, whose header may say anything.
fn tar_entry(name: &str, kind: tar::EntryType, size: u64) -> Archive {
    let mut header = tar::Header::new_gnu();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(header.as_bytes()).unwrap();
    archive(gzip.finish().unwrap())
}

fn paths(archive: &Archive) -> Vec<String> {
    archive
        .unpack()
        .unwrap()
        .iter()
        .map(|(path, _)| path.to_owned())
        .collect()
}

#[track_caller]
fn assert_refused(archive: &Archive, parts: &[&str]) {
    let message = archive.unpack().unwrap_err().0;
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

fn plan(files: &[(&str, &str)]) -> Result<Plan, String> {
    let files: Vec<_> = files.iter().map(|(path, text)| (*path, text.as_bytes())).collect();
    Plan::of(&zip(&files).unpack().unwrap(), &Recipes::default()).map_err(|error| error.0)
}

#[test]
fn an_archive_as_people_make_it_unpacks_like_a_clean_one() {
    let messy = zip(&[
        ("hw\\ada\\bot.py", b"print()\r\n"),
        ("hw\\ada\\run.sh", b"\xef\xbb\xbf#!/bin/sh\r\nexit\r\n"),
        ("hw/ada/target/debug/bot", b"stale"),
        ("hw/ada/.git/config", b""),
        ("hw/.DS_Store", b""),
        ("__MACOSX/hw/._bot.py", b""),
    ]);
    let files = messy.unpack().unwrap();
    let expected: [(&str, &[u8]); 2] = [("bot.py", b"print()\r\n"), ("run.sh", b"#!/bin/sh\nexit\n")];
    assert_eq!(Vec::from_iter(files.iter()), expected);
    assert_eq!(
        paths(&zip(&[("Ada_assignsubmission_file_/hw.zip", &messy.bytes)])),
        ["bot.py", "run.sh"]
    );
}

#[test]
fn a_path_that_leads_outside_is_refused_by_name() {
    for name in [
        "../up.py",
        "a/../../up.py",
        "a\\..\\..\\up.py",
        "/etc/up.py",
        "C:\\up.py",
        "target/../../up.py",
    ] {
        assert_refused(&zip(&[("bot.py", b""), (name, b"")]), &[name]);
        assert_refused(&tar_entry(name, tar::EntryType::Regular, 0), &[name]);
    }
    let single = Archive {
        filename: Some("../up.py".into()),
        bytes: b"x".into(),
    };
    assert_refused(&single, &["../up.py"]);
}

#[test]
fn links_and_devices_are_refused_by_name() {
    use tar::EntryType::{Char, Fifo, GNUSparse, Link, Symlink};
    for kind in [Symlink, Link, Fifo, Char] {
        assert_refused(&tar_entry("way-out", kind, 0), &["way-out", "link"]);
    }
    assert!(tar_entry("holes", GNUSparse, 0).unpack().is_err());
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.add_symlink("way-out", "/etc", SimpleFileOptions::default())
        .unwrap();
    assert_refused(&archive(zip.finish().unwrap().into_inner()), &["way-out", "link"]);
}

#[test]
fn a_huge_expansion_is_refused_by_name() {
    assert_refused(
        &zip(&[("bot.py", b"x"), ("zeros", &vec![0; 64 << 20])]),
        &["zeros", "64 MiB"],
    );
    assert_refused(
        &tar_entry("target/zeros", tar::EntryType::Regular, 1 << 40),
        &["target/zeros", "MiB"],
    );
    let names: Vec<_> = (0..=5000).map(|number| format!("{number}.txt")).collect();
    let files: Vec<_> = names.iter().map(|name| (name.as_str(), &b""[..])).collect();
    assert_refused(&zip(&files), &["5000.txt", "over 5000 files"]);
}

#[test]
fn a_damaged_archive_is_refused_and_never_read_in_part() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.py", "b.py", "c.py"] {
        std::fs::write(folder.path().join(name), format!("# {name}\n").repeat(500)).unwrap();
    }
    for whole in [
        pack(folder.path()).unwrap(),
        zip(&[("a.py", &[7; 900]), ("b.py", b"x")]),
    ] {
        for length in 0..whole.bytes.len() {
            let cut = archive(whole.bytes[..length].to_vec());
            assert!(cut.unpack().is_err(), "cut to {length} of {} bytes", whole.bytes.len());
        }
    }
    assert_refused(&zip(&[("a", b""), ("a/b", b"")]), &["a/b", "twice"]);
    assert_refused(&zip(&[("a/b", b""), ("a", b"")]), &["`a`", "twice"]);
    assert_refused(&archive(b"Rar!\x1a\x07".into()), &["RAR"]);
    assert_refused(&archive(b"print()".into()), &["?filename="]);
}

#[test]
fn a_folder_packs_to_the_same_bytes_whatever_clutter_it_has() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("bot.py"), "print()").unwrap();
    let clean = pack(folder.path()).unwrap();
    for name in [".env", "fairply.db", "fairply.db.token"] {
        std::fs::write(folder.path().join(name), "secret").unwrap();
    }
    assert_eq!(pack(folder.path()).unwrap(), clean);
    assert_eq!(paths(&clean), ["bot.py"]);
}

#[test]
fn a_hand_in_is_named_without_its_extension() {
    assert_eq!(
        ["a.b.zip", "ada.tar.gz", "ada.py", "ada"].map(stem),
        ["a.b", "ada", "ada", "ada"]
    );
}

#[test]
fn the_commands_follow_from_the_files() {
    let main = "int main () {}";
    let run = |files| plan(files).unwrap().run;
    assert_eq!(run(&[("it's.py", "")]), r"python3 './it'\''s.py'");
    assert_eq!(
        run(&[("bot.py", ""), ("plot.py", ""), ("fairply/main.py", "")]),
        "python3 ./bot.py"
    );
    assert_eq!(
        run(&[
            ("agent.py", "from search import best"),
            ("search.py", ""),
            ("test_a.py", "")
        ]),
        "python3 ./agent.py"
    );
    assert_eq!(run(&[("{class}.mjs", "")]), "node ./{class}.mjs");
    assert!(run(&[("a/App.java", "package x.y;\nvoid main(String[] a)"), ("B.java", "")]).ends_with(" x.y.App"));
    assert!(run(&[("ada_17.java", "public final class Bot {\n void main() {} }")]).ends_with(" Bot"));

    let files = [
        ("bot.cpp", main),
        ("perft.cpp", main),
        ("src/board.cc", "int domain();"),
    ];
    assert!(
        plan(&files)
            .unwrap()
            .build
            .unwrap()
            .contains(" ./bot.cpp ./src/board.cc ")
    );
    assert!(
        plan(&[("Cargo.toml", ""), ("bot.py", "")])
            .unwrap()
            .build
            .unwrap()
            .starts_with("cargo ")
    );
}

#[test]
fn a_doubt_lists_the_candidates() {
    for files in [[("a.py", ""), ("b.py", "")], [("bot.py", ""), ("main.c", "int main()")]] {
        let message = plan(&files).unwrap_err();
        assert!(files.iter().all(|(path, _)| message.contains(path)), "{message}");
    }
    assert!(plan(&[("report.pdf", "")]).unwrap_err().contains("report.pdf"));
    assert!(plan(&[("board.c", "")]).unwrap_err().contains("main function"));
}

#[test]
fn a_manifest_and_the_operator_come_before_the_built_in_recipes() {
    let own = plan(&[
        ("fairply.toml", "\u{feff}build = 'make'\r\nrun = './a'\r\n"),
        ("a.py", ""),
        ("b.py", ""),
    ])
    .unwrap();
    assert_eq!((own.build.as_deref(), own.run.as_str()), (Some("make"), "./a"));
    for command in ["x\\u0000", &"x".repeat(70_000)] {
        let manifest = format!("run = \"{command}\"");
        assert!(
            plan(&[("fairply.toml", &manifest)])
                .unwrap_err()
                .contains("in a script")
        );
    }
    assert!(plan(&[("fairply.toml", "rum = 'x'")]).unwrap_err().contains("rum"));

    let recipes =
        Recipes::with_changes("python.run = 'pypy3 {main}'\n[ruby]\nextensions = ['rb']\nrun = 'ruby {main}'").unwrap();
    for (file, expected) in [("a.py", "pypy3 ./a.py"), ("a.rb", "ruby ./a.rb")] {
        assert_eq!(
            Plan::of(&zip(&[(file, b"x")]).unpack().unwrap(), &recipes).unwrap().run,
            expected
        );
    }
    assert!(
        Recipes::with_changes("pyhton.run = 'x'")
            .unwrap_err()
            .contains("python")
    );
}

#[test]
fn the_file_that_speaks_the_protocol_starts_the_bot() {
    let player = "import fairply\nif __name__ == '__main__': fairply.run(choose)";
    for files in [
        &[("player.py", player), ("train.py", "import player")][..],
        &[("player.py", player), ("plot_results.py", "")],
        &[("player.py", "import client"), ("client.py", "send('hello')")],
        &[("src/player.js", ""), ("eslint.config.js", "")],
    ] {
        assert!(plan(files).unwrap().run.contains("player."), "{files:?}");
    }
}

#[test]
fn a_report_beside_the_bots_folder_or_archive_does_not_hide_it() {
    let inner = zip(&[("bot.py", b""), ("weights.txt", b"")]);
    for archive in [
        zip(&[("Report.PDF", b""), ("code/bot.py", b""), ("code/weights.txt", b"")]),
        zip(&[("ada/README.md", b""), ("ada/code.zip", &inner.bytes)]),
    ] {
        let files = archive.unpack().unwrap();
        assert_eq!(
            Vec::from_iter(files.iter().map(|(path, _)| path)),
            ["bot.py", "weights.txt"]
        );
    }
}
