//! Cells and sets of them.

/// A playable cell, numbered from 1 in reading order. The largest level has fewer than 2^16.
pub(super) type Cell = u16;

/// Stands for every wall. It is its own neighbour, so a step off the floor needs no bounds check.
pub(super) const WALL: Cell = 0;

/// One of a cell's four sides: an index into `Direction::ALL`.
pub(super) type Side = usize;

pub(super) fn opposite(side: Side) -> Side {
    side ^ 2
}

/// The sides whose bits are set in `mask`.
pub(super) fn sides(mask: u8) -> impl Iterator<Item = Side> {
    bits(mask.into())
}

/// The indices of the bits that are set in `word`.
pub(super) fn bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(bit)
    })
}

/// A well-mixed key for a cell. The keys of a position's boxes are combined by xor (Zobrist hashing).
pub(super) fn zobrist_key(cell: Cell) -> u64 {
    let z = (u64::from(cell) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z ^ (z >> 27)
}

/// The hash of a position, from the hash of its boxes.
pub(super) fn position_hash(boxes: u64, player: Cell) -> u64 {
    boxes ^ zobrist_key(player).rotate_left(29)
}

/// A number that is as good as chance, and the same whenever `hash` and `seed` are.
#[inline]
pub(super) fn noise(hash: u64, seed: u64) -> u8 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    ((hash ^ seed.wrapping_mul(ODD)).wrapping_mul(ODD) >> 56) as u8
}

/// A set of cells of one board.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct CellSet(Box<[u64]>);

impl CellSet {
    /// A set that can hold the cells below `size`.
    pub fn new(size: usize, cells: impl IntoIterator<Item = Cell>) -> Self {
        let mut set = Self(vec![0; size.div_ceil(64)].into());
        for cell in cells {
            set.insert(cell);
        }
        set
    }

    pub fn contains(&self, cell: Cell) -> bool {
        self.0[usize::from(cell / 64)] >> (cell % 64) & 1 != 0
    }

    /// Whether `cell` is floor, and not in this set of obstacles.
    pub fn leaves_free(&self, cell: Cell) -> bool {
        cell != WALL && !self.contains(cell)
    }

    pub fn insert(&mut self, cell: Cell) {
        self.0[usize::from(cell / 64)] |= 1 << (cell % 64);
    }

    pub fn remove(&mut self, cell: Cell) {
        self.0[usize::from(cell / 64)] &= !(1 << (cell % 64));
    }

    /// Takes `from` out and puts `to` in.
    pub fn move_cell(&mut self, from: Cell, to: Cell) {
        self.remove(from);
        self.insert(to);
    }

    pub fn clear(&mut self) {
        self.0.fill(0);
    }

    pub fn iter(&self) -> impl Iterator<Item = Cell> {
        cells_of(self.0.iter().copied())
    }

    /// The cells that are not in `other`.
    pub fn without(&self, other: &Self) -> impl Iterator<Item = Cell> {
        cells_of(self.0.iter().zip(&other.0).map(|(own, other)| own & !other))
    }

    pub fn is_subset(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(own, other)| own & !other == 0)
    }

    pub fn count_common(&self, other: &Self) -> u32 {
        self.0
            .iter()
            .zip(&other.0)
            .map(|(own, other)| (own & other).count_ones())
            .sum()
    }

    pub fn zobrist(&self) -> u64 {
        self.iter().fold(0, |hash, cell| hash ^ zobrist_key(cell))
    }

    pub fn words(&self) -> &[u64] {
        &self.0
    }

    pub fn load(&mut self, words: &[u64]) {
        self.0.copy_from_slice(words);
    }
}

fn cells_of(mut words: impl Iterator<Item = u64>) -> impl Iterator<Item = Cell> {
    let mut word = 0;
    let mut end = 0;
    std::iter::from_fn(move || {
        while word == 0 {
            word = words.next()?;
            end += 64;
        }
        let cell = end - 64 + word.trailing_zeros();
        word &= word - 1;
        Some(cell as Cell)
    })
}

/// A value for each cell of a board.
#[derive(Debug, Clone)]
pub(super) struct CellMap<T>(Box<[T]>);

impl<T: Clone> CellMap<T> {
    pub fn new(size: usize, value: T) -> Self {
        Self(vec![value; size].into())
    }

    pub fn values(&self) -> &[T] {
        &self.0
    }

    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.0
    }

    pub fn fill(&mut self, value: T) {
        self.0.fill(value);
    }
}

impl<T> std::ops::Index<Cell> for CellMap<T> {
    type Output = T;

    fn index(&self, cell: Cell) -> &T {
        &self.0[usize::from(cell)]
    }
}

impl<T> std::ops::IndexMut<Cell> for CellMap<T> {
    fn index_mut(&mut self, cell: Cell) -> &mut T {
        &mut self.0[usize::from(cell)]
    }
}
