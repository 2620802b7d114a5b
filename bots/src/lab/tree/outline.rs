//! A [`Tree`] as text.

use std::fmt;

use super::{Tree, node::Node};

type Row = [String; 5];

impl Tree {
    /// `lead` goes before this node, and `indent` before the branches to its children.
    fn add_rows(&self, node: &Node, lead: &str, indent: &str, rows: &mut Vec<Row>) {
        let name = format!("{lead}{}", node.mv.as_deref().unwrap_or("root"));
        let player = if node.children.is_empty() {
            ""
        } else if node.maximising {
            "max"
        } else {
            "min"
        };
        let [window, bounds] = match node.visit {
            None => [String::new(), "pruned".to_owned()],
            Some(visit) => [self.format_window(visit), self.format_bounds(visit)],
        };
        rows.push([name, player.to_owned(), self.format_value(node.value), window, bounds]);
        for (index, child) in node.children.iter().enumerate() {
            let (branch, below) = if index + 1 < node.children.len() {
                ("├─ ", "│  ")
            } else {
                ("└─ ", "   ")
            };
            self.add_rows(child, &format!("{indent}{branch}"), &format!("{indent}{below}"), rows);
        }
    }
}

/// One line for each node, and then the best move.
impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = vec![["move", "turn", "minimax", "on arrival", "alpha-beta"].map(str::to_owned)];
        self.add_rows(&self.root, "", "", &mut rows);
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let [name_width, player_width, value_width, window_width] = [0, 1, 2, 3].map(width);
        for [name, player, value, window, bounds] in &rows {
            writeln!(
                f,
                "{name:name_width$}  {player:player_width$}  {value:>value_width$}  {window:window_width$}  {bounds}"
            )?;
        }
        write!(f, "\n{}", self.summary())
    }
}
