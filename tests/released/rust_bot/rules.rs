//! The two-player games, and the generator of random numbers.

use fairply_sdk::{
    Rng,
    games::{
        Column, Connect4, Game, GameVisitor, IllegalMove, Isolation, Nim, Outcome, Piece, Seat, SithVsRebels, Spec,
        SpecError, Square, Step, Take, TicTacToe, visit_every_game,
    },
};

pub fn check() {
    check_seats_and_outcomes();
    check_specs();
    check_playing();
    check_lines();
    check_nim();
    check_isolation();
    check_sith_vs_rebels();
    check_visiting();
    check_rng();
}

fn start<G: Game>(spec: &str) -> G {
    G::from_spec(&spec.parse().unwrap()).unwrap()
}

fn square(file: usize, rank: usize) -> Square {
    Square::new(file, rank).unwrap()
}

/// The match has no wildcard, so a new seat or outcome would break it.
fn points_of_seat_0(outcome: Outcome) -> f64 {
    match outcome {
        Outcome::Win(Seat::First) => 1.0,
        Outcome::Win(Seat::Second) => 0.0,
        Outcome::Draw => 0.5,
    }
}

fn check_seats_and_outcomes() {
    const SECOND: usize = Seat::First.other().index();
    const DRAW: &str = Outcome::Draw.as_str();
    let [first, second]: [Seat; 2] = Seat::BOTH;
    assert_eq!([first as usize, second as usize], [0, SECOND]);
    assert_eq!(second.to_string(), "1");
    assert_eq!(points_of_seat_0(DRAW.parse().unwrap()), 0.5);
    assert_eq!(Outcome::Win(first).value_for(second), -1_i32);
    assert_eq!(Outcome::Win(second).to_string(), "0-1");
    assert!("2-0".parse::<Outcome>().unwrap_err().to_string().contains("2-0"));
}

fn check_specs() {
    let spec: Spec = "NIM: misere=true, heaps=3-4-5".parse().unwrap();
    let name: &'static str = spec.name();
    assert_eq!(name, "nim");
    assert_eq!(spec.as_str(), "nim:misere=true");
    assert_eq!(serde_json::to_value(&spec).unwrap(), spec.to_string());
    assert_eq!(serde_json::from_str::<Spec>("\"nim:misere=true\"").unwrap(), spec);
    assert_eq!(Connect4::from_spec(&spec), None);
    let error: SpecError = "nim:colour=red".parse::<Spec>().unwrap_err();
    assert!(error.to_string().contains("colour"));
}

fn check_playing() {
    let mut position: TicTacToe = start("tictactoe:max_plies=3");
    assert_eq!(position.max_plies(), Some(3_u32));
    let centre: Square = position.parse_legal(" B2 ").unwrap();
    let after_centre = position.after(centre);
    position.play(centre);
    let key: u64 = position.key();
    assert_eq!(key, after_centre.key());
    assert_eq!(position.ply(), 1_u32);
    assert_eq!(position.to_move(), Seat::Second);

    let refused: IllegalMove = position.try_play(centre).unwrap_err();
    assert!(refused.to_string().contains("b2"));
    let mut moves: Vec<Square> = vec![centre];
    position.append_legal_moves(&mut moves);
    assert_eq!(moves[1..], position.legal_moves());
    assert_eq!(position.try_play(moves[1]), Ok(()));
    position.play_unchecked(moves[2]);
    assert!(position.is_over());
    assert_eq!(position.outcome(), Some(Outcome::Draw));
}

fn check_lines() {
    assert_eq!([square(2, 1).file(), square(2, 1).rank()], [2_usize, 1]);
    assert_eq!(square(2, 1).to_string(), "c2");
    assert_eq!(Square::new(15, 0), None);

    let tictactoe = start::<TicTacToe>("tictactoe:width=5,height=4").after(square(0, 0));
    assert_eq!([tictactoe.width(), tictactoe.height(), tictactoe.k()], [5_usize, 4, 3]);
    assert_eq!(tictactoe.at(square(0, 0)), Some(Seat::First));

    let connect4: Connect4 = start("connect4");
    let column: Column = connect4.parse_legal("4").unwrap();
    assert_eq!(column.file(), 3_usize);
    assert_eq!([connect4.width(), connect4.height(), connect4.k()], [7_usize, 6, 4]);
    assert_eq!(connect4.after(column).at(square(3, 0)), Some(Seat::First));
}

fn check_nim() {
    let nim: Nim = start("nim:misere=true");
    let take: Take = nim.parse_legal("1:3").unwrap();
    assert_eq!(take.heap(), 1_usize);
    assert_eq!(take.count(), 3_u16);
    assert_eq!(nim.after(take).heaps(), [3_u16, 1, 5]);
    assert!(nim.is_misere());
}

fn check_isolation() {
    let isolation = start::<Isolation>("isolation:width=5").after(square(0, 0));
    assert_eq!([isolation.width(), isolation.height(), isolation.free_count()], [5_usize, 7, 34]);
    assert_eq!(Seat::BOTH.map(|seat| isolation.piece(seat)), [Some(square(0, 0)), None]);
    assert_eq!(isolation.mobility(Seat::First), 2_usize);
    assert!(!isolation.is_free(square(0, 0)));
}

fn check_sith_vs_rebels() {
    let position: SithVsRebels = start("sith-vs-rebels");
    let step: Step = position.parse_legal("a1a2").unwrap();
    assert_eq!([step.from(), step.to()], [square(0, 0), square(0, 1)]);
    assert_eq!(position.size(), 5_usize);
    assert_eq!(position.at(square(2, 4)), Some(Piece::Sith));
    assert_eq!([Piece::Rebel, Piece::Jedi, Piece::Sith].map(|piece| position.count(piece)), [5_usize, 0, 1]);
}

struct Names(Vec<&'static str>);

impl GameVisitor for Names {
    fn visit<G: fairply_sdk::Game>(&mut self) {
        self.0.push(G::NAME);
    }
}

fn check_visiting() {
    let mut names = Names(Vec::new());
    visit_every_game(&mut names);
    for name in ["tictactoe", "connect4", "nim", "isolation", "sith-vs-rebels"] {
        assert!(names.0.contains(&name), "{name}");
    }
}

/// The numbers are those that the released SDK gave.
fn check_rng() {
    let mut rng = Rng::new(1_u64);
    assert_eq!(rng.next_u64(), 7_037_237_572_835_827_407_u64);
    assert_eq!(rng.below(1000), 294_usize);
    let mut items = [0, 1, 2, 3, 4];
    rng.shuffle(&mut items);
    assert_eq!(items, [1, 0, 2, 4, 3]);
}
