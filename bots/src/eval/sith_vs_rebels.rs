//! Sith vs Rebels: material, the race to the top rank, and the room that the Sith have.

use fairply_games::{Game, Piece, Seat, SithVsRebels, bits::by_size};

const REBEL: i32 = 100;
const JEDI: i32 = 400;
const SITH: i32 = 450;
/// What a Rebel gains on its way from the bottom rank to the top.
const ADVANCE: i32 = 80;
/// What the Sith gain for each square that they can step to without being attacked.
const SAFE_STEP: i32 = 8;

#[inline]
pub fn evaluate(position: &SithVsRebels) -> i32 {
    let for_rebels = by_size!(position.shape(), N => for_rebels::<N>(position));
    if position.to_move() == Seat::First {
        for_rebels
    } else {
        -for_rebels
    }
}

#[inline]
fn for_rebels<const N: usize>(position: &SithVsRebels) -> i32 {
    let rebels = position.squares_of::<N>(Piece::Rebel);
    let jedi = position.squares_of::<N>(Piece::Jedi);
    let sith = position.squares_of::<N>(Piece::Sith);
    let top = position.size() as i32 - 1;
    let mut rebel_count = 0;
    let mut squared_ranks = 0;
    for square in rebels {
        rebel_count += 1;
        squared_ranks += square.rank().pow(2) as i32;
    }
    let advance = ADVANCE * squared_ranks / (top * top);
    let material = REBEL * rebel_count + advance + JEDI * jedi.count() - SITH * sith.count();

    let attacked = rebels.shift(-1, 1) | rebels.shift(1, 1) | position.jedi_attacks(jedi);
    let sith_steps = sith.with_neighbours() & position.shape().all() & !sith;
    // The seat to move is about to take what it attacks.
    let next_capture = match position.to_move() {
        Seat::First if (attacked & sith).any() => SITH * 3 / 4,
        Seat::Second if (sith_steps & jedi).any() => -JEDI,
        Seat::Second if (sith_steps & rebels & !attacked).any() => -REBEL * 3 / 4,
        _ => 0,
    };
    material + next_capture - SAFE_STEP * (sith_steps & !attacked).count()
}
