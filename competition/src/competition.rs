//! A tournament in progress: it hands out pairs and takes in their games.

use std::time::Instant;

use fairply_protocol::{Player, Reason};

use crate::{
    Encounter, Entrant, Format, Pair, PairKey, Played, Presence, Refit, Refitted, Rules, Seats,
    ladder::Ladder,
    ledger::Ledger,
    report::{openings_warning, truncation_warning},
    schedule::{self, Agenda},
};

/// What picks the next pair.
enum Picker {
    Agenda(Agenda),
    Ladder(Box<Ladder>),
}

/// A tournament of any format.
///
/// Its state is a function of what is stored: the rules, the entrants, each [`Encounter`] as of its last recorded
/// game, and the games of unsettled pairs. Wherever a method takes `presence`, it has one item for each entrant.
pub struct Competition {
    pub(crate) ledger: Ledger,
    picker: Picker,
    unlogged: Vec<String>,
    warned_of_openings: bool,
    warned_of_truncation: bool,
}

/// Why an entrant cannot be reinstated.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ReinstateError {
    /// It is active already.
    #[error("{0} is not withdrawn, so there is nothing to undo")]
    NotWithdrawn(Player),
    /// The tournament has ended.
    #[error("the tournament is over; start a new one to let {0} play")]
    Finished(Player),
    /// Its begun pairs are not yet forfeited. Were it to play them, its score in a past round could change.
    #[error("the forfeits of {0} are not stored yet; try again in a moment")]
    StillForfeiting(Player),
}

impl Competition {
    /// Takes a tournament up from what is stored, which for a new one is nothing.
    ///
    /// `recent` holds the stored games whose pair's number is at least its encounter's `settled`.
    pub fn restore(rules: Rules, entrants: Vec<Entrant>, encounters: Vec<Encounter>, recent: Vec<Played>) -> Self {
        let ledger = Ledger::restore(rules, entrants, encounters, recent);
        let picker = match schedule::of(ledger.rules.format) {
            Some(schedule) => Picker::Agenda(Agenda::new(schedule, &ledger)),
            None => Picker::Ladder(Box::new(Ladder::new(&ledger))),
        };
        let repeats = openings_warning(&ledger.rules, ledger.encounters());
        let warned_of_openings = repeats.is_some();
        let unlogged = ledger.rules.warnings.iter().cloned().chain(repeats).collect();
        Self { ledger, picker, unlogged, warned_of_openings, warned_of_truncation: false }
    }

    /// The rules.
    pub fn rules(&self) -> &Rules {
        &self.ledger.rules
    }

    /// The entrants, by starting rank.
    pub fn entrants(&self) -> &[Entrant] {
        &self.ledger.entrants
    }

    /// The encounter of a pair that was handed out or stored.
    pub fn encounter(&self, id: u32) -> &Encounter {
        self.ledger.encounter(id)
    }

    /// The pairs whose second game is owed. After a restore, the caller must play these.
    pub fn half_played(&mut self) -> Vec<Pair> {
        self.ledger.half_played()
    }

    /// Starts a pair between free entrants, if one is due.
    pub fn next_pair(&mut self, now: Instant, presence: &[Presence]) -> Option<Pair> {
        let ledger = &mut self.ledger;
        let fixture = match &mut self.picker {
            Picker::Agenda(agenda) => agenda.choose(presence),
            Picker::Ladder(ladder) => ladder.choose(ledger, now, presence),
        }?;
        let pair = ledger.start(&fixture);
        match &mut self.picker {
            Picker::Agenda(agenda) => agenda.update(ledger, ledger.encounter(pair.key.encounter)),
            Picker::Ladder(ladder) => ladder.started(ledger, now, pair.key),
        }
        Some(pair)
    }

    /// Counts a finished game. One that is void, or that no begun pair lacks, counts nowhere.
    pub fn record(&mut self, now: Instant, played: Played) {
        if played.reason == Reason::Void {
            return;
        }
        let Some(complete) = self.ledger.record(&played) else { return };
        let (ledger, encounter) = (&self.ledger, self.ledger.encounter(played.key.encounter));
        match &mut self.picker {
            Picker::Agenda(agenda) if complete => agenda.update(ledger, encounter),
            Picker::Ladder(ladder) if complete => ladder.finished(encounter, now, played.key),
            _ => {}
        }
        if !self.warned_of_openings
            && let Some(warning) = openings_warning(&ledger.rules, [encounter].into_iter())
        {
            self.warned_of_openings = true;
            self.unlogged.push(warning);
        }
        if !self.warned_of_truncation && played.truncated.contains(&true) {
            self.warned_of_truncation = true;
            self.unlogged.extend(truncation_warning(ledger));
        }
    }

    /// Takes back a started pair that has no recorded game. It is handed out again, with the same opening.
    pub fn abandon(&mut self, key: PairKey) {
        if !self.ledger.abandon(key) {
            return;
        }
        let encounter = self.ledger.encounter(key.encounter);
        match &mut self.picker {
            Picker::Agenda(agenda) => agenda.update(&self.ledger, encounter),
            Picker::Ladder(ladder) => ladder.abandoned(encounter, key),
        }
    }

    /// Fixes which version an entrant is.
    pub fn pin(&mut self, entrant: usize, player: Player) {
        let entrant = &mut self.ledger.entrants[entrant];
        (entrant.player, entrant.pinned) = (player, true);
    }

    /// Starts no more pairs for `entrant`. Its begun pairs are still to be recorded, as forfeits.
    pub fn withdraw(&mut self, entrant: usize, cause: String) {
        if !self.ledger.entrants[entrant].is_active() {
            return;
        }
        let (round, unfinished) = match &self.picker {
            Picker::Agenda(agenda) => (self.round_in_play(agenda), agenda.has_unfinished(&self.ledger, entrant)),
            Picker::Ladder(_) => (1, false),
        };
        self.ledger.entrants[entrant].withdraw(cause, round, unfinished);
        self.field_changed();
    }

    /// Withdraws `entrant` if it is active, and with it every version of its name that joins from now on.
    pub fn ban(&mut self, entrant: usize, cause: String) {
        self.withdraw(entrant, cause);
        self.ledger.entrants[entrant].banned = true;
    }

    /// Notes that `entrant` plays as the program with the hash `build` from now on.
    pub fn add_build(&mut self, entrant: usize, build: String) {
        let builds = &mut self.ledger.entrants[entrant].builds;
        if !builds.contains(&build) {
            builds.push(build);
        }
    }

    /// Whether `entrant` has a pair that is begun and not complete.
    pub fn has_begun_pair(&self, entrant: usize) -> bool {
        self.ledger.engagements(entrant).next().is_some()
    }

    /// Undoes a withdrawal. Rounds that were paired without the entrant stay as they are.
    pub fn reinstate(&mut self, entrant: usize) -> Result<(), ReinstateError> {
        let player = self.ledger.entrants[entrant].player.clone();
        if self.ledger.entrants[entrant].is_active() {
            return Err(ReinstateError::NotWithdrawn(player));
        }
        if self.has_begun_pair(entrant) {
            return Err(ReinstateError::StillForfeiting(player));
        }
        let round = match &self.picker {
            Picker::Agenda(_) if self.is_finished() => {
                return Err(ReinstateError::Finished(player));
            }
            Picker::Agenda(agenda) => self.round_in_play(agenda),
            Picker::Ladder(_) => 1,
        };
        self.ledger.entrants[entrant].reinstate(round);
        self.field_changed();
        Ok(())
    }

    /// A Swiss is in round 0 until a pair starts, so that whoever leaves by then is not paired and gives nobody a bye.
    fn round_in_play(&self, agenda: &Agenda) -> u32 {
        let unbegun = self.rules().format == Format::Swiss && self.ledger.encounters().next().is_none();
        if unbegun { 0 } else { agenda.round() }
    }

    fn field_changed(&mut self) {
        match &mut self.picker {
            Picker::Agenda(agenda) => agenda.rebuild(&self.ledger),
            Picker::Ladder(ladder) => ladder.outdate(),
        }
    }

    fn agenda(&self) -> Option<&Agenda> {
        match &self.picker {
            Picker::Agenda(agenda) => Some(agenda),
            Picker::Ladder(_) => None,
        }
    }

    /// Whether nothing is begun and nothing is left. A ladder never finishes.
    pub fn is_finished(&self) -> bool {
        self.ledger.owed() == 0 && self.agenda().is_some_and(|agenda| agenda.left() == 0)
    }

    /// The games, or attempts, that there will be in the end, as far as is known now.
    /// A ladder and a running test without a limit have no such number.
    pub fn planned_games(&self) -> Option<u64> {
        let (agenda, rules) = (self.agenda()?, self.rules());
        let to_start = match rules.pairs {
            Some(pairs) => 2 * (agenda.left() + agenda.later_encounters() * pairs),
            None if rules.sprt.is_some() && agenda.left() > 0 => return None,
            None => agenda.left(),
        };
        Some(self.ledger.games() + self.ledger.owed() + to_start)
    }

    /// The games, or attempts, recorded.
    pub fn games_played(&self) -> u64 {
        self.ledger.games()
    }

    /// Those against whom `entrant` has a pair to start or to finish. A solver is its own opponent.
    fn owed_to(&self, entrant: usize) -> impl Iterator<Item = usize> {
        let begun = self.ledger.engagements(entrant);
        let begun = begun.map(move |begun| if begun.a == entrant { begun.b.unwrap_or(entrant) } else { begun.a });
        begun.chain(self.agenda().into_iter().flat_map(move |agenda| agenda.opponents(entrant)))
    }

    /// Whether `entrant` has a pair to start or to finish against an opponent who is not absent.
    pub fn owes_connected(&self, entrant: usize, presence: &[Presence]) -> bool {
        self.owed_to(entrant).any(|opponent| presence[opponent] != Presence::Absent)
    }

    /// The entrants that owe games and are absent.
    pub fn waiting_for(&self, presence: &[Presence]) -> Vec<usize> {
        let absent = (0..presence.len()).filter(|&entrant| presence[entrant] == Presence::Absent);
        absent.filter(|&entrant| self.owed_to(entrant).next().is_some()).collect()
    }

    /// The next `n` pairs that could start if everyone were there, those that need the fewest absent entrants first.
    pub fn upcoming(&self, n: usize, presence: &[Presence]) -> Vec<Seats> {
        self.agenda().into_iter().flat_map(|agenda| agenda.upcoming(presence)).take(n).collect()
    }

    /// The warnings that have come up since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.unlogged)
    }

    /// Adds a player that is new to a ladder, and gives its index. A version of a banned name is withdrawn at once.
    pub fn join(&mut self, player: Player) -> usize {
        let banned = self.entrants().iter().find(|entrant| entrant.banned && entrant.player.same_name(&player));
        let ban = banned.and_then(|namesake| namesake.withdrawn.clone());
        let entrant = self.ledger.add_entrant(Entrant { pinned: true, ..Entrant::new(player) });
        if let Some(cause) = ban {
            self.ban(entrant, cause);
        }
        self.field_changed();
        entrant
    }

    /// The work of fitting a ladder's ratings afresh, if that is due. The caller runs it on another thread and hands
    /// the result to [`apply_refit`](Self::apply_refit). A restored ladder starts no pair until it has had one.
    pub fn refit_due(&mut self, now: Instant) -> Option<Refit> {
        match &mut self.picker {
            Picker::Ladder(ladder) => ladder.refit_due(&self.ledger, now),
            Picker::Agenda(_) => None,
        }
    }

    /// Pairs by these ratings from now on.
    pub fn apply_refit(&mut self, refitted: Refitted) {
        if let Picker::Ladder(ladder) = &mut self.picker {
            ladder.apply(refitted);
        }
    }

    /// The [`Refit`] that was handed out will give no result. Play goes on, and the next one starts from scratch.
    pub fn refit_failed(&mut self) {
        if let Picker::Ladder(ladder) = &mut self.picker {
            ladder.refit_failed();
        }
    }
}
