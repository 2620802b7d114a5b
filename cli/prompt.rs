//! Asking the user before doing what cannot be taken back.

use std::io::{self, Write};

/// Asks `question` on stderr. Anything but a yes, such as the end of the input, is a no.
pub fn confirmed(question: &str) -> io::Result<bool> {
    write!(io::stderr(), "{question} [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(&*answer.trim().to_ascii_lowercase(), "y" | "yes"))
}
