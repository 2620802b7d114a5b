//! The options and the start position.

use super::{Gait, Piece, SithVsRebels};
use crate::{
    SpecError, Square,
    bits::{Bits, Shape, Stored},
    by_size,
    options::{Options, whole_number},
    outcome::Progress,
    square::LONGEST_SIDE,
};

const SMALLEST: usize = 5;
const GAITS: [(&str, Gait); 5] = [
    ("queen", Gait::Queen),
    ("rook", Gait::Rook),
    ("bishop", Gait::Bishop),
    ("king", Gait::King),
    ("knight", Gait::Knight),
];

pub(super) fn start(options: &mut Options, progress: Progress) -> Result<SithVsRebels, SpecError> {
    let ranks = ranks(options)?;
    let shape = Shape { width: ranks.len() as u8, height: ranks.len() as u8 };
    let mut pieces = [Stored::default(); 3];
    for (rank, symbols) in (0..).zip(ranks.iter().rev()) {
        for (file, symbol) in (0..).zip(symbols.bytes()) {
            if let Some(piece) = Piece::ALL.into_iter().find(|&piece| Piece::symbol(Some(piece)) == symbol) {
                let set = &mut pieces[piece as usize];
                by_size!(shape, N => set.set(set.get::<N>() | Bits::of(Square::at(file, rank))));
            }
        }
    }
    let start = SithVsRebels {
        pieces,
        progress,
        shape,
        gait: options.choice("jedi", &GAITS)?,
        double_step: options.flag("double_step", false)?,
        convert: options.flag("convert", true)?,
        stalemate_loses: options.choice("stalemate", &[("draw", false), ("loss", true)])?,
    };
    if !by_size!(shape, N => start.can_move::<N>()) {
        return Err(options.refuse("layout", "a start in which a Rebel or a Jedi can move"));
    }
    Ok(start)
}

/// The start as rows of symbols, top rank first.
fn ranks(options: &mut Options) -> Result<Vec<String>, SpecError> {
    let size = odd_number(options, "size", SMALLEST, LONGEST_SIDE.into())?;
    let sith = odd_number(options, "sith", 1, size.unwrap_or(SMALLEST))?;
    let rebel_rows = options.number("rebel_rows", 1, 1..=2)?;
    let form = format_args!(
        "a square of odd size from {SMALLEST} to {LONGEST_SIDE}, made of R, J, S and `.`, its ranks joined by `-` \
         from the top, as in .S.S.-.....-.....-.....-RRJRR"
    );
    if let Some(layout) = options.get("layout", form, parse_layout)? {
        check_layout(options, &layout, size)?;
        options.note("layout", layout.join("-"));
        return Ok(layout);
    }
    let (size, sith) = (size.unwrap_or(SMALLEST), sith.unwrap_or(1));
    for (key, value, default) in [("size", size, SMALLEST), ("sith", sith, 1)] {
        if value != default {
            options.note(key, value);
        }
    }
    let mut ranks = vec![".".repeat(size); size];
    ranks[0] = format!("{:.^size$}", "S".repeat(sith));
    ranks[size - rebel_rows..].fill("R".repeat(size));
    Ok(ranks)
}

fn odd_number(options: &mut Options, key: &'static str, low: usize, high: usize) -> Result<Option<usize>, SpecError> {
    let parse = |text: &str| whole_number(text).filter(|number| (low..=high).contains(number) && number % 2 == 1);
    options.get(key, format_args!("an odd number from {low} to {high}"), parse)
}

fn parse_layout(text: &str) -> Option<Vec<String>> {
    let ranks: Vec<_> = text.split('-').map(|rank| rank.trim().to_ascii_uppercase()).collect();
    let size = ranks.len();
    let fits = |rank: &String| rank.len() == size && rank.chars().all(|symbol| "RJS.".contains(symbol));
    (size % 2 == 1 && (SMALLEST..=LONGEST_SIDE.into()).contains(&size) && ranks.iter().all(fits)).then_some(ranks)
}

fn check_layout(options: &Options, layout: &[String], size: Option<usize>) -> Result<(), SpecError> {
    if let Some(key) = ["sith", "rebel_rows"].into_iter().find(|key| options.has(key)) {
        return Err(options.refuse(key, format_args!("either `{key}` or `layout`, which places every piece itself")));
    }
    if size.is_some_and(|size| size != layout.len()) {
        return Err(options.refuse("size", format_args!("the size of `layout`, {}, or leave it out", layout.len())));
    }
    let holds = |symbols: &[char]| layout.iter().any(|rank| rank.contains(symbols));
    if !holds(&['S']) || !holds(&['R', 'J']) {
        return Err(options.refuse("layout", "a start with at least one Sith, and one Rebel or Jedi"));
    }
    if layout[0].contains('R') {
        return Err(options.refuse("layout", "J on the top rank, where a Rebel would have become a Jedi"));
    }
    Ok(())
}
