//! Moves, the judge of solutions, and generated levels.

use fairply_games::{
    Rng,
    sokoban::{Blocked, Direction, Level, Step, generate},
};

fn level(rows: &str) -> Level {
    Level::from_rows("", &rows.split('|').collect::<Vec<_>>()).unwrap()
}

fn corridor() -> Level {
    level("########|#@ $ . #|#      #|########")
}

fn refusal(text: &str) -> String {
    corridor().judge(text).unwrap_err().to_string()
}

#[test]
fn a_blocked_move_says_why_and_changes_nothing() {
    let mut position = level("######|#$@$*#|# .. #|######").start();
    let before = position.clone();
    assert_eq!(position.step(Direction::Up), Err(Blocked::Wall));
    assert_eq!(position.step(Direction::Left), Err(Blocked::BoxAgainstWall));
    assert_eq!(position.step(Direction::Right), Err(Blocked::BoxAgainstBox));
    assert_eq!(position, before);
    assert_eq!(position.step(Direction::Down), Ok(Step::Walk));
    assert_eq!(position.rows(), ["######", "#$ $*#", "# +. #", "######"]);
}

#[test]
fn the_replay_decides_what_is_a_push() {
    for text in ["rRR", "Rrr", "3r", " r\n2 (r)\u{a0}", "1(1(r)2R)"] {
        let solution = corridor().judge(text).unwrap();
        assert_eq!(
            (solution.lurd.as_str(), solution.moves, solution.pushes),
            ("rRR", 3, 2),
            "{text}"
        );
    }
}

#[test]
fn whitespace_inside_a_count_is_removed() {
    assert_eq!(corridor().judge("1 0(du)3r").unwrap().moves, 23);
}

#[test]
fn moves_after_the_level_is_solved_still_count() {
    assert_eq!(corridor().judge("rRRl").unwrap().moves, 4);
    assert_eq!(refusal("rRRu"), "move 4 is illegal: up from (1,4) walks into a wall");
    assert_eq!(refusal("rRRR"), "incomplete: 1 box is off goal after the last move");
}

#[test]
fn only_a_legal_solution_is_incomplete() {
    let incomplete = |text| corridor().judge(text).unwrap_err().is_incomplete();
    assert_eq!(["", "rR", "l", "x"].map(incomplete), [true, true, false, false]);
}

#[test]
fn bad_notation_is_refused() {
    let cases = [
        ("rxR", "character 2 is 'x'"),
        ("0r", "zero"),
        ("3r2", "nothing after"),
        ("(r2)", "nothing after"),
    ];
    for (text, reason) in cases.into_iter().chain([("(3r", "unbalanced"), ("3r)", "unbalanced")]) {
        assert!(refusal(text).contains(reason), "{text}: {}", refusal(text));
    }
}

#[test]
fn ten_million_moves_is_the_limit() {
    assert_eq!(corridor().judge("4999998(du)rRRl").unwrap().moves, 10_000_000);
    for text in ["4999999(du)rRR", "999999(999999(lr))", "99999999999999999999999999r"] {
        assert!(refusal(text).contains("more than 10,000,000 moves"), "{text}");
    }
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let text = format!("{}3r{}", "(".repeat(500_000), ")".repeat(500_000));
    assert_eq!(corridor().judge(&text).unwrap().lurd, "rRR");
}

#[test]
fn a_level_solved_at_the_start_needs_no_move() {
    assert_eq!(level("####|#@*#|####").judge("").unwrap().moves, 0);
}

#[test]
fn decoration_is_shown_but_takes_no_part() {
    let level = level("#####*|#@$.#|#####");
    assert_eq!(level.start().boxes().collect::<Vec<_>>(), [(1, 2)]);
    assert_eq!(level.start().goals().collect::<Vec<_>>(), [(1, 3)]);
    assert_eq!(level.start().rows()[0], "#####*");
    assert!(level.judge("R").is_ok());
}

#[test]
fn arbitrary_text_never_panics_and_an_accepted_solution_is_its_own_normal_form() {
    let level = level("#######|#     #|# @ * #|#     #|#######");
    let mut accepted = 0;
    for seed in 0..50_000 {
        let mut rng = Rng::new(seed);
        let byte = |rng: &mut Rng| {
            if rng.below(20) == 0 {
                rng.next_u64() as u8
            } else {
                b"lurdLURD()209 "[rng.below(14)]
            }
        };
        let bytes: Vec<u8> = (0..rng.below(12)).map(|_| byte(&mut rng)).collect();
        if let Ok(solution) = level.judge(&String::from_utf8_lossy(&bytes)) {
            assert_eq!(level.judge(&solution.lurd).as_ref(), Ok(&solution), "seed {seed}");
            accepted += usize::from(solution.moves > 0);
        }
    }
    assert!(accepted > 1000, "only {accepted} texts were solutions");
}

#[test]
fn a_seed_gives_the_same_levels_everywhere() {
    let levels = generate(1, 20);
    assert_eq!(
        levels[0].rows().join("|"),
        "########|####@ ##|####$###|# .  ###|#  #.###|#    ###|#      #|#  $$  #|#     .#|########"
    );
    assert_eq!(
        levels[19].rows().join("|"),
        "##########|# . ##  ##|#  $##  ##|#   .$ ###|#. ## .  #|# $###  +#|#. ### $ #|# $ ## $ #|##       #|##########"
    );
    assert_eq!(generate(1, 3), levels[..3]);
    assert_ne!(generate(2, 1), levels[..1]);
}
