//! Run-length text, as in rows and solutions: a count repeats the next character or `(group)`.

/// Why run-length text cannot be expanded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(super) enum RunLengthError {
    #[error("a count of zero; counts start at 1")]
    ZeroCount,
    #[error("a count with nothing after it")]
    DanglingCount,
    #[error("unbalanced brackets")]
    Unbalanced,
    #[error("counts that expand too far")]
    TooLong,
}

/// Expands `text` into `out`, up to `limit` bytes. Nesting of any depth is safe: nothing recurses.
pub(super) fn expand(
    text: impl IntoIterator<Item = u8>,
    limit: usize,
    out: &mut Vec<u8>,
) -> Result<(), RunLengthError> {
    // For each open bracket, where its group starts in `out` and its count.
    let mut open_groups = Vec::new();
    let mut count: Option<usize> = None;
    for byte in text {
        if byte.is_ascii_digit() {
            let digit = usize::from(byte - b'0');
            count = Some(count.unwrap_or(0).saturating_mul(10).saturating_add(digit));
            continue;
        }
        match (byte, count.take()) {
            (_, Some(0)) => return Err(RunLengthError::ZeroCount),
            (b')', Some(_)) => return Err(RunLengthError::DanglingCount),
            (b')', None) => {
                let (start, times) = open_groups.pop().ok_or(RunLengthError::Unbalanced)?;
                repeat_tail(out, start, times, limit)?;
            }
            (b'(', times) => open_groups.push((out.len(), times.unwrap_or(1))),
            (_, times) => {
                let start = out.len();
                out.push(byte);
                repeat_tail(out, start, times.unwrap_or(1), limit)?;
            }
        }
    }
    if count.is_some() {
        return Err(RunLengthError::DanglingCount);
    }
    if !open_groups.is_empty() {
        return Err(RunLengthError::Unbalanced);
    }
    Ok(())
}

/// Repeats `out[start..]` until it is there `times` times. It doubles at each step, so a large count takes few copies.
fn repeat_tail(out: &mut Vec<u8>, start: usize, times: usize, limit: usize) -> Result<(), RunLengthError> {
    let end = (out.len() - start).saturating_mul(times).saturating_add(start);
    if end > limit {
        return Err(RunLengthError::TooLong);
    }
    while out.len() < end {
        let length = (out.len() - start).min(end - out.len());
        out.extend_from_within(start..start + length);
    }
    Ok(())
}
