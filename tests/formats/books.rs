//! Opening books as people save them.

use crate::{formats::run, support::Scratch};

fn arguments() -> Vec<&'static str> {
    run(
        "tictactoe",
        &["random", "ab1"],
        &["--openings", "book.txt", "--pairs", "2"],
    )
}

#[test]
fn a_book_reads_the_same_however_it_was_saved() {
    let utf16: Vec<u8> = "\u{feff}a1\tb2\tc3\r\nb1\t\t\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for book in [
        "# two openings\na1 b2 c3\n\nb1  # an edge".as_bytes(),
        "\u{feff}sep=;\r\n\"A1\";\"B2\";\"C3\"\r\n;;\r\n\"B1\";;\r\n".as_bytes(),
        "```text\na1,\u{a0}b2, c3\u{200b}\nb1\n```\n".as_bytes(),
        "a1 b2 c3\rb1 # café\r".as_bytes(),
        "\u{feff}a1 b2 c3\r\n\u{feff}b1\r\n".as_bytes(),
        &utf16,
    ] {
        let scratch = Scratch::new();
        scratch.write("book.txt", book);
        scratch.ok(&arguments());
        let games = scratch.sql("select substr(moves, 1, 3 * opening_plies - 1) as opening from games order by 1");
        let openings: Vec<_> = games.iter().map(|game| game["opening"].as_str().unwrap()).collect();
        assert_eq!(
            openings,
            ["a1 b2 c3", "a1 b2 c3", "b1", "b1"],
            "{}",
            String::from_utf8_lossy(book)
        );
    }
}

#[test]
fn a_faulty_book_is_refused_by_its_line_before_anything_is_created() {
    for (book, cause) in [
        ("a1\r\n\r\nb2 b2\r\n", "line 3 of the openings: `b2`"),
        ("a1\r\r\nb2 b2\r\r\n", "line 2 of"),
        ("", "no moves"),
    ] {
        let scratch = Scratch::new();
        scratch.write("book.txt", book);
        let error = scratch.fails(2, &arguments());
        assert!(error.contains(cause), "{error}");
        assert!(!scratch.dir().join("fairply.db").exists());
    }
}
