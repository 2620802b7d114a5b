//! Nim, in the normal and the misère convention.

use std::fmt;

use crate::{
    game::Game,
    notation::{MoveText, Notation, display_as_text, parse_number},
    options::{Options, SpecError, whole_number},
    outcome::{GameStatus, Outcome},
    rng::mix,
};

const DEFAULT_HEAPS: [u16; 3] = [3, 4, 5];
const MAX_HEAPS: usize = 256;
const MAX_OBJECTS: u32 = 10_000;

/// A move of [`Nim`], written `heap:count`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Take {
    heap: u16,
    count: u16,
}

impl Take {
    /// The heap to take from, counted from 0.
    #[inline]
    pub const fn heap(self) -> usize {
        self.heap as usize
    }

    /// How many objects to take.
    #[inline]
    pub const fn count(self) -> u16 {
        self.count
    }
}

impl Notation for Take {
    const FORMAT_HINT: &'static str = "a move is a heap (from 0) and how many to take, such as 0:2";

    fn parse(text: &str) -> Option<Self> {
        let (heap, count) = text.split_once(':')?;
        Some(Self {
            heap: parse_number(heap)?,
            count: parse_number(count)?,
        })
    }

    #[inline]
    fn text(self) -> MoveText {
        MoveText::default()
            .number(self.heap())
            .byte(b':')
            .number(self.count.into())
    }

    #[inline]
    fn code(self) -> u16 {
        self.heap << 8 ^ self.count
    }
}

display_as_text!(Take);

/// A position of `nim`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Nim {
    heaps: [u16; MAX_HEAPS],
    heap_count: u16,
    objects: u16,
    misere: bool,
    status: GameStatus,
}

impl Nim {
    /// The size of each heap. An emptied heap keeps its place.
    #[inline]
    pub fn heaps(&self) -> &[u16] {
        &self.heaps[..self.heap_count.into()]
    }

    /// Whether taking the last object loses.
    #[inline]
    pub fn is_misere(&self) -> bool {
        self.misere
    }
}

/// Reads `3-4-5` or `[3,4,5]`.
fn parse_heaps(text: &str) -> Option<Vec<u16>> {
    let sizes = match text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(list) => list.split(','),
        None => text.split('-'),
    };
    let heaps: Vec<u16> = sizes.map(|size| whole_number(size.trim())).collect::<Option<_>>()?;
    if heaps.len() > MAX_HEAPS || heaps.contains(&0) {
        return None;
    }
    let objects: u32 = heaps.iter().copied().map(u32::from).sum();
    (objects <= MAX_OBJECTS).then_some(heaps)
}

impl Game for Nim {
    const NAME: &'static str = "nim";
    const OPENING_PLIES: u32 = 2;
    type Move = Take;

    fn set_up(options: &mut Options, status: GameStatus) -> Result<Self, SpecError> {
        let allowed = format_args!(
            "1 to {MAX_HEAPS} heaps of at least 1 object and at most {MAX_OBJECTS} in all, written 3-4-5 or [3,4,5]"
        );
        let sizes = options
            .get("heaps", allowed, parse_heaps)?
            .unwrap_or(DEFAULT_HEAPS.to_vec());
        if sizes != DEFAULT_HEAPS {
            options.set_canonical("heaps", sizes.iter().map(u16::to_string).collect::<Vec<_>>().join("-"));
        }
        let mut heaps = [0; MAX_HEAPS];
        heaps[..sizes.len()].copy_from_slice(&sizes);
        let misere = options.flag("misere", false)?;
        Ok(Self {
            heaps,
            heap_count: sizes.len() as u16,
            objects: sizes.iter().sum(),
            misere,
            status,
        })
    }

    #[inline]
    fn status(&self) -> &GameStatus {
        &self.status
    }

    #[inline]
    fn for_each_move(&self, mut visit: impl FnMut(Take)) {
        for (heap, &size) in (0..).zip(self.heaps()) {
            for count in 1..size + 1 {
                visit(Take { heap, count });
            }
        }
    }

    fn why_illegal(&self, take: Take) -> Option<&'static str> {
        match self.heaps().get(take.heap()) {
            None => Some("there is no such heap (heaps count from 0)"),
            Some(_) if take.count == 0 => Some("a move takes at least one object"),
            Some(&size) if take.count > size => Some("that heap does not hold so many objects"),
            Some(_) => None,
        }
    }

    #[inline]
    fn play_unchecked(&mut self, take: Take) {
        self.heaps[take.heap()] -= take.count;
        self.objects -= take.count;
        let mover = self.to_move();
        let winner = if self.misere { mover.other() } else { mover };
        self.status.advance((self.objects == 0).then_some(Outcome::Win(winner)));
    }

    #[inline]
    fn key(&self) -> u64 {
        let mut hash = mix(0, self.to_move().index() as u64);
        for four_heaps in self.heaps().chunks(4) {
            let word = four_heaps.iter().fold(0, |word, &size| word << 16 | u64::from(size));
            hash = mix(hash, word);
        }
        hash
    }

    #[inline]
    fn plies_left_by_rules(&self) -> u32 {
        self.objects.into()
    }

    fn write_state(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(br#"{"heaps":["#);
        for &size in self.heaps() {
            out.extend_from_slice(MoveText::default().number(size.into()).byte(b',').as_bytes());
        }
        // Drops the last comma.
        out.pop();
        out.extend_from_slice(b"]}");
    }

    fn describe_outcome(&self, _: Outcome) -> String {
        let consequence = if self.misere { ", which loses" } else { "" };
        format!("Seat {} took the last object{consequence}.", self.to_move().other())
    }
}

impl fmt::Display for Nim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_DRAWN: u16 = 30;
        let digits = |number: usize| number.to_string().len();
        let heap_width = digits(self.heaps().len() - 1);
        let size_width = digits(self.heaps().iter().copied().max().unwrap_or(0).into());
        for (heap, &size) in self.heaps().iter().enumerate() {
            let objects = " |".repeat(size.min(MAX_DRAWN).into());
            let line_end = if heap > 0 { "\n" } else { "" };
            let more = if size > MAX_DRAWN { " …" } else { "" };
            write!(
                f,
                "{line_end}heap {heap:heap_width$}: {size:size_width$}{objects}{more}"
            )?;
        }
        Ok(())
    }
}

impl fmt::Debug for Nim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Nim")
            .field("heaps", &self.heaps())
            .field("misere", &self.misere)
            .field("status", &self.status)
            .finish()
    }
}
