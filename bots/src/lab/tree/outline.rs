//! A [`Tree`] as text.

use std::fmt;

use super::{Node, Tree};

type Row = [String; 5];

impl Tree {
    /// `lead` goes before this node, and `indent` before the branches to its children.
    fn add_rows(&self, node: &Node, lead: &str, indent: &str, rows: &mut Vec<Row>) {
        let name = format!("{lead}{}", node.mv.as_deref().unwrap_or("root"));
        let player = match node.maximising {
            _ if node.children.is_empty() => "",
            true => "max",
            false => "min",
        };
        let [window, found] = match node.visit {
            None => [String::new(), "pruned".to_owned()],
            Some(visit) => [self.window(visit), self.bounds(visit)],
        };
        rows.push([name, player.to_owned(), self.number(node.value), window, found]);
        for (index, child) in node.children.iter().enumerate() {
            let (branch, below) =
                if index + 1 < node.children.len() { ("├─ ", "│  ") } else { ("└─ ", "   ") };
            self.add_rows(child, &format!("{indent}{branch}"), &format!("{indent}{below}"), rows);
        }
    }
}

/// One line for each node, and then the best move.
impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = vec![["move", "turn", "minimax", "on arrival", "alpha-beta"].map(str::to_owned)];
        self.add_rows(&self.root, "", "", &mut rows);
        let [a, b, c, d] = [0, 1, 2, 3].map(|i| rows.iter().map(|row| row[i].chars().count()).max().unwrap_or(0));
        for [name, player, value, window, found] in &rows {
            writeln!(f, "{name:a$}  {player:b$}  {value:>c$}  {window:d$}  {found}")?;
        }
        write!(f, "\n{}", self.summary())
    }
}
