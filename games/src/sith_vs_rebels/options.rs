//! The options that place the pieces: `layout`, or else `size`, `sith` and `rebel_rows`.

use crate::{
    options::{Options, SpecError, whole_number},
    square::MAX_SIDE,
};

const MIN_SIZE: usize = 5;

/// The start as rows of symbols, top rank first.
pub(super) fn read_layout(options: &mut Options) -> Result<Vec<String>, SpecError> {
    let size = odd_number(options, "size", MIN_SIZE, MAX_SIDE.into())?;
    let sith = odd_number(options, "sith", 1, size.unwrap_or(MIN_SIZE))?;
    let rebel_rows = options.number("rebel_rows", 1, 1..=2)?;
    let allowed = format_args!(
        "a square of odd size from {MIN_SIZE} to {MAX_SIDE}, made of R, J, S and `.`, its ranks joined by `-` \
         from the top, as in .S.S.-.....-.....-.....-RRJRR"
    );
    if let Some(layout) = options.get("layout", allowed, parse_layout)? {
        check_layout(options, &layout, size)?;
        options.set_canonical("layout", layout.join("-"));
        return Ok(layout);
    }
    let size = size.unwrap_or(MIN_SIZE);
    let sith = sith.unwrap_or(1);
    if size != MIN_SIZE {
        options.set_canonical("size", size);
    }
    if sith != 1 {
        options.set_canonical("sith", sith);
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
    let is_valid_size = size % 2 == 1 && (MIN_SIZE..=MAX_SIDE.into()).contains(&size);
    let is_valid_rank = |rank: &String| rank.len() == size && rank.chars().all(|symbol| "RJS.".contains(symbol));
    (is_valid_size && ranks.iter().all(is_valid_rank)).then_some(ranks)
}

fn check_layout(options: &Options, layout: &[String], size: Option<usize>) -> Result<(), SpecError> {
    if let Some(key) = ["sith", "rebel_rows"].into_iter().find(|key| options.has(key)) {
        return Err(options.invalid_value(
            key,
            format_args!("either `{key}` or `layout`, which places every piece itself"),
        ));
    }
    if size.is_some_and(|size| size != layout.len()) {
        return Err(options.invalid_value(
            "size",
            format_args!("the size of `layout`, {}, or leave it out", layout.len()),
        ));
    }
    let holds = |symbols: &[char]| layout.iter().any(|rank| rank.contains(symbols));
    if !holds(&['S']) || !holds(&['R', 'J']) {
        return Err(options.invalid_value("layout", "a start with at least one Sith, and one Rebel or Jedi"));
    }
    if layout[0].contains('R') {
        return Err(options.invalid_value("layout", "J on the top rank, where a Rebel would have become a Jedi"));
    }
    Ok(())
}
