//! Finding where today's JSON breaks what a release printed.

use std::{fmt, mem::discriminant};

use serde_json::{Map, Value};

/// Relative to the size of the number, or to 1 if it is smaller. Rating fits differ in their last digits by processor.
const TOLERANCE: f64 = 1e-8;

/// Where an object may have members that the release did not have.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum NewMembers {
    /// The order of members does not matter either.
    Anywhere,
    /// After the released ones, which keep their order.
    AtTheEnd,
    /// The released ones keep their order, and floats have no tolerance.
    Nowhere,
}

#[derive(Debug, Clone, Copy)]
pub struct Rule<'a> {
    pub new_members: NewMembers,
    /// The members of which only the types count.
    pub varies: &'a [String],
    /// Whether a released element may be anywhere in a longer array.
    pub lists_may_grow: bool,
}

/// A value that has changed. `None` stands for a member or an element that is absent.
#[derive(Debug, Clone, PartialEq)]
pub struct Difference {
    pub pointer: String,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

/// As a line of `corrections.txt`.
impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = |value: &Option<Value>| value.as_ref().map_or("absent".to_owned(), Value::to_string);
        write!(f, "{}: {} -> {}", self.pointer, text(&self.before), text(&self.after))
    }
}

/// Every difference that `rule` forbids, in an order in which they can be applied to `expected`.
pub fn differences(expected: &Value, today: &Value, rule: Rule) -> Vec<Difference> {
    let mut comparison = Comparison {
        rule,
        found: Vec::new(),
    };
    comparison.values("", Some(expected), Some(today), Depth::Values);
    comparison.found
}

#[derive(Clone, Copy, PartialEq)]
enum Depth {
    Values,
    TypesOnly,
}

struct Comparison<'a> {
    rule: Rule<'a>,
    found: Vec<Difference>,
}

impl Comparison<'_> {
    fn values(&mut self, pointer: &str, expected: Option<&Value>, today: Option<&Value>, depth: Depth) {
        match (expected, today) {
            (Some(Value::Object(expected)), Some(Value::Object(today))) if self.is_in_order(expected, today) => {
                self.objects(pointer, expected, today, depth);
            }
            (Some(Value::Array(expected)), Some(Value::Array(today))) => self.arrays(pointer, expected, today, depth),
            (Some(expected), Some(today)) if !expected.is_object() && self.is_same(expected, today, depth) => {}
            _ => {
                let pointer = pointer.to_owned();
                self.found.push(Difference {
                    pointer,
                    before: expected.cloned(),
                    after: today.cloned(),
                });
            }
        }
    }

    fn is_in_order(&self, expected: &Map<String, Value>, today: &Map<String, Value>) -> bool {
        let kept = expected.keys().filter(|name| today.contains_key(*name));
        self.rule.new_members == NewMembers::Anywhere || kept.zip(today.keys()).all(|(kept, found)| kept == found)
    }

    fn objects(&mut self, pointer: &str, expected: &Map<String, Value>, today: &Map<String, Value>, depth: Depth) {
        let mut names: Vec<_> = expected.keys().collect();
        if self.rule.new_members == NewMembers::Nowhere {
            names.extend(today.keys().filter(|name| !expected.contains_key(*name)));
        }
        for name in names {
            let pointer = format!("{pointer}/{}", name.replace('~', "~0").replace('/', "~1"));
            let depth = if self.rule.varies.contains(name) {
                Depth::TypesOnly
            } else {
                depth
            };
            self.values(&pointer, expected.get(name), today.get(name), depth);
        }
    }

    fn arrays(&mut self, pointer: &str, expected: &[Value], today: &[Value], depth: Depth) {
        let shared = expected.len().min(today.len());
        let mut indices: Vec<_> = (0..shared).collect();
        if depth == Depth::Values {
            // Lost elements come last first, so that removing one does not move the next.
            indices.extend((shared..expected.len()).rev());
            if !self.rule.lists_may_grow {
                indices.extend(shared..today.len());
            }
        }
        for index in indices {
            let matches = |element| differences(&expected[index], element, self.rule).is_empty();
            if !(self.rule.lists_may_grow && today.iter().any(matches)) {
                self.values(
                    &format!("{pointer}/{index}"),
                    expected.get(index),
                    today.get(index),
                    depth,
                );
            }
        }
    }

    /// An integer and a float are of different types, as they are to a typed reader.
    fn is_same(&self, expected: &Value, today: &Value, depth: Depth) -> bool {
        if discriminant(expected) != discriminant(today) || expected.is_f64() != today.is_f64() {
            return false;
        }
        if depth == Depth::TypesOnly || expected == today {
            return true;
        }
        match (expected.as_f64(), today.as_f64()) {
            (Some(before), Some(after)) if expected.is_f64() && self.rule.new_members != NewMembers::Nowhere => {
                (before - after).abs() <= TOLERANCE * before.abs().max(1.0)
            }
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const PLAIN: Rule = Rule {
        new_members: NewMembers::Anywhere,
        varies: &[],
        lists_may_grow: false,
    };

    fn lines(expected: Value, today: Value, rule: Rule) -> Vec<String> {
        differences(&expected, &today, rule)
            .iter()
            .map(Difference::to_string)
            .collect()
    }

    #[test]
    fn every_changed_lost_or_retyped_value_is_named() {
        let expected = json!({"kept": 0.5, "elo": 1.5, "games": 2, "lost": null, "list": [1]});
        let today = json!({"new": 1, "elo": 1.501, "kept": 0.5000000000001, "games": 2.0, "list": [1, 2]});
        let wanted = [
            "/elo: 1.5 -> 1.501",
            "/games: 2 -> 2.0",
            "/lost: null -> absent",
            "/list/1: absent -> 2",
        ];
        assert_eq!(lines(expected, today, PLAIN), wanted);
    }

    #[test]
    fn the_stricter_rules_keep_the_order_of_members() {
        let at_the_end = Rule {
            new_members: NewMembers::AtTheEnd,
            ..PLAIN
        };
        let nowhere = Rule {
            new_members: NewMembers::Nowhere,
            ..PLAIN
        };
        assert!(lines(json!({"a": 1}), json!({"a": 1, "b": 2}), at_the_end).is_empty());
        assert_eq!(lines(json!({"a": 1}), json!({"b": 2, "a": 1}), at_the_end).len(), 1);
        assert_eq!(
            lines(json!({"a": 1}), json!({"a": 1, "b": 2}), nowhere),
            ["/b: absent -> 2"]
        );
        assert_eq!(
            lines(json!({"a": 1, "b": 2}), json!({"b": 2, "a": 1}), nowhere).len(),
            1
        );
    }

    #[test]
    fn a_member_that_varies_keeps_its_types() {
        let rule = Rule {
            varies: &["ids".to_owned()],
            ..PLAIN
        };
        assert_eq!(
            lines(json!({"ids": ["a", "b"]}), json!({"ids": ["c", 4, 5]}), rule),
            [r#"/ids/1: "b" -> 4"#]
        );
    }

    #[test]
    fn a_list_that_may_grow_keeps_its_elements() {
        let rule = Rule {
            lists_may_grow: true,
            ..PLAIN
        };
        assert_eq!(lines(json!([1, 2]), json!([0, 3, 1]), rule), ["/1: 2 -> 3"]);
    }
}
