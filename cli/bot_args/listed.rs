//! The bots of a run that came from a roster or a folder of hand-ins, and the people behind them.

use fairply_runner::RosterEntry;
use fairply_store::Person;

/// What a roster or a folder has added to a run.
#[derive(Debug, Default)]
pub struct Listed {
    /// How many entries that was.
    pub entries: usize,
    /// Each person, with the place of their bot among those entries, unless they handed nothing in.
    pub people: Vec<(Person, Option<usize>)>,
}

impl Listed {
    /// Those who are to be graded, under the names that the `listed` entries have in the end. If nobody is listed,
    /// each program among `all` stands for a person.
    pub fn into_people(self, listed: &[RosterEntry], all: &[RosterEntry]) -> Vec<Person> {
        if self.people.is_empty() {
            let programs = all.iter().filter(|entry| entry.is_program());
            let person = |bot| Person {
                bot,
                columns: Vec::new(),
            };
            return programs.filter_map(|entry| entry.player.clone()).map(person).collect();
        }
        let named = |(person, place): (Person, Option<usize>)| Person {
            bot: place
                .and_then(|place| listed[place].player.clone())
                .unwrap_or(person.bot),
            ..person
        };
        self.people.into_iter().map(named).collect()
    }
}
