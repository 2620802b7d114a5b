//! Archives that would do harm if they were unpacked as they ask.

use std::io::{self, Read};

use flate2::{Compression, write::GzEncoder};
use serde_json::json;
use tar::{EntryType, Header};

use super::{class::*, users::User};
use crate::arbiter::cast::*;

/// A `.tar.gz` of one entry, of `size` bytes.
fn archive(name: &str, kind: EntryType, size: u64) -> Vec<u8> {
    let mut header = Header::new_gnu();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_link_name("../secret").unwrap();
    header.set_cksum();
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    tar.append(&header, io::repeat(0).take(size)).unwrap();
    tar.into_inner().unwrap().finish().unwrap()
}

/// Each with the name of the entry at fault.
fn harmful() -> [(&'static str, Vec<u8>); 3] {
    [
        ("../escaped.py", EntryType::Regular, 1),
        ("way-out", EntryType::Symlink, 0),
        ("zeros.bin", EntryType::Regular, 65 << 20),
    ]
    .map(|(name, kind, size)| (name, archive(name, kind, size)))
}

#[test]
#[ignore = "needs bubblewrap, and root, to act as another user"]
fn as_root_a_run_refuses_each_by_name_and_plays_the_others() {
    let harmful = harmful();
    for user in [User::Own, User::Ordinary] {
        let scratch = user.scratch();
        hand_in(&scratch, "in/good", "hello; play", "");
        hand_in(
            &scratch,
            "in/linker",
            "hello; play",
            "build = 'ln -s /etc/passwd stolen'",
        );
        for (index, (_, bytes)) in harmful.iter().enumerate() {
            scratch.write(&format!("in/bad{index}.tar.gz"), bytes);
        }
        let args = "run --game nim --submissions in --bot random --format gauntlet --pairs 1 --clock 1m";
        let mut run = user.command(&scratch, &Vec::from_iter(args.split(' ')));
        let output = run.output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{said}");
        assert_says(&said, &harmful.each_ref().map(|(name, _)| *name));
        assert_says(&said, &["stolen"]);
        let grades = scratch.json(&["grades"]);
        assert_eq!(column(&grades, "games"), json!([0, 0, 0, 2, 0]), "{grades:?}");
    }
}

#[test]
fn an_upload_of_each_is_refused_by_name() {
    let class = Class::start(&[&["--submissions", "--cores", "0"]]);
    for (name, bytes) in harmful() {
        class.scratch.write("bad.tar.gz", bytes);
        assert_says(
            &class.scratch.fails(2, &class.by("ada", &["submit", "bad.tar.gz"])),
            &[name],
        );
    }
    assert!(class.submissions().is_empty());
}
