//! The rules of chess, and its FEN and SAN.

use fairply_games::{
    AnyGame, Game, Rng, Seat,
    chess::{Chess, SanWriter},
    perft,
};

pub fn game(spec: &str) -> Chess {
    Chess::from_spec(&spec.parse().unwrap()).unwrap()
}

fn after(spec: &str, fen: &str, moves: &str) -> Box<dyn AnyGame> {
    let mut position: Box<dyn AnyGame> = game(spec).starting_at(fen).unwrap().into();
    for text in moves.split_whitespace() {
        position.try_play(text).unwrap();
    }
    position
}

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

#[test]
fn every_move_count_matches() {
    let rows: Vec<_> = include_str!("../vectors/chess_perft.tsv").lines().skip(2).collect();
    assert_eq!(rows.len(), 11);
    for row in rows {
        let cells: Vec<_> = row.split('\t').collect();
        let position = game(cells[0]).starting_at(cells[1]).unwrap();
        let counts = [1, 2, 3, 4, 5].map(|depth| perft(&position, depth).to_string());
        assert_eq!(counts[..], cells[2..], "{row}");
        // That count is cozy-chess's own, so the moves that a bot is given are counted too.
        let children = |position: Chess| position.legal_moves().into_iter().map(move |mv| position.after(mv));
        let leaves = children(position).flat_map(children).flat_map(children);
        assert_eq!(leaves.count().to_string(), cells[4], "{row}");
    }
}

#[test]
fn move_counts_go_on_through_dead_material_as_published_ones_do() {
    for (fen, count) in [
        ("K1k5/8/P7/8/8/8/8/8 w - -", 2217),
        ("8/P1k5/K7/8/8/8/8/8 w - -", 92_683),
    ] {
        assert_eq!(perft(&game("chess").starting_at(fen).unwrap(), 6), count);
    }
}

#[test]
fn every_ending_comes_without_a_claim_and_not_a_move_sooner() {
    for (fen, moves, ending) in [
        (START, "f2f3 e7e5 g2g4 d8h4", "0-1 Black mates"),
        ("7k/8/8/6Q1/8/8/8/K7 w - - 0 1", "g5g6", "1/2-1/2 Stalemate"),
        (START, "g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1 f6g8", "third time"),
        // A bishop cannot capture in passing, so the position after e2e4 counts.
        (
            "4k3/8/8/8/3b4/8/4P3/7K w - - 0 1",
            "e2e4 e8d8 h1g2 d8e8 g2h1 e8d8 h1g2 d8e8 g2h1",
            "third time",
        ),
        // Nor can a pawn that is pinned, but one that is free can.
        (
            "3k4/8/8/8/3p4/8/4P3/3R3K w - - 0 1",
            "e2e4 d8c8 h1g2 c8d8 g2h1 d8c8 h1g2 c8d8 g2h1",
            "third time",
        ),
        (
            "3k4/8/8/8/3p4/8/4P3/7K w - - 0 1",
            "e2e4 d8c8 h1g2 c8d8 g2h1 d8c8 h1g2 c8d8 g2h1 d8c8",
            "third time",
        ),
        ("7k/8/6K1/8/8/8/8/R7 w - - 98 80", "a1b1 h8g8", "1/2-1/2 Fifty"),
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "a1a8", "1-0 White mates"),
        ("7k/8/8/8/8/8/r7/KN6 w - - 0 1", "a1a2", "material"),
        ("6bk/8/8/8/8/8/r7/KB3B2 w - - 0 1", "b1a2", "material"),
    ] {
        let end = after("chess", fen, moves)
            .ending()
            .unwrap_or_else(|| panic!("{fen} {moves}"));
        let told = format!("{} {}", end.outcome, end.detail);
        assert!(told.contains(ending), "{fen} {moves}: {told}");
    }
    for can_still_mate in [
        "7k/8/8/8/8/8/8/KNN5 w - -",
        "5b1k/8/8/8/8/8/8/KB6 w - -",
        "6nk/8/8/8/8/8/8/KN6 w - -",
    ] {
        assert!(!after("chess", can_still_mate, "").is_over(), "{can_still_mate}");
    }
}

#[test]
fn castling_is_the_kings_move_and_in_960_the_king_takes_its_rook() {
    let fen = "r3k2r/8/8/8/8/8/8/R3K2R b KQkq - 0 1";
    for (spec, moves, refused) in [
        ("chess", "e8c8 e1g1", "e8a8"),
        ("chess:variant=960", "e8a8 e1h1", "e8c8"),
    ] {
        assert_eq!(after(spec, fen, "").to_move(), Seat::Second);
        assert_eq!(
            after(spec, fen, moves).state()["fen"],
            "2kr3r/8/8/8/8/8/8/R4RK1 b - - 2 2"
        );
        assert!(after(spec, fen, "").try_play(refused).is_err());
    }
}

#[test]
fn a_fen_is_written_with_six_fields_however_it_was_read() {
    for (given, written) in [
        ("4k3/8/8/8/8/8/8/4K2R w K -", "4k3/8/8/8/8/8/8/4K2R w K - 0 1"),
        (" 4k3/8/8/8/8/8/8/4K2R\tw  H - 3 0 ", "4k3/8/8/8/8/8/8/4K2R w K - 3 1"),
        (
            "4k3/8/8/8/8/8/8/4K2R w - -; id \"x\"; hmvc 7; fmvn 30;",
            "4k3/8/8/8/8/8/8/4K2R w - - 7 30",
        ),
        (
            "4k3/8/8/8/4P3/8/8/4K3 b - e3 0 1; c0 x",
            "4k3/8/8/8/4P3/8/8/4K3 b - - 0 1",
        ),
        (
            "4k3/8/8/8/3pP3/8/8/4K3 b - e3 bm dxe3;",
            "4k3/8/8/8/3pP3/8/8/4K3 b - e3 0 1",
        ),
        (
            "1rk1r3/8/8/8/8/8/8/1RK1R2R w KQkq -",
            "1rk1r3/8/8/8/8/8/8/1RK1R2R w KQkq - 0 1",
        ),
        (
            "1rk1r3/8/8/8/8/8/8/1RK1R2R w EBeb -",
            "1rk1r3/8/8/8/8/8/8/1RK1R2R w EQkq - 0 1",
        ),
    ] {
        assert_eq!(game("chess:variant=960").starting_at(given).unwrap().fen(), written);
    }
}

#[test]
fn a_bad_fen_is_refused_with_its_fault() {
    for (fen, fault) in [
        ("4k3/8/8/8/8/8/4K3 w - -", "8 ranks"),
        ("4k3/8/8/8/8/8/9/4K3 w - -", "rank 2 of the FEN has 9"),
        ("4k3/8/8/8/8/8/X7/4K3 w - -", "`X`"),
        ("4k3/8/8/8/8/8/8/4K3", "stops before the side"),
        ("4k3/8/8/8/8/8/8/4K3 w K -", "has left its rank"),
        ("4k3/8/8/8/8/8/8/4KR2 w K -", "chess:variant=960"),
        ("4k3/8/8/8/8/8/8/4K2R w KH -", "twice"),
        ("4k3/8/8/8/8/8/8/4K2R w - e6", "no pawn can"),
        ("4k3/8/8/8/8/8/8/4K2R w - - -3 1", "a count"),
        ("8/8/8/8/8/8/4k3/4K2R w - -", "no possible position"),
        ("4k2R/8/8/8/8/8/8/4K3 w - -", "no possible position"),
        ("8/8/8/8/8/8/8/4K2R w - -", "no possible position"),
    ] {
        let why = game("chess").starting_at(fen).unwrap_err().to_string();
        assert!(why.contains(fault), "{fen}: {why}");
    }
}

#[test]
fn every_position_of_a_random_game_reads_back_from_its_fen() {
    let rules = game("chess:variant=960");
    for number in (0..960).step_by(16) {
        let mut rng = Rng::new(number.into());
        let mut position = rules.numbered_start(number);
        while !position.is_over() {
            let again = rules.starting_at(&position.fen()).unwrap();
            assert_eq!(
                (again.key(), again.legal_moves()),
                (position.key(), position.legal_moves()),
                "{}",
                position.fen()
            );
            let moves = position.legal_moves();
            position.play(moves[rng.below(moves.len())]);
        }
    }
}

#[test]
fn san_names_castling_captures_promotions_and_the_piece_that_moves() {
    let start = game("chess")
        .starting_at("r3k3/1P6/8/3pP3/8/8/8/RN2KN1R w KQq d6 0 9")
        .unwrap();
    let mut writer = SanWriter::new(start);
    assert_eq!(writer.next_move(), (9, true));
    let written = "e5d6 e8f8 b1d2 f8g8 b7a8q g8g7 e1c1"
        .split(' ')
        .map(|text| writer.play(text).unwrap());
    assert_eq!(Vec::from_iter(written).join(" "), "exd6 Kf8 Nbd2 Kg8 bxa8=Q+ Kg7 O-O-O");
}
