//! Nim by rules of thumb. On purpose, nothing here knows the nim-sum.

use fairply_games::Nim;

/// For a rule that is always right.
const CERTAIN: i32 = 500;

#[inline]
pub fn rules_of_thumb(position: &Nim) -> i32 {
    let mut heaps = 0;
    let mut odd_heaps = 0;
    let mut objects = 0;
    let mut largest = 0;
    let mut second_largest = 0;
    for &size in position.heaps() {
        heaps += u16::from(size > 0);
        odd_heaps += size % 2;
        objects += size;
        second_largest = second_largest.max(size.min(largest));
        largest = largest.max(size);
    }
    let good_if = |good: bool, weight: i32| if good { weight } else { -weight };
    if largest == 1 {
        // Only heaps of one: the count decides, and this is where the two conventions differ.
        good_if((heaps % 2 == 1) != position.is_misere(), CERTAIN)
    } else if heaps <= 2 {
        // Two equal heaps lose, as the opponent copies every move.
        good_if(largest != second_largest, CERTAIN)
    } else {
        // A heap that outweighs the rest lets the mover leave whatever suits it.
        let dominant_heap_bonus = if largest > objects - largest { 200 } else { 0 };
        dominant_heap_bonus + good_if(odd_heaps % 2 == 1, 100)
    }
}
