//! The features of a position, and the advisors that pick out moves by them.

use super::{class_queues::Class, pairing::Pairing, plan::Plan, tables::Tables};
use crate::{
    board::Board,
    cells::{Cell, CellMap, CellSet},
};

/// What a position is ranked by. More is better for `packed` and `area`, and less for the others.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Features {
    /// The stage of the plan, or without one the boxes on targets.
    pub packed: u16,
    /// Boxes that no later step of the plan can use from where they are.
    pub stranded: u16,
    /// The regions that the boxes split the floor into.
    pub regions: u16,
    /// Boxes in doorways.
    pub in_doorways: u16,
    /// Pairs of boxes of which one is in the other's way.
    pub conflicts: u16,
    /// The sum of the boxes' distances from their targets. After a move it is an estimate.
    pub distance: i32,
    /// The cells that the player can walk to.
    pub area: u16,
}

/// Each advisor favours the best move that improves one feature.
pub(super) const ADVISORS: usize = 6;
/// The advisor that favours packing a box.
pub(super) const PACKING_ADVISOR: usize = 0;

impl Features {
    pub fn class(&self) -> Class {
        Class {
            progress: self.packed,
            regions: self.regions,
            stranded: self.stranded,
            in_doorways: self.in_doorways,
        }
    }

    /// The features as one number that orders positions, best first. The most important has the highest bits.
    #[inline]
    pub fn rank(&self) -> u64 {
        let field = |value: u32, bits: u32, shift: u32| u64::from(value.min((1 << bits) - 1)) << shift;
        field(self.stranded.into(), 5, 59)
            | field(u32::from(1023 - self.packed.min(1023)), 10, 49)
            | field(self.regions.into(), 7, 42)
            | field(self.in_doorways.into(), 6, 36)
            | field(self.conflicts.into(), 8, 28)
            | field(self.distance.max(0) as u32, 20, 8)
            | field(u32::from(255 - self.area.min(255)), 8, 0)
    }

    /// Which advisors favour going here from `before`, as a mask.
    #[inline]
    pub fn advisors(&self, before: &Self) -> u8 {
        let no_loss = (self.packed >= before.packed) & (self.stranded <= before.stranded);
        let no_harm = no_loss & (self.regions <= before.regions);
        let favours: [bool; ADVISORS] = [
            no_harm & (self.packed > before.packed),
            no_loss & (self.regions < before.regions),
            no_harm & (self.in_doorways < before.in_doorways),
            no_harm & (self.conflicts < before.conflicts),
            no_harm & (self.stranded < before.stranded),
            no_harm & (self.area > before.area + 1),
        ];
        let mut mask = 0;
        for (advisor, is_in_favour) in favours.into_iter().enumerate() {
            mask |= u8::from(is_in_favour) << advisor;
        }
        mask
    }
}

/// Measures a position, and then, in constant time, each position that differs from it by one box.
#[derive(Debug)]
pub(super) struct FeatureCounter {
    /// The conflicts that a box on each cell would have with the position's boxes.
    conflicts: CellMap<u16>,
    pairing: Pairing,
    /// What a box on each cell adds to the distance.
    distances: CellMap<i32>,
    /// The measured position.
    whole: Features,
    /// The position without the removed box.
    rest: Features,
    removed: Cell,
    /// The features of the plan if the removed box were put on a cell that completes a stage.
    completions: Vec<(Cell, Features)>,
    /// The stages that lack at most one box, latest first, and the cell that each lacks.
    almost_complete: Vec<(u16, Option<Cell>)>,
}

impl FeatureCounter {
    pub fn new(board: &Board) -> Self {
        let none = Features::default();
        Self {
            conflicts: board.map(0),
            pairing: Pairing::new(board),
            distances: board.map(0),
            whole: none,
            rest: none,
            removed: 0,
            completions: Vec::new(),
            almost_complete: Vec::new(),
        }
    }

    /// The features of a position, except `regions` and `area`.
    pub fn measure(&mut self, tables: &Tables, plan: Option<&Plan>, boxes: &CellSet) -> Features {
        let mut whole = Features {
            packed: boxes.count_common(&tables.targets) as u16,
            in_doorways: boxes.count_common(&tables.doorways) as u16,
            distance: match &tables.target_distances {
                Some(table) => self.pairing.update(table, boxes, &mut self.distances),
                None => boxes
                    .iter()
                    .map(|cell| self.distance(tables, cell))
                    .fold(0, i32::saturating_add),
            },
            ..Features::default()
        };
        if let Some(hotspots) = &tables.hotspots {
            self.conflicts.fill(0);
            for cell in boxes.iter() {
                let row = hotspots.conflicts_with(cell).values();
                for (sum, &conflict) in self.conflicts.values_mut().iter_mut().zip(row) {
                    *sum += u16::from(conflict);
                }
            }
            whole.conflicts = (boxes.iter().map(|cell| u32::from(self.conflicts[cell])).sum::<u32>() / 2) as u16;
        }
        if let Some(plan) = plan {
            self.almost_complete.clear();
            for (stage, cells) in plan.stages.iter().enumerate().rev() {
                let mut missing = cells.without(boxes);
                let gap = missing.next();
                if missing.next().is_none() {
                    self.almost_complete.push((stage as u16, gap));
                }
            }
            let stage = self
                .almost_complete
                .iter()
                .find(|(_, gap)| gap.is_none())
                .map_or(0, |&(stage, _)| stage);
            whole = at_stage(whole, plan, stage, boxes);
        }
        self.whole = whole;
        whole
    }

    /// Takes the box on `cell` off the measured position, which leaves `others`.
    pub fn remove_box(&mut self, tables: &Tables, plan: Option<&Plan>, others: &CellSet, cell: Cell) {
        let mut rest = self.whole;
        rest.in_doorways -= u16::from(tables.doorways.contains(cell));
        rest.distance -= self.distance(tables, cell);
        rest.conflicts -= self.conflicts[cell];
        self.removed = cell;
        let Some(plan) = plan else {
            rest.packed -= u16::from(tables.targets.contains(cell));
            self.rest = rest;
            return;
        };
        self.completions.clear();
        for &(stage, gap) in &self.almost_complete {
            let needs_this_box = plan.stages[usize::from(stage)].contains(cell);
            match (gap, needs_this_box) {
                // The latest stage that is still complete without the box.
                (None, false) => {
                    self.rest = at_stage(rest, plan, stage, others);
                    break;
                }
                (None, true) => self.completions.push((cell, at_stage(rest, plan, stage, others))),
                (Some(gap), false) => self.completions.push((gap, at_stage(rest, plan, stage, others))),
                (Some(_), true) => {}
            }
        }
    }

    /// The features with the removed box put on `cell`, except `regions` and `area`.
    #[inline]
    pub fn with_box_on(&self, tables: &Tables, plan: Option<&Plan>, cell: Cell) -> Features {
        let mut features = self.rest;
        match (plan, self.completions.iter().find(|&&(gap, _)| gap == cell)) {
            (None, _) => features.packed += u16::from(tables.targets.contains(cell)),
            (Some(_), Some(&(_, completed))) => features = completed,
            (Some(plan), None) => add_loose_box(&mut features, plan, cell),
        }
        features.in_doorways += u16::from(tables.doorways.contains(cell));
        features.distance = features.distance.saturating_add(self.distance(tables, cell));
        if let Some(hotspots) = &tables.hotspots {
            features.conflicts += self.conflicts[cell] - u16::from(hotspots.conflicts_with(self.removed)[cell]);
        }
        features
    }

    /// What a box on `cell` adds to the distance. On a level too large for a pairing, each box counts its nearest
    /// target.
    #[inline]
    fn distance(&self, tables: &Tables, cell: Cell) -> i32 {
        match tables.target_distances {
            Some(_) => self.distances[cell],
            None => tables.distances.best(cell).into(),
        }
    }
}

/// `features` with the parts that depend on the plan set for `boxes` at `stage`.
fn at_stage(features: Features, plan: &Plan, stage: u16, boxes: &CellSet) -> Features {
    let mut features = Features {
        packed: stage,
        stranded: 0,
        ..features
    };
    for cell in boxes.without(&plan.stages[usize::from(stage)]) {
        add_loose_box(&mut features, plan, cell);
    }
    features
}

/// Counts a box on `cell` that is not part of the stage reached.
fn add_loose_box(features: &mut Features, plan: &Plan, cell: Cell) {
    let last = plan.stages.len() as u16 - 1;
    features.stranded += u16::from(plan.max_wait[cell] <= features.packed.min(last - 1));
}
