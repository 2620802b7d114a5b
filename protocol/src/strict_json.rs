//! Turning what common libraries write as JSON into JSON that every reader accepts.

use std::{borrow::Cow, ops::Range};

/// Some readers give up at 128 levels, and a stored value is sent inside several more.
const MAX_DEPTH: usize = 32;

/// `text` with the values that strict readers refuse replaced:
///
/// - `NaN`, `Infinity`, `inf` and a number too large for a float become strings,
/// - half of a surrogate pair becomes U+FFFD,
/// - a list or an object that is nested too deeply becomes a string that says so.
///
/// Anything else that is wrong with it stays wrong.
pub fn strict_json(text: &str) -> Cow<'_, str> {
    let mut scanner = Scanner {
        text,
        at: 0,
        replacements: Vec::new(),
    };
    scanner.scan();
    if scanner.replacements.is_empty() {
        return Cow::Borrowed(text);
    }
    let mut strict = String::with_capacity(text.len());
    let mut copied = 0;
    for (range, replacement) in scanner.replacements {
        strict.push_str(&text[copied..range.start]);
        strict.push_str(&replacement);
        copied = range.end;
    }
    Cow::Owned(strict + &text[copied..])
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    /// In order, and without overlaps.
    replacements: Vec<(Range<usize>, Cow<'static, str>)>,
}

impl Scanner<'_> {
    fn next(&mut self) -> Option<u8> {
        let byte = *self.text.as_bytes().get(self.at)?;
        self.at += 1;
        Some(byte)
    }

    fn scan(&mut self) {
        let mut depth = 0_usize;
        let mut too_deep_from = 0;
        while let Some(byte) = self.next() {
            match byte {
                b'"' => self.scan_string(),
                b'[' | b'{' => {
                    depth += 1;
                    if depth == MAX_DEPTH + 1 {
                        too_deep_from = self.at - 1;
                    }
                }
                b']' | b'}' => {
                    if depth == MAX_DEPTH + 1 {
                        // The whole value is replaced, and with it whatever was to be replaced inside it.
                        let outside = self
                            .replacements
                            .partition_point(|(range, _)| range.start <= too_deep_from);
                        self.replacements.truncate(outside);
                        self.replacements
                            .push((too_deep_from..self.at, r#""(nested too deeply)""#.into()));
                    }
                    depth = depth.saturating_sub(1);
                }
                _ if is_word_byte(byte) => self.scan_word(),
                _ => {}
            }
        }
    }

    /// Reads on from just after an opening quote.
    fn scan_string(&mut self) {
        while let Some(byte) = self.next().filter(|&byte| byte != b'"') {
            if byte != b'\\' {
                continue;
            }
            let start = self.at - 1;
            match (self.code_unit(start), self.code_unit(start + 6)) {
                (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => self.at = start + 12,
                (Some(0xd800..=0xdfff), _) => {
                    self.at = start + 6;
                    self.replacements.push((start..self.at, r"\ufffd".into()));
                }
                _ => self.at += 1,
            }
        }
    }

    /// The value of the `\uXXXX` escape at `start`, if there is one.
    fn code_unit(&self, start: usize) -> Option<u16> {
        u16::from_str_radix(self.text.get(start..start + 6)?.strip_prefix(r"\u")?, 16).ok()
    }

    /// Reads on from just after the first byte of a number or a bare word.
    fn scan_word(&mut self) {
        let start = self.at - 1;
        self.at += self.text.as_bytes()[self.at..]
            .iter()
            .take_while(|&&byte| is_word_byte(byte))
            .count();
        let word = &self.text[start..self.at];
        if word.parse::<f64>().is_ok_and(|number| !number.is_finite()) {
            self.replacements.push((start..self.at, format!("\"{word}\"").into()));
        }
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_strict_readers_refuse_is_replaced() {
        for (loose, strict) in [
            (
                r#"{"a":Infinity,"b":-Infinity,"c":[NaN]}"#,
                r#"{"a":"Infinity","b":"-Infinity","c":["NaN"]}"#,
            ),
            (
                r#"{"a":inf,"b":-nan,"c":1e999}"#,
                r#"{"a":"inf","b":"-nan","c":"1e999"}"#,
            ),
            (
                r#"{"\udc00":"\ud83d é \ud83d\ud83d\ude00"}"#,
                r#"{"\ufffd":"\ufffd é \ufffd\ud83d\ude00"}"#,
            ),
        ] {
            assert_eq!(strict_json(loose), strict);
        }
    }

    #[test]
    fn deep_nesting_is_cut_where_it_passes_the_limit() {
        let nested = |depth: usize, core: &str| format!("{}{core}{}", "[".repeat(depth), "]".repeat(depth));
        assert_eq!(
            strict_json(&nested(500, "NaN")),
            nested(MAX_DEPTH, r#""(nested too deeply)""#)
        );
    }

    #[test]
    fn all_other_text_stays_as_it_is() {
        for text in [
            r#"{"NaN":"Infinity \\ud800 \" NaN","n":[-1.5e3,true,null]}"#,
            r#"]]"\"#,
            r#""\é\u12"#,
            "é\\",
        ] {
            assert!(matches!(strict_json(text), Cow::Borrowed(_)), "{text}");
        }
    }
}
