//! Seeded levels. Each is played backwards from its solved position, so each can be solved.
//!
//! A room is 8×8 cells inside its outer walls, which makes a set of cells one `u64`. Only integers and [`Rng`] decide
//! anything, so a seed gives the same levels on every platform.

use std::collections::HashSet;

use super::{level::Level, position::Direction};
use crate::rng::Rng;

type Cells = u64;

const FIRST_ROW: Cells = 0xff;
const FIRST_COLUMN: Cells = 0x0101_0101_0101_0101;
/// How many positions the backward search keeps at each depth, and how deep it goes.
const BEAM_WIDTH: usize = 40;
const MAX_PULLS: u32 = 48;
/// No level is accepted unless its boxes are this many pushes from their nearest goals, on average.
const MIN_PUSHES_PER_BOX: u32 = 3;

/// `count` levels that depend only on `seed`; a larger count adds levels and changes none.
///
/// Of every 20 levels, five each have 3, 4, 5 and 6 boxes. No box starts on a goal, and a solution needs at least
/// three pushes for each box.
pub fn generate(seed: u64, count: usize) -> Vec<Level> {
    let mut rng = Rng::new(seed);
    (0..count).map(|index| generate_level(&mut rng, index)).collect()
}

fn generate_level(rng: &mut Rng, index: usize) -> Level {
    let boxes = 3 + (index % 20 / 5) as u32;
    loop {
        let room = Room::carve(rng, boxes);
        if let Some(start) = room.scramble(rng) {
            let rows = room.rows(start.boxes, pick(rng, start.reach));
            return Level::from_rows(&(index + 1).to_string(), &rows).expect("a room is enclosed");
        }
    }
}

struct Room {
    floor: Cells,
    goals: Cells,
}

/// The boxes, and the cells that the player can walk to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State {
    boxes: Cells,
    reach: Cells,
}

impl Room {
    /// Carves the floor by a random walk with a brush of one to four cells.
    fn carve(rng: &mut Rng, boxes: u32) -> Self {
        let size = 19 + 4 * boxes + rng.below(4) as u32;
        let mut cursor: Cells = 1 << rng.below(64);
        let mut floor = cursor;
        let mut direction = Direction::Left;
        while floor.count_ones() < size {
            if rng.below(5) < 2 {
                direction = Direction::ALL[rng.below(4)];
            }
            let next = shift(cursor, direction);
            if next != 0 {
                cursor = next;
            }
            let pair = cursor | shift(cursor, Direction::Right);
            floor |= if rng.below(4) == 0 {
                pair | shift(pair, Direction::Down)
            } else {
                cursor
            };
        }
        let mut goals = 0;
        for _ in 0..boxes {
            goals |= pick(rng, floor & !goals);
        }
        Self { floor, goals }
    }

    /// Searches backwards by pulls for a start whose boxes are far from the goals, and were slow to get there.
    fn scramble(&self, rng: &mut Rng) -> Option<State> {
        let rings = self.rings();
        let distance = |boxes: Cells| rings.iter().map(|ring| (boxes & !ring).count_ones()).sum::<u32>();
        let free = self.floor & !self.goals;
        let mut beam = vec![State {
            boxes: self.goals,
            reach: flood(pick(rng, free), free),
        }];
        let mut seen = HashSet::new();
        let mut best = None;
        let mut best_difficulty = 0;
        for pulls in 1..=MAX_PULLS {
            let mut next = Vec::new();
            for state in beam.iter().flat_map(|&state| self.pulls(state)) {
                if !seen.insert(state) {
                    continue;
                }
                let distance = distance(state.boxes);
                let is_hard = state.boxes & self.goals == 0 && distance >= MIN_PUSHES_PER_BOX * self.goals.count_ones();
                if is_hard && distance + pulls > best_difficulty {
                    best = Some(state);
                    best_difficulty = distance + pulls;
                }
                // The noise keeps the beam varied. Room to walk keeps it from ending in a corner.
                let score = 4 * distance + state.reach.count_ones() + rng.below(16) as u32;
                next.push((score, state));
            }
            next.sort_by_key(|&(score, _)| std::cmp::Reverse(score));
            beam = next.into_iter().take(BEAM_WIDTH).map(|(_, state)| state).collect();
        }
        best
    }

    /// Ring n holds the cells from which a lone box reaches a goal in at most n pushes.
    fn rings(&self) -> Vec<Cells> {
        let mut rings = Vec::new();
        let mut ring = self.goals;
        loop {
            rings.push(ring);
            let mut wider = ring;
            for direction in Direction::ALL {
                // A pull needs floor for the box, and one cell further for the player.
                wider |= shift(ring, direction) & self.floor & shift(self.floor, opposite(direction));
            }
            if wider == ring {
                return rings;
            }
            ring = wider;
        }
    }

    /// The states that are one pull away.
    fn pulls(&self, State { boxes, reach }: State) -> Vec<State> {
        let mut states = Vec::new();
        for direction in Direction::ALL {
            let destinations = shift(boxes, direction) & reach & shift(reach, opposite(direction));
            for to in single_cells(destinations) {
                let from = shift(to, opposite(direction));
                let player = shift(to, direction);
                let boxes = boxes ^ from ^ to;
                states.push(State {
                    boxes,
                    reach: flood(player, self.floor & !boxes),
                });
            }
        }
        states
    }

    /// Draws the room, without the rows and columns that are all wall but for one on each side.
    fn rows(&self, boxes: Cells, player: Cells) -> Vec<String> {
        let symbol = |cell: Cells| {
            let is_goal = cell & self.goals != 0;
            if cell & self.floor == 0 {
                '#'
            } else if cell & boxes != 0 {
                '$'
            } else if cell == player && is_goal {
                '+'
            } else if cell == player {
                '@'
            } else if is_goal {
                '.'
            } else {
                ' '
            }
        };
        let columns: Vec<_> = (0..8).filter(|j| self.floor & (FIRST_COLUMN << j) != 0).collect();
        let wall = "#".repeat(columns.len() + 2);
        let mut rows = vec![wall.clone()];
        for i in (0..8).filter(|i| self.floor & (FIRST_ROW << (8 * i)) != 0) {
            let inner: String = columns.iter().map(|j| symbol(1 << (8 * i + j))).collect();
            rows.push(format!("#{inner}#"));
        }
        rows.push(wall);
        rows
    }
}

fn shift(cells: Cells, direction: Direction) -> Cells {
    match direction {
        Direction::Left => (cells & !FIRST_COLUMN) >> 1,
        Direction::Up => cells >> 8,
        Direction::Right => (cells << 1) & !FIRST_COLUMN,
        Direction::Down => cells << 8,
    }
}

fn opposite(direction: Direction) -> Direction {
    match direction {
        Direction::Left => Direction::Right,
        Direction::Up => Direction::Down,
        Direction::Right => Direction::Left,
        Direction::Down => Direction::Up,
    }
}

/// The cells of `free` that can be walked to from `reach`.
fn flood(mut reach: Cells, free: Cells) -> Cells {
    loop {
        let mut wider = reach;
        for direction in Direction::ALL {
            wider |= shift(reach, direction);
        }
        wider &= free;
        if wider == reach {
            return reach;
        }
        reach = wider;
    }
}

/// Each cell of `cells` as a set of its own.
fn single_cells(mut cells: Cells) -> impl Iterator<Item = Cells> {
    std::iter::from_fn(move || {
        let lowest = cells & cells.wrapping_neg();
        cells ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}

fn pick(rng: &mut Rng, cells: Cells) -> Cells {
    single_cells(cells)
        .nth(rng.below(cells.count_ones() as usize))
        .expect("the index is below the count")
}
