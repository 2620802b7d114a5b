//! Collecting the differences of a whole test, so that one failure lists them all.

use serde_json::Value;

use super::{
    Case, NewMembers,
    compare::{Difference, Rule, differences},
    corrections::{self, Correction},
};

pub struct Report {
    corrections: Vec<Correction>,
    lines: Vec<String>,
}

impl Report {
    pub fn new() -> Self {
        Self {
            corrections: corrections::recorded(),
            lines: Vec::new(),
        }
    }

    /// Notes a failure that no correction can excuse.
    pub fn fail(&mut self, case: &Case, problem: &str) {
        self.lines
            .push(format!("\nBROKEN [{}] {}: {problem}", case.file, case.name));
    }

    /// Compares the one answer of a case that has no requests.
    pub fn compare(&mut self, case: &Case, released: &Value, today: Value, new_members: NewMembers) {
        self.compare_each(case, released, &[("", today)], new_members);
    }

    /// Compares today's answer to each request. A difference that all of them share is listed once.
    pub fn compare_each(&mut self, case: &Case, released: &Value, answers: &[(&str, Value)], new_members: NewMembers) {
        let rule = Rule {
            new_members,
            varies: &case.varies,
            lists_may_grow: case.lists_may_grow,
        };
        let mut found: Vec<(Difference, Vec<&str>)> = Vec::new();
        for (request, today) in answers {
            for difference in differences(&self.corrected(case, request, released), today, rule) {
                match found.iter_mut().find(|(known, _)| *known == difference) {
                    Some((_, requests)) => requests.push(request),
                    None => found.push((difference, vec![request])),
                }
            }
        }
        for group in found.chunk_by(|(_, these), (_, those)| these == those) {
            let (_, requests) = &group[0];
            self.lines.push(format!("\n[{}] {}", case.file, case.name));
            if requests.len() < answers.len() {
                self.lines.extend(requests.iter().map(|request| format!("> {request}")));
            }
            self.lines
                .extend(group.iter().map(|(difference, _)| difference.to_string()));
        }
    }

    fn corrected(&self, case: &Case, request: &str, released: &Value) -> Value {
        let mut expected = released.clone();
        for correction in self
            .corrections
            .iter()
            .filter(|correction| correction.concerns(case, request))
        {
            correction.apply(&mut expected);
        }
        expected
    }

    #[track_caller]
    pub fn assert_empty(self) {
        assert!(
            self.lines.is_empty(),
            "the output differs from the release's. Copy into tests/released/corrections.txt only what corrects a \
             wrong result.\n{}\n",
            self.lines.join("\n")
        );
    }
}
