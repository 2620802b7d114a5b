//! The features of a position, and the advisors that pick out moves by them.

use super::{agenda::Class, course::Course, plan::Plan};
use crate::sokoban::{
    board::Board,
    cells::{Cell, CellMap, CellSet},
};

/// How a position looks. But for `packed` and `area`, less is better.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Features {
    /// The stage of the plan, or without one the boxes on targets.
    pub packed: u16,
    /// Boxes that no later step of the plan can use from where they are.
    pub stranded: u16,
    /// The regions that the boxes part the floor into.
    pub regions: u16,
    /// Boxes in doorways.
    pub doors: u16,
    /// Pairs of boxes of which one is in the other's way.
    pub clashes: u16,
    /// How soon the plan will strand boxes.
    pub urgency: u32,
    /// The sum of the boxes' distances from their nearest targets.
    pub distance: u32,
    /// The cells that the player can walk to.
    pub area: u16,
}

/// Each advisor favours the best move that improves one feature.
pub(super) const ADVISORS: usize = 6;

/// The bits of a rank that come from the features of the class.
pub(super) const CLASS_BITS: u64 = u64::MAX << 36;
/// The bits of a rank that only break ties: `distance` and `area`.
pub(super) const TIE_BITS: u64 = (1 << 20) - 1;

impl Features {
    pub fn class(&self) -> Class {
        [self.packed, self.regions, self.stranded, self.doors]
    }

    /// Orders positions, best first.
    #[inline]
    pub fn rank(&self) -> u64 {
        let field = |value: u32, bits: u32, shift: u32| u64::from(value.min((1 << bits) - 1)) << shift;
        field(self.stranded.into(), 5, 59)
            | field(u32::from(1023 - self.packed.min(1023)), 10, 49)
            | field(self.regions.into(), 7, 42)
            | field(self.doors.into(), 6, 36)
            | field(self.clashes.into(), 8, 28)
            | field(self.urgency, 8, 20)
            | field(self.distance, 12, 8)
            | field(u32::from(255 - self.area.min(255)), 8, 0)
    }

    /// Which advisors favour going here from `before`, as a mask. The first is the one for packing.
    #[inline]
    pub fn advice(&self, before: &Self) -> u8 {
        let no_loss = (self.packed >= before.packed) & (self.stranded <= before.stranded);
        let no_harm = no_loss & (self.regions <= before.regions);
        let favours: [bool; ADVISORS] = [
            no_harm & (self.packed > before.packed),
            no_loss & (self.regions < before.regions),
            no_harm & (self.doors < before.doors),
            no_harm & (self.clashes < before.clashes),
            no_harm & (self.stranded < before.stranded),
            no_harm & (self.area > before.area + 1),
        ];
        (0..ADVISORS).fold(0, |mask, index| mask | u8::from(favours[index]) << index)
    }
}

/// Measures a position, and then, in constant time, each position that differs from it by one box.
#[derive(Debug)]
pub(super) struct Gauge {
    /// The clashes that a box on each cell would have with the position's boxes.
    clashes: CellMap<u16>,
    whole: Features,
    /// The position without the lifted box.
    rest: Features,
    lifted: Cell,
    /// The features of the plan if the lifted box were put on a cell that completes a stage.
    completions: Vec<(Cell, Features)>,
    /// The stages that lack at most one box, latest first, and the cell that each lacks.
    near: Vec<(u16, Option<Cell>)>,
}

impl Gauge {
    pub fn new(board: &Board) -> Self {
        let none = Features::default();
        Self { clashes: board.map(0), whole: none, rest: none, lifted: 0, completions: Vec::new(), near: Vec::new() }
    }

    /// The features of a position, but for `regions` and `area`.
    pub fn measure(&mut self, course: &Course, plan: Option<&Plan>, boxes: &CellSet) -> Features {
        let mut whole = Features {
            packed: boxes.count_common(course.targets) as u16,
            doors: boxes.count_common(&course.doorways) as u16,
            distance: boxes.iter().map(|cell| u32::from(course.nearest[cell])).sum(),
            ..Features::default()
        };
        if let Some(hotspots) = &course.hotspots {
            self.clashes.fill(0);
            for cell in boxes.iter() {
                let row = hotspots.with(cell).values();
                self.clashes.values_mut().iter_mut().zip(row).for_each(|(sum, &clash)| *sum += u16::from(clash));
            }
            whole.clashes = (boxes.iter().map(|cell| u32::from(self.clashes[cell])).sum::<u32>() / 2) as u16;
        }
        if let Some(plan) = plan {
            self.near.clear();
            for (stage, cells) in plan.stages.iter().enumerate().rev() {
                let mut missing = cells.without(boxes);
                if let (lack, None) = (missing.next(), missing.next()) {
                    self.near.push((stage as u16, lack));
                }
            }
            let stage = self.near.iter().find(|(_, lack)| lack.is_none()).map_or(0, |&(stage, _)| stage);
            whole = at_stage(whole, plan, stage, boxes);
        }
        self.whole = whole;
        whole
    }

    /// Takes the box on `cell` off the measured position, which leaves `others`.
    pub fn lift(&mut self, course: &Course, plan: Option<&Plan>, others: &CellSet, cell: Cell) {
        let mut rest = self.whole;
        rest.doors -= u16::from(course.doorways.contains(cell));
        rest.distance -= u32::from(course.nearest[cell]);
        rest.clashes -= self.clashes[cell];
        self.lifted = cell;
        let Some(plan) = plan else {
            rest.packed -= u16::from(course.targets.contains(cell));
            self.rest = rest;
            return;
        };
        self.completions.clear();
        for &(stage, lack) in &self.near {
            match (lack, plan.stages[usize::from(stage)].contains(cell)) {
                (None, false) => {
                    self.rest = at_stage(rest, plan, stage, others);
                    break;
                }
                (None, true) => self.completions.push((cell, at_stage(rest, plan, stage, others))),
                (Some(lack), false) => self.completions.push((lack, at_stage(rest, plan, stage, others))),
                (Some(_), true) => {}
            }
        }
    }

    /// The features with the lifted box put on `cell`, but for `regions` and `area`.
    #[inline]
    pub fn place(&self, course: &Course, plan: Option<&Plan>, cell: Cell) -> Features {
        let mut features = self.rest;
        match (plan, self.completions.iter().find(|&&(lack, _)| lack == cell)) {
            (None, _) => features.packed += u16::from(course.targets.contains(cell)),
            (Some(_), Some(&(_, completed))) => features = completed,
            (Some(plan), None) => add_loose_box(&mut features, plan, cell),
        }
        features.doors += u16::from(course.doorways.contains(cell));
        features.distance += u32::from(course.nearest[cell]);
        if let Some(hotspots) = &course.hotspots {
            features.clashes += self.clashes[cell] - u16::from(hotspots.with(self.lifted)[cell]);
        }
        features
    }
}

fn at_stage(features: Features, plan: &Plan, stage: u16, boxes: &CellSet) -> Features {
    let mut features = Features { packed: stage, stranded: 0, urgency: 0, ..features };
    boxes.without(&plan.stages[usize::from(stage)]).for_each(|cell| add_loose_box(&mut features, plan, cell));
    features
}

fn add_loose_box(features: &mut Features, plan: &Plan, cell: Cell) {
    let last = plan.stages.len() as u16 - 1;
    features.stranded += u16::from(plan.patience[cell] <= features.packed.min(last - 1));
    features.urgency += u32::from(last - plan.patience[cell]);
}
