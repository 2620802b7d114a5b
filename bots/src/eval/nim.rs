//! Nim by rules of thumb. On purpose, nothing here knows the nim-sum.

use fairply_games::Nim;

/// For a rule that is always right.
const SURE: i32 = 500;

#[inline]
pub fn rules_of_thumb(position: &Nim) -> i32 {
    let (mut heaps, mut odd_heaps, mut objects, mut largest, mut second) = (0, 0, 0, 0, 0);
    for &size in position.heaps() {
        heaps += u16::from(size > 0);
        odd_heaps += size % 2;
        objects += size;
        second = second.max(size.min(largest));
        largest = largest.max(size);
    }
    let good_if = |good: bool, weight: i32| if good { weight } else { -weight };
    if largest == 1 {
        // Only heaps of one: the count decides, and this is where the two conventions differ.
        good_if((heaps % 2 == 1) != position.is_misere(), SURE)
    } else if heaps <= 2 {
        // Two equal heaps lose, as the opponent copies every move.
        good_if(largest != second, SURE)
    } else {
        // A heap that outweighs the rest lets the mover leave whatever suits it.
        let towering = if largest > objects - largest { 200 } else { 0 };
        towering + good_if(odd_heaps % 2 == 1, 100)
    }
}
