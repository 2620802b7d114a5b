//! Books in EPD and PGN.

use fairply_games::{
    Game, Rng,
    chess::{BookError, BookOpening, BookReader, SanWriter},
};

use crate::chess::game;

fn openings(spec: &str, text: &str, max_plies: usize) -> Result<Vec<BookOpening>, BookError> {
    let mut found = Vec::new();
    let mut keep = |opening: &BookOpening| found.push(opening.clone());
    if let Some(mut reader) = BookReader::new(&game(spec), text.lines().next().unwrap_or_default(), max_plies) {
        for (line, number) in text.lines().zip(1..) {
            reader.read_line(number, line, &mut keep)?;
        }
        reader.finish(&mut keep)?;
    }
    Ok(found)
}

/// Each opening as its line, its start and its moves.
fn read(text: &str, max_plies: usize) -> Vec<String> {
    let describe = |opening: BookOpening| {
        let mut words = vec![opening.line.to_string()];
        words.extend(opening.start.map(|start| start.fen()));
        words.extend(opening.moves.iter().map(ToString::to_string));
        words.join(" ")
    };
    openings("chess", text, max_plies)
        .unwrap()
        .into_iter()
        .map(describe)
        .collect()
}

const PGN: &str = r#"[Event "The "Open" [A]"] [Site "a \"b\"] c"]

1.
e4 {a comment [with
#(odd) things; 1-0} 1... e5!? $1 (1... c5 2. Nf3 (2. c3 {)}) d6) 2.Nf3 ; Nc3
% an escape
2. ... Nc6 3. Bc4 Bc5 4. 0-0 1/2-1/2

[SetUp "1"]
[FEN "4k3/8/8/8/3pP3/8/1P6/4K3 b - e3"]
1... dxe3 e.p. +/- 2. b4 ∞
[Event "only tags"]
[FEN "4k3/8/8/8/8/8/1P6/4K3 w - - 0 1"]
*
1. d4 d5
1. c2c4 *"#;

#[test]
fn pgn_is_read_as_people_write_it() {
    assert_eq!(
        read(PGN, usize::MAX),
        [
            "4 e2e4 e7e5 g1f3 b8c6 f1c4 f8c5 e1g1",
            "10 4k3/8/8/8/3pP3/8/1P6/4K3 b - e3 0 1 d4e3 b2b4",
            "13 4k3/8/8/8/8/8/1P6/4K3 w - - 0 1",
            "15 d2d4 d7d5",
            "16 c2c4"
        ]
    );
    assert_eq!(read(PGN, 2)[0], "4 e2e4 e7e5");
}

const EPD: &str = "4k3/8/8/8/8/8/1P6/4K3 b - - bm Kd7; id \"1\";  \n\n# a note\n\
                   \"4k3/8/8/8/8/8/2P5/4K3 w - - 4 9\",\n4k3/8/8/8/8/8/3P4/4K3 w - - 0 1 moves d2d4 Kd7";

#[test]
fn epd_has_a_position_on_each_line() {
    assert_eq!(
        read(EPD, usize::MAX),
        [
            "1 4k3/8/8/8/8/8/1P6/4K3 b - - 0 1",
            "4 4k3/8/8/8/8/8/2P5/4K3 w - - 4 9",
            "5 4k3/8/8/8/8/8/3P4/4K3 w - - 0 1 d2d4 e8d7"
        ]
    );
}

#[test]
fn a_fault_is_named_with_its_line_even_past_the_cut() {
    for (text, line, fault) in [
        (
            "1. e4 e5 2. Nf3\nNc6 3. Nf3",
            2,
            "`Nf3` is illegal or ambiguous in r1bqkbnr/",
        ),
        ("1. e4 d5\n2. d5", 2, "`d5`"),
        ("1. e4 *\n1. d4 {open\nd5", 2, "never closed"),
        ("1. e4 *\n1. d4 ) d5", 2, "closes nothing"),
        ("[Event \"x\"]\n[Variant \"Atomic\"]", 2, "`Atomic`"),
        ("[Event \"x\"]\n[Site x]", 2, "a tag is not whole"),
        ("[Event \"x\"]\n1. f3 e5 2. g4 Qh4# 0-1", 2, "over after 4 plies"),
        (
            "4k3/8/8/8/8/8/1P6/4K3 w - -\n4k3/8/8/8/8/8/8/4K3 w - -",
            2,
            "over in this position",
        ),
        ("4k3/8/8/8/8/8/1P6/4K3 w - -\n\ne2e4", 3, "8 ranks"),
    ] {
        let error = openings("chess", text, 4).unwrap_err();
        assert!(error.line == line && error.why.contains(fault), "{text}: {error:?}");
    }
}

#[test]
fn the_san_of_random_games_reads_back_as_their_moves() {
    let rules = game("chess:variant=960");
    for seed in 0..60 {
        let mut rng = Rng::new(seed);
        let mut position = rules.numbered_start(rng.below(960) as u32);
        let mut pgn = format!("[FEN \"{}\"]", position.fen());
        let mut writer = SanWriter::new(position.clone());
        let mut moves = Vec::new();
        loop {
            let legal = position.legal_moves();
            let mv = legal[rng.below(legal.len())];
            position.play(mv);
            if position.is_over() {
                break;
            }
            pgn.extend([[" ", "\n"][rng.below(2)], &writer.play(&mv.to_string()).unwrap()]);
            moves.push(mv);
        }
        assert_eq!(
            openings("chess:variant=960", &pgn, usize::MAX).unwrap()[0].moves,
            moves,
            "seed {seed}"
        );
    }
}

/// `FAIRPLY_FUZZ_ROUNDS` makes it a fuzzing run.
#[test]
fn a_damaged_book_is_refused_or_gives_openings_that_can_be_played() {
    let splinters: Vec<_> =
        "K k R r P p Q N b 1 8 9 0 / - w e3 d6 KQkq Hh O-O =Q x { } ( ) [ ] \" \\ ; $ . … é \n 65536 * 1."
            .split(' ')
            .chain([" ", ""])
            .collect();
    let samples = [
        PGN,
        EPD,
        "1rk1r3/pP6/8/3pP3/8/8/6p1/1RK1R2R w EQkq d6 99 65535 moves exd6 gxh1=N O-O O-O-O",
    ];
    let rounds = std::env::var("FAIRPLY_FUZZ_ROUNDS").map_or(20_000, |rounds| rounds.parse().unwrap());
    let mut accepted = 0;
    for seed in 0..rounds {
        let mut rng = Rng::new(seed);
        let mut text = samples[rng.below(samples.len())].to_owned();
        for _ in 0..=rng.below(4) {
            let start = text.floor_char_boundary(rng.below(text.len() + 1));
            let end = text.floor_char_boundary(start + rng.below(3));
            text.replace_range(start..end, splinters[rng.below(splinters.len())]);
        }
        let spec = ["chess", "chess:variant=960"][rng.below(2)];
        for opening in openings(spec, &text, usize::MAX).unwrap_or_default() {
            let start = opening.start.map(|start| game(spec).starting_at(&start.fen()).unwrap());
            let mut position = start.unwrap_or_else(|| game(spec));
            for mv in opening.moves {
                position.play(mv);
            }
            assert!(
                position.key() == opening.position.key() && !position.is_over(),
                "seed {seed}"
            );
            assert!(fairply_games::perft(&position, 2) < 100_000, "seed {seed}");
            accepted += 1;
        }
    }
    assert!(accepted > rounds / 10);
}
