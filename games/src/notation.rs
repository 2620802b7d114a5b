//! Moves as text.

/// A move's text, held without allocating.
#[derive(Debug, Clone, Copy, Default)]
pub struct MoveText {
    bytes: [u8; 15],
    len: u8,
}

impl MoveText {
    #[inline]
    pub(crate) fn byte(mut self, ascii: u8) -> Self {
        self.bytes[usize::from(self.len)] = ascii;
        self.len += 1;
        self
    }

    #[inline]
    pub(crate) fn number(self, number: usize) -> Self {
        let start = if number < 10 {
            self
        } else {
            self.leading_digits(number / 10)
        };
        start.byte(b'0' + (number % 10) as u8)
    }

    /// Apart from [`Self::number`], so that the usual one digit can be inlined.
    #[inline(never)]
    fn leading_digits(self, number: usize) -> Self {
        self.number(number)
    }

    /// The text, which is ASCII and needs no escaping in JSON.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.len)]
    }

    #[inline]
    pub(crate) fn append_to(&self, out: &mut Vec<u8>) {
        // A copy of fixed length needs no call.
        let end = out.len() + usize::from(self.len);
        out.extend_from_slice(&self.bytes);
        out.truncate(end);
    }

    /// The text.
    #[inline]
    pub fn as_str(&self) -> &str {
        str::from_utf8(self.as_bytes()).expect("only ASCII is written")
    }
}

/// How the moves of a game are written.
pub trait Notation: Sized {
    /// What a move looks like, for whoever sent something else.
    const FORMAT_HINT: &'static str;

    /// Reads exactly what [`text`](Self::text) writes, in either letter case.
    fn parse(text: &str) -> Option<Self>;

    /// The canonical text.
    fn text(self) -> MoveText;

    /// A number that tells this move from most others, for a search's tables.
    fn code(self) -> u16;
}

/// Implements `Display` by [`Notation::text`].
macro_rules! display_as_text {
    ($move:ty) => {
        impl std::fmt::Display for $move {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad($crate::notation::Notation::text(*self).as_str())
            }
        }
    };
}
pub(crate) use display_as_text;

/// A number as moves write it: digits alone, with no sign and no leading zero.
pub(crate) fn parse_number(text: &str) -> Option<u16> {
    let is_plain = text == "0" || text.starts_with(|first| matches!(first, '1'..='9'));
    if is_plain { text.parse().ok() } else { None }
}
