//! Sith vs Rebels: material, the race to the top rank, and the room that the Sith have.

use fairply_games::{Game, Piece, Seat, SithVsRebels, by_size};

const REBEL: i32 = 100;
const JEDI: i32 = 400;
const SITH: i32 = 450;
/// What a Rebel gains on its way from the bottom rank to the top.
const MARCH: i32 = 80;
const SAFE_STEP: i32 = 8;

#[inline]
pub fn balance(position: &SithVsRebels) -> i32 {
    let for_rebels = by_size!(position.shape(), N => for_rebels::<N>(position));
    if position.to_move() == Seat::First { for_rebels } else { -for_rebels }
}

#[inline]
fn for_rebels<const N: usize>(position: &SithVsRebels) -> i32 {
    let rebels = position.squares_of::<N>(Piece::Rebel);
    let (jedi, sith) = (position.squares_of::<N>(Piece::Jedi), position.squares_of::<N>(Piece::Sith));
    let top = position.size() as i32 - 1;
    let (count, march) = rebels.into_iter().fold((0, 0), |(count, march), at| (count + 1, march + at.rank().pow(2)));
    let material = REBEL * count + MARCH * march as i32 / (top * top) + JEDI * jedi.size() - SITH * sith.size();

    let guarded = rebels.shift(-1, 1) | rebels.shift(1, 1) | position.jedi_attacks(jedi);
    let steps = sith.grown() & position.shape().all() & !sith;
    // The seat to move is about to take what it attacks.
    let loot = match position.to_move() {
        Seat::First if (guarded & sith).any() => SITH * 3 / 4,
        Seat::Second if (steps & jedi).any() => -JEDI,
        Seat::Second if (steps & rebels & !guarded).any() => -REBEL * 3 / 4,
        _ => 0,
    };
    material + loot - SAFE_STEP * (steps & !guarded).size()
}
