//! Splitting PGN into the tags and moves of its games, a line at a time.

/// What a book needs of PGN. Comments, variations, glyphs and numbers other than the first are passed over.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Tag {
        name: &'a str,
        value: &'a str,
    },
    /// The number `1.`, which starts a game even if the one before has no result.
    FirstNumber,
    Move(&'a str),
    Result,
}

/// Remembers what is still open at the end of a line.
#[derive(Debug, Default)]
pub(super) struct Tokenizer {
    /// The line on which a comment began.
    open_comment: Option<u32>,
    /// The line on which each variation began.
    open_variations: Vec<u32>,
}

impl Tokenizer {
    /// Takes the next token off `rest`, which is what is left of the line with this `number`.
    pub fn next<'a>(&mut self, rest: &mut &'a str, number: u32) -> Result<Option<Token<'a>>, String> {
        loop {
            if self.open_comment.is_some() {
                let Some((_, after)) = rest.split_once('}') else {
                    return Ok(None);
                };
                self.open_comment = None;
                *rest = after;
            }
            *rest = rest.trim_start();
            match rest.chars().next() {
                None | Some(';' | '%') => return Ok(None),
                Some('[') if self.open_variations.is_empty() => return read_tag(rest).map(Some),
                Some('{') => self.open_comment = Some(number),
                Some('(') => self.open_variations.push(number),
                Some(')') if self.open_variations.pop().is_some() => {}
                Some(closing @ (')' | '}')) => return Err(format!("`{closing}` closes nothing; remove it")),
                Some(first) => {
                    let is_end = |c: char| c.is_whitespace() || "{}();$".contains(c);
                    let after_first = &rest[first.len_utf8()..];
                    let length = first.len_utf8() + after_first.find(is_end).unwrap_or(after_first.len());
                    match take_word(rest, length) {
                        Some(token) if self.open_variations.is_empty() => return Ok(Some(token)),
                        _ => continue,
                    }
                }
            }
            *rest = &rest[1..];
        }
    }

    /// What was opened and never closed, and on which line.
    pub fn unclosed(&self) -> Option<(u32, &'static str)> {
        let comment = self.open_comment.map(|line| (line, "{"));
        comment.or(self.open_variations.first().map(|&line| (line, "(")))
    }
}

/// Takes the first `length` bytes off `rest`, or only the move's number if they start with one.
fn take_word<'a>(rest: &mut &'a str, length: usize) -> Option<Token<'a>> {
    let word = &rest[..length];
    let after_digits = word.trim_start_matches(|c: char| c.is_ascii_digit());
    if after_digits.is_empty() || after_digits.starts_with(['.', '…']) {
        let number = &word[..length - after_digits.trim_start_matches(['.', '…']).len()];
        *rest = &rest[number.len()..];
        return (number == "1.").then_some(Token::FirstNumber);
    }
    *rest = &rest[length..];
    match word {
        "1-0" | "0-1" | "1/2-1/2" | "½-½" | "*" => Some(Token::Result),
        "e.p." => None,
        _ if word.starts_with(['$', '!', '?']) => None,
        // A judgement such as `+-`, but not the null move `--`.
        _ if word != "--" && word.chars().all(|c| "+-=/~±∓∞⩲⩱".contains(c)) => None,
        _ => Some(Token::Move(word)),
    }
}

/// Takes `[Name "value"]` off `rest`. Many files leave the quotes inside a value bare, so it ends at `"]`.
fn read_tag<'a>(rest: &mut &'a str) -> Result<Token<'a>, String> {
    let malformed = || r#"a tag is not whole; write it as [Name "value"], on one line"#.to_owned();
    let (name, quoted) = rest[1..].split_once('"').ok_or_else(malformed)?;
    let is_last = |&(at, _): &(usize, &str)| {
        let after = quoted[at + 1..].trim_start().strip_prefix(']');
        after.is_some_and(|after| after.trim().is_empty() || !quoted[..at].ends_with('\\'))
    };
    let (end, _) = quoted.match_indices('"').find(is_last).ok_or_else(malformed)?;
    *rest = &quoted[end + 1..].trim_start()[1..];
    Ok(Token::Tag {
        name: name.trim(),
        value: &quoted[..end],
    })
}
