//! Seeded levels. Each is played backwards from its solved position, so each can be solved.
//!
//! A room is 8×8 cells inside its outer walls, which makes a set of cells one `u64`. Only integers and [`Rng`] decide
//! anything, so a seed gives the same levels on every platform.

use std::collections::HashSet;

use super::{Direction, Level};
use crate::Rng;

type Cells = u64;

const FIRST_COLUMN: Cells = 0x0101_0101_0101_0101;
/// How many positions the backward search keeps at each depth, and how deep it goes.
const BEAM_WIDTH: usize = 40;
const MAX_PULLS: u32 = 48;
/// No level is accepted unless its boxes are this many pushes from their nearest goals, on average.
const MIN_PUSHES_A_BOX: u32 = 3;

/// `count` levels that depend only on `seed`; a larger count adds levels and changes none.
///
/// Of every 20 levels, five each have 3, 4, 5 and 6 boxes. No box starts on a goal, and a solution needs at least
/// three pushes for each box.
pub fn generate(seed: u64, count: usize) -> Vec<Level> {
    let mut rng = Rng::new(seed);
    let level = |index: usize| {
        let boxes = 3 + (index % 20 / 5) as u32;
        loop {
            let room = Room::carve(&mut rng, boxes);
            if let Some(start) = room.scramble(&mut rng) {
                let rows = room.rows(start.boxes, pick(&mut rng, start.reach));
                return Level::from_rows(&(index + 1).to_string(), &rows).expect("a room is enclosed");
            }
        }
    };
    (0..count).map(level).collect()
}

struct Room {
    floor: Cells,
    goals: Cells,
}

/// The boxes, and the cells that the player can walk to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Layout {
    boxes: Cells,
    reach: Cells,
}

impl Room {
    /// Carves the floor by a random walk with a brush of one to four cells.
    fn carve(rng: &mut Rng, boxes: u32) -> Self {
        let size = 19 + 4 * boxes + rng.below(4) as u32;
        let mut cursor: Cells = 1 << rng.below(64);
        let mut floor = cursor;
        let mut heading = Direction::Left;
        while floor.count_ones() < size {
            if rng.below(5) < 2 {
                heading = Direction::ALL[rng.below(4)];
            }
            cursor = Some(shift(cursor, heading)).filter(|&next| next != 0).unwrap_or(cursor);
            let pair = cursor | shift(cursor, Direction::Right);
            floor |= if rng.below(4) == 0 { pair | shift(pair, Direction::Down) } else { cursor };
        }
        let mut goals = 0;
        for _ in 0..boxes {
            goals |= pick(rng, floor & !goals);
        }
        Self { floor, goals }
    }

    /// Searches backwards by pulls for a start whose boxes are far from the goals, and were slow to get there.
    fn scramble(&self, rng: &mut Rng) -> Option<Layout> {
        let rings = self.rings();
        let distance = |boxes: Cells| rings.iter().map(|ring| (boxes & !ring).count_ones()).sum::<u32>();
        let free = self.floor & !self.goals;
        let mut beam = vec![Layout { boxes: self.goals, reach: flood(pick(rng, free), free) }];
        let mut seen = HashSet::new();
        let mut best = (0, None);
        for pulls in 1..=MAX_PULLS {
            let mut next = Vec::new();
            for layout in beam.iter().flat_map(|&layout| self.pulls(layout)).filter(|&layout| seen.insert(layout)) {
                let distance = distance(layout.boxes);
                let is_hard = layout.boxes & self.goals == 0 && distance >= MIN_PUSHES_A_BOX * self.goals.count_ones();
                if is_hard && distance + pulls > best.0 {
                    best = (distance + pulls, Some(layout));
                }
                // The noise keeps the beam varied. Room to walk keeps it from ending in a corner.
                next.push((4 * distance + layout.reach.count_ones() + rng.below(16) as u32, layout));
            }
            next.sort_by_key(|&(score, _)| std::cmp::Reverse(score));
            beam = next.into_iter().take(BEAM_WIDTH).map(|(_, layout)| layout).collect();
        }
        best.1
    }

    /// Ring n holds the cells from which a lone box reaches a goal in at most n pushes.
    fn rings(&self) -> Vec<Cells> {
        let widen = |&ring: &Cells| {
            let pulled = |way| shift(ring, way) & self.floor & shift(self.floor, opposite(way));
            Some(Direction::ALL.into_iter().fold(ring, |cells, way| cells | pulled(way))).filter(|&next| next != ring)
        };
        std::iter::successors(Some(self.goals), widen).collect()
    }

    fn pulls(&self, Layout { boxes, reach }: Layout) -> impl Iterator<Item = Layout> {
        Direction::ALL.into_iter().flat_map(move |way| {
            each(shift(boxes, way) & reach & shift(reach, opposite(way))).map(move |to| {
                let boxes = boxes ^ to ^ shift(to, opposite(way));
                Layout { boxes, reach: flood(shift(to, way), self.floor & !boxes) }
            })
        })
    }

    /// Draws the room, without the rows and columns that are all wall but for one on each side.
    fn rows(&self, boxes: Cells, player: Cells) -> Vec<String> {
        let symbol = |cell: Cells| match cell & self.goals != 0 {
            _ if cell & self.floor == 0 => '#',
            _ if cell & boxes != 0 => '$',
            true if cell == player => '+',
            true => '.',
            _ if cell == player => '@',
            _ => ' ',
        };
        let columns: Vec<_> = (0..8).filter(|j| self.floor & FIRST_COLUMN << j != 0).collect();
        let row = |i: u32| format!("#{}#", columns.iter().map(|j| symbol(1 << (8 * i + j))).collect::<String>());
        let wall = "#".repeat(columns.len() + 2);
        let inner = (0..8).filter(|i| self.floor & 0xff << (8 * i) != 0).map(row);
        [wall.clone()].into_iter().chain(inner).chain([wall]).collect()
    }
}

fn shift(cells: Cells, way: Direction) -> Cells {
    match way {
        Direction::Left => (cells & !FIRST_COLUMN) >> 1,
        Direction::Up => cells >> 8,
        Direction::Right => (cells << 1) & !FIRST_COLUMN,
        Direction::Down => cells << 8,
    }
}

fn opposite(way: Direction) -> Direction {
    Direction::ALL[way as usize ^ 2]
}

fn flood(mut reach: Cells, free: Cells) -> Cells {
    loop {
        let next = Direction::ALL.into_iter().fold(reach, |cells, way| cells | shift(reach, way)) & free;
        if next == reach {
            return reach;
        }
        reach = next;
    }
}

/// Each cell of `cells` as a set of its own.
fn each(mut cells: Cells) -> impl Iterator<Item = Cells> {
    std::iter::from_fn(move || {
        let lowest = cells & cells.wrapping_neg();
        cells ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}

fn pick(rng: &mut Rng, cells: Cells) -> Cells {
    each(cells).nth(rng.below(cells.count_ones() as usize)).expect("the index is below the count")
}
