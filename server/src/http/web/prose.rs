//! Sentences that were written for a terminal, as markup.

use std::fmt::{self, Display, Formatter};

use askama::filters::{Html, HtmlSafe, escape};

/// A text in which backticks mark code, and a name may run from right to left. Such a name is isolated, or the figures
/// beside it would change places.
pub(super) struct Prose(String);

pub(super) fn prose(text: impl Display) -> Prose {
    Prose(text.to_string())
}

impl HtmlSafe for Prose {}

impl Display for Prose {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut rest = self.0.as_str();
        while let Some((before, after)) = rest.split_once('`')
            && let Some((code, after)) = after.split_once('`')
        {
            write_words(f, before)?;
            write!(f, "<code>{}</code>", escaped(code))?;
            rest = after;
        }
        write_words(f, rest)
    }
}

fn escaped(text: &str) -> impl Display {
    let Ok(escaped) = escape(text, Html);
    escaped
}

fn runs_right_to_left(word: &str) -> bool {
    word.contains(|c| {
        matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
            || matches!(c, '\u{10800}'..='\u{10fff}' | '\u{1e800}'..='\u{1efff}')
    })
}

/// Words that run from right to left are one name until a space follows another word, or a mark that ends a phrase.
fn write_words(f: &mut Formatter<'_>, text: &str) -> fmt::Result {
    let mut words = text.split_inclusive(' ').peekable();
    while let Some(word) = words.next() {
        if !runs_right_to_left(word) {
            write!(f, "{}", escaped(word))?;
            continue;
        }
        let mut phrase = word.to_owned();
        let ends_phrase = |phrase: &str| phrase.trim_end().ends_with([',', '.', ':', ';']);
        while let Some(word) = words.next_if(|word| runs_right_to_left(word) && !ends_phrase(&phrase)) {
            phrase += word;
        }
        let (name, after) = phrase.split_at(phrase.trim_end_matches([' ', ',', '.', ':', ';']).len());
        write!(f, "<bdi>{}</bdi>{after}", escaped(name))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_and_names_are_marked_and_all_else_stays_text() {
        for (text, markup) in [
            (
                "run `a <b>` or ` <i>",
                "run <code>a &#60;b&#62;</code> or ` &#60;i&#62;",
            ),
            (
                "שלום עולם@2 leads by +35, then אב, גד.",
                "<bdi>שלום עולם@2</bdi> leads by +35, then <bdi>אב</bdi>, <bdi>גד</bdi>.",
            ),
        ] {
            assert_eq!(prose(text).to_string(), markup);
        }
    }
}
