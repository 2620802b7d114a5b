//! Level files in every format, with the quirks that real ones have.

use fairply_games::{
    Rng,
    sokoban::{FileError, Level, LevelList, MAX_FILE_BYTES, decode_levels, read_levels},
};

const ROWS: [&str; 5] = [" #####", "##@$.#", "# *  #", "#  ###", "####"];
const SMALL: &str = "#####\n#@$.#\n#####\n";

fn levels(text: impl AsRef<[u8]>) -> Vec<Level> {
    read_levels(text.as_ref())
        .unwrap()
        .into_iter()
        .map(Result::unwrap)
        .collect()
}

fn titles(text: impl AsRef<[u8]>) -> Vec<String> {
    levels(text).iter().map(|level| level.title().to_owned()).collect()
}

fn refusal(text: &str) -> String {
    read_levels(text.as_bytes())
        .unwrap()
        .into_iter()
        .find_map(Result::err)
        .expect(text)
        .to_string()
}

fn slc(body: &str) -> String {
    format!(
        "<?xml version=\"1.0\"?>\n<!DOCTYPE SokobanLevels SYSTEM \"x.dtd\">\n<SokobanLevels>\n{body}</SokobanLevels>"
    )
}

#[test]
fn every_spelling_of_a_board_gives_the_same_rows() {
    let plain = ROWS.join("\n");
    let spellings = [
        format!("\u{feff}{}\r\n", ROWS.join("\r\n")),
        ROWS.join("\r"),
        ROWS.map(|row| format!("   {row}  \n")).concat(),
        ROWS.map(|row| format!("\t\t{row}\t\n")).concat(),
        plain.replace(' ', "-"),
        plain.replace(' ', "\u{a0}"),
        plain
            .replace(' ', "_")
            .replace('$', "b")
            .replace('*', "B")
            .replace('@', "p"),
        format!("------\n#50 (3)\n{plain}\n#51 (4)\n-----\n"),
        format!("## Level 1 ##\n{plain}\nSolution\n3(lr)\nR\n"),
        "-5#|2#@$.#|#-*2-#|#2(-)3#|2(2(#))|".to_owned(),
        "-5#|\n2#@$.#|#-*2-#\n#2-3#|4#".to_owned(),
        ".wwwww\nwwpbgw\nw.B..w\nw..www\nwwww…".to_owned(),
        slc(&format!(
            "<Level Width='1'>{}</Level>",
            ROWS.map(|row| format!("<L>{row}</L>")).concat()
        ))
        .replace('$', "&#36;"),
    ];
    for text in spellings.iter().chain([&plain]) {
        assert_eq!(
            levels(text).iter().map(Level::rows).collect::<Vec<_>>(),
            [ROWS],
            "{text}"
        );
    }
    let utf16: Vec<u8> = format!("\u{feff}{plain}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(levels(utf16)[0].rows(), ROWS);
}

#[test]
fn a_line_of_floor_inside_a_board_is_an_empty_row() {
    assert_eq!(
        levels(format!("{SMALL}--\n#*#\n"))[0].rows(),
        ["#####", "#@$.#", "#####", "", "#*#"]
    );
}

#[test]
fn a_title_is_the_note_below_then_the_paragraph_above_then_the_number() {
    let text = format!(
        "Title: The set\n\n; first\n; more\n\n{SMALL}\n; second\n{SMALL}Author: A\nTitle: Noted\n{SMALL}touching\n\n{SMALL}\n#50 (3)\n{SMALL}"
    );
    assert_eq!(titles(text), ["first", "Noted", "3", "4", "#50 (3)"]);
}

#[test]
fn title_notes_over_every_board_belong_to_the_board_below() {
    assert_eq!(titles(format!("Title: A\n{SMALL}\nTitle: B\n{SMALL}")), ["A", "B"]);
}

#[test]
fn bytes_that_are_not_utf8_are_latin1() {
    assert_eq!(titles([b"; Caf\xe9\n", SMALL.as_bytes()].concat()), ["Café"]);
}

#[test]
fn only_an_encoding_that_the_file_does_not_state_is_in_doubt() {
    let xml = |encoding: &str| {
        let start = format!("<?xml version='1.0' encoding='{encoding}'?>\n<SokobanLevels><Level Id='");
        [
            start.as_bytes(),
            b"\xc4\xee\xec'><L>#####</L><L>#@$.#</L><L>#####</L></Level></SokobanLevels>",
        ]
        .concat()
    };
    for (encoding, title, doubtful_line) in [
        ("windows-1251", "Дом", None),
        ("ISO-8859-1", "Äîì", None),
        ("UTF-8", "Äîì", Some(2)),
    ] {
        assert_eq!(titles(xml(encoding)), [title]);
        assert_eq!(decode_levels(&xml(encoding)).doubtful_line, doubtful_line, "{encoding}");
    }
    let unmarked: Vec<u8> = SMALL.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(
        read_levels(&unmarked)
            .unwrap_err()
            .to_string()
            .contains("UTF-16 without a byte-order mark")
    );
}

#[test]
fn a_title_is_the_last_line_above_but_never_a_comment_or_a_ruler() {
    for above in [
        "::::::::\n:: A set ::\n::::::::\nOne\n",
        "One\n:: remark\n",
        "One\n\n:: remark\n\n",
        "--------\nOne\n========\n",
        "A set for beginners\nOne\n\n",
        "One\nAuthor: Ada\n",
        "One\n01234\n",
        ";------\n;\n; One\n; a remark\n",
        "; One\n'A nickname'\n",
        "```\nOne\n",
    ] {
        assert_eq!(
            titles(format!("{above}{SMALL}\n{above}{SMALL}")),
            ["One", "One"],
            "{above}"
        );
    }
    assert_eq!(titles(format!(":: remark\n{SMALL}\n=====\n{SMALL}")), ["1", "2"]);
    assert_eq!(
        titles(format!("A\n{SMALL}Z\n{SMALL}## C ##\n{SMALL}")),
        ["A", "Z", "## C ##"]
    );
    assert_eq!(
        titles(format!("Title: A\n{SMALL}\nTitle: B\n{SMALL}\n{SMALL}")),
        ["A", "B", "3"]
    );
}

#[test]
fn banners_remarks_and_boards_in_comments_take_no_number() {
    for text in [
        "##########\n# My set #\n##########\n\n",
        "#######\n# @author Ada\n#######\n\n",
        "#######\nby ada@example.org\n#######\n\n",
        "; #####\n; #@$.#\n; #####\n",
        "A row such as #@$.# has every symbol.\n\n",
        "# # ###\n###  #\n# # ###\n\n",
        "+-----+\n",
        "### Level 1\n",
    ] {
        let rows: Vec<_> = levels(format!("{text}{SMALL}\n{text}{SMALL}"))
            .iter()
            .map(Level::to_string)
            .collect();
        assert_eq!(rows, [SMALL.trim_end(); 2], "{text}");
    }
}

#[test]
fn a_board_with_other_walls_or_in_cells_is_refused_in_its_place() {
    let in_cells = |delimiter| {
        SMALL
            .replace("", delimiter)
            .replace(&format!("{delimiter}\n{delimiter}"), "\n")
    };
    for board in [
        SMALL.replace('#', "X"),
        SMALL.replace('#', "█"),
        in_cells(","),
        in_cells("\t"),
    ] {
        let text = format!("{SMALL}\n{}\n\n{SMALL}", board.trim_matches([',', '\t', '\n']));
        let usable: Vec<_> = read_levels(text.as_bytes())
            .unwrap()
            .iter()
            .map(Result::is_ok)
            .collect();
        assert_eq!(usable, [true, false, true], "{text}");
    }
    assert_eq!(titles(format!("XX\n{SMALL}\nXXX\n\n{SMALL}")), ["XX", "XXX"]);
}

#[test]
fn broken_levels_in_a_row_each_keep_their_number() {
    let broken = [
        "#####\n# $.#\n#####\n",
        "#####\n#@$.#  ; start\n#####\n",
        "#####\n#@$. \n#####\n",
        "#####\n\n#@$.#\n#####\n",
    ];
    for (first, second) in broken.iter().flat_map(|first| broken.map(|second| (first, second))) {
        let text = format!("{first}\n{second}\n{SMALL}");
        let usable: Vec<_> = read_levels(text.as_bytes())
            .unwrap()
            .iter()
            .map(Result::is_ok)
            .collect();
        assert_eq!(usable, [false, false, true], "{text}");
    }
}

#[test]
fn in_the_letter_format_neither_a_title_nor_a_blank_line_takes_a_number() {
    let text = "wwwww\nwpbgw\nwwwww\n\nLevel two\n\nwwwww\nwpbgw\n\nw...w\nwwwww\n\nwwwww\nwpbgw ; x\nwwwww\n\nwwwww\nwgbpw\nwwwww";
    let read = read_levels(text.as_bytes()).unwrap();
    assert_eq!(
        read.iter().map(Result::is_ok).collect::<Vec<_>>(),
        [true, false, false, true]
    );
    assert_eq!(
        refusal(text),
        "level 2, line 9: a blank line or text interrupts the board; remove it"
    );
}

#[test]
fn an_slc_row_outside_its_element_is_refused() {
    let text = slc("<Level><L>#####</L>\n<L>#@$.#</L>\n<l>#   #</l>\n<L>#####</L></Level>");
    assert!(refusal(&text).starts_with("level 1, line 6: a row stands outside an `L` element"));
    let text = slc("<level>\n<L>#####</L></level>");
    assert!(matches!(
        read_levels(text.as_bytes()),
        Err(FileError::Xml { line: 5, .. })
    ));
}

#[test]
fn slc_titles_are_ids_with_entities_decoded() {
    let rows = "<L>#####</L><L>#@$.#</L><L>#####</L>";
    let text = slc(&format!(
        "<Title>R & D</Title><Level Id=\"A &amp; B\">{rows}</Level><Level>{rows}</Level>"
    ));
    assert_eq!(titles(text), ["A & B", "2"]);
}

#[test]
fn a_refusal_names_the_level_the_line_and_the_reason() {
    let cases = [
        ("#####\n# $.#\n#####", "level 2, line 5: no player"),
        (
            "#####\n#@$.#\n#@  #\n#####",
            "level 2, line 7: 2 players; a level has exactly one",
        ),
        ("####\n#@ #\n####", "level 2, line 5: no box"),
        ("######\n#@$$.#\n######", "level 2, line 5: 2 boxes but 1 goal"),
        ("######\n#@$x.#\n######", "level 2, line 6: unknown character 'x'"),
        ("##x##\n#@$.#\n#####", "level 2, line 5: unknown character 'x'"),
        (
            "## ##\n#@$.#\n#####",
            "level 2, line 5: not enclosed: the player can walk off the board from (0,2)",
        ),
        (
            "#####\n#@$.#\n###",
            "level 2, line 6: not enclosed: the player can walk off the board from (1,3)",
        ),
        (
            "######\n#@$ .#  ; start\n######",
            "level 2, line 6: unknown character ';'",
        ),
        (
            "######\n#@$ .#\n#    # <- here\n######",
            "level 2, line 7: unknown character '<'",
        ),
        ("##### ; top\n#@$.#\n#####", "level 2, line 5: unknown character ';'"),
        ("#####\n#@$.#\n##### end", "level 2, line 7: unknown character 'e'"),
        ("#####\nx #@$.#\n#####", "level 2, line 6: unknown character 'x'"),
        (
            "####\n#@ #\nx ## #\n#$.#\n####",
            "level 2, line 7: unknown character 'x'",
        ),
        ("> #####\n> #@$.#\n> #####", "level 2, line 5: unknown character '>'"),
        ("#####,\n#@$.#,\n#####,", "level 2, line 5: unknown character ','"),
        (
            "#####\n#@$.#\n#####\n#$ .# ; more",
            "level 2, line 8: unknown character ';'",
        ),
        ("5#|#@$.#|5# ; one line", "level 2, line 5: unknown character ';'"),
        (
            "#####\n#@$.# 2\n#####",
            "level 2, line 6: the row has a count with nothing after it",
        ),
        ("#####\n#@$.x\n#####", "level 2, line 6: unknown character 'x'"),
        (
            "#####\n#@$.#\n\n#$ .#\n#####",
            "level 2, line 7: a blank line or text interrupts the board; remove it",
        ),
        (
            "#####\n#@$.#\n; x\n#$ .#\n#####",
            "level 2, line 7: a blank line or text interrupts the board; remove it",
        ),
        (
            "#####\n\n#@$.#\n\n#####",
            "level 2, line 6: a blank line or text interrupts the board; remove it",
        ),
        (
            "#####\n#@$.",
            "level 2, line 6: not enclosed: the player can walk off the board from (1,1)",
        ),
        ("#####\n# *.#\n#####", "level 2, line 5: no player"),
        ("#####\n#   #\n#####", "level 2, line 5: no player"),
        (
            "#####\n\t#@$.#\n#####",
            "level 2, line 6: tabs indent this row differently from the first; indent the rows with spaces",
        ),
        (
            "5#|#@$.*|5#",
            "level 2, line 5: not enclosed: the player can walk off the board from (1,4)",
        ),
        ("5#\n#@$(.#\n5#", "level 2, line 6: the row has unbalanced brackets"),
        (
            "256#|#@$.#|5#",
            "level 2, line 5: too large: a level has at most 255 rows and 255 columns",
        ),
        (
            "99999(99999#)|#@$.#|5#",
            "level 2, line 5: too large: a level has at most 255 rows and 255 columns",
        ),
    ];
    for (board, message) in cases {
        let text = format!("{SMALL}\n{board}\n\n{SMALL}");
        assert_eq!(refusal(&text), message);
        let usable: Vec<_> = read_levels(text.as_bytes())
            .unwrap()
            .iter()
            .map(Result::is_ok)
            .collect();
        assert_eq!(usable, [true, false, true], "{board}");
    }
    assert_eq!(
        refusal("\nwwwww\nwp$gw\nwwwww"),
        "level 1, line 3: unknown character '$'"
    );
    let rows = "<Level>\n<L>#####</L>\n<L>#@$?#</L>\n<L>#####</L></Level>";
    assert_eq!(refusal(&slc(rows)), "level 1, line 6: unknown character '?'");
}

#[test]
fn a_file_is_refused_without_a_level_past_a_limit_or_with_broken_xml() {
    for text in ["", "; notes\n\n#####\n#   #\n#####", &slc("")] {
        assert_eq!(read_levels(text.as_bytes()), Err(FileError::NoLevel), "{text}");
    }
    assert_eq!(read_levels(&vec![b' '; MAX_FILE_BYTES + 1]), Err(FileError::TooLarge));
    assert_eq!(
        read_levels("99999#\n\n".repeat(1000).as_bytes()),
        Err(FileError::TooLarge)
    );
    assert!(matches!(
        read_levels(b"<SokobanLevels>\n<Level><L>##"),
        Err(FileError::Xml { line: 2, .. })
    ));
}

#[test]
fn a_level_of_200_by_200_with_11048_boxes_is_read_and_judged() {
    let text = "200#\n#@$.195-#\n55(#198*#|)\n#157*41-#\n141(#198-#|)\n200#";
    let level = &levels(text)[0];
    assert_eq!((level.rows().len(), level.start().boxes().count()), (200, 11_048));
    assert_eq!(level.judge("r").unwrap().lurd, "R");
}

#[test]
fn json_is_checked_like_a_file() {
    let json = r######"{"level":["#####","#@$.#","#####"],"title":"1"}"######;
    assert_eq!(serde_json::to_string(&levels(SMALL)[0]).unwrap(), json);
    assert_eq!(serde_json::from_str::<Level>(json).unwrap(), levels(SMALL)[0]);
    assert!(
        serde_json::from_str::<Level>(&json.replace('@', " "))
            .unwrap_err()
            .to_string()
            .contains("no player")
    );
}

#[test]
fn a_list_selects_each_level_once_in_the_order_written() {
    let select = |text: &str| text.parse::<LevelList>().and_then(|list| list.select(9));
    assert_eq!(select("7, 2-4,3,9"), Ok(vec![7, 2, 3, 4, 9]));
    for text in ["", "0", "3-2", "1,", "-1", "a", "1-2-3", "10", "1-99999999999"] {
        assert!(select(text).is_err(), "{text}");
    }
}

#[test]
fn damaged_files_never_panic_and_what_they_yield_is_sound() {
    let xml = slc("<Level Id='a'><L>#####</L>\n<L>#@&#36;.#</L><L>#####</L></Level>");
    let samples = [
        &ROWS.join("\n"),
        "t\n5#|#@$.#|2(2#)#\nTitle: é\n\n5#\n#P$ #\n5#",
        "wwwww\nwpbgw\nw…w\nwwwww",
        &xml,
    ];
    let alphabet = b"# .$*@+-|()029\n\r\t<>&;wbp";
    let mut accepted = 0;
    for seed in 0..40_000 {
        let mut rng = Rng::new(seed);
        let mut bytes = samples[rng.below(samples.len())].as_bytes().to_vec();
        for _ in 0..1 << rng.below(8) {
            let byte = if rng.below(3) == 0 {
                rng.next_u64() as u8
            } else {
                alphabet[rng.below(alphabet.len())]
            };
            let at = rng.below(bytes.len());
            bytes.splice(at..at + rng.below(2), [byte]);
        }
        for level in read_levels(&bytes).into_iter().flatten().flatten() {
            assert_eq!(
                Level::from_rows(level.title(), level.rows()).as_ref(),
                Ok(&level),
                "seed {seed}"
            );
            assert_eq!(level.start().rows(), level.rows(), "seed {seed}");
            accepted += 1;
        }
    }
    assert!(accepted > 1000, "only {accepted} damaged levels were still valid");
}

#[test]
#[ignore = "needs the public collections in the folder that FAIRPLY_CORPUS names"]
fn the_public_collections_read_whole() {
    let read = |name: &str| {
        let file = crate::corpus::public_file(&format!("sokoban/{name}"))?;
        Some(levels(std::fs::read(file).unwrap()))
    };
    let files = [
        ("microban.xsb", 155, "155"),
        ("sokevo.sok", 107, "Level 107"),
        ("xsokoban.xsb", 90, "screen.90"),
        ("boxoban_hard_000.txt", 1000, "999"),
    ];
    for (name, count, last_title) in files {
        let Some(levels) = read(name) else { continue };
        assert_eq!((levels.len(), levels[count - 1].title()), (count, last_title));
    }
    let rows = |name| Some(Vec::from_iter(read(name)?.iter().map(|level| level.rows().to_vec())));
    for twins in [
        ["microban.slc", "microban.xsb"],
        ["letters_ellipsis.txt", "letters.txt"],
    ] {
        if let [Some(one), Some(other)] = twins.map(rows) {
            assert_eq!(one, other, "{twins:?}");
        }
    }
}
