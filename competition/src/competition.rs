//! A tournament in progress: it hands out sets and takes in their games.

use std::time::Instant;

use fairply_match::GameType;
use fairply_protocol::Player;

use crate::{
    entrant::{Entrant, Presence},
    format::Format,
    ladder::{FinalSets, Ladder, Refit, Refitted},
    openings::Book,
    pairing::{Pairing, PairingId, PairingStats, Sides},
    rules::Rules,
    schedule::{self, queue::SetQueue},
    set::{GameSet, RecordedGame, SetKey, filled},
    state::{SavedState, TournamentState},
    warnings::{openings_warning, truncation_warning},
};

/// What picks the next set.
enum Scheduler {
    SetQueue(SetQueue),
    Ladder(Box<Ladder>),
}

/// A tournament of any format.
///
/// Its state is a function of what is stored: the rules, the entrants, each [`PairingStats`] as of its last recorded
/// game, and the games of unsettled sets. Wherever a method takes `presence`, it has one item for each entrant.
pub struct Competition {
    pub(crate) state: TournamentState,
    scheduler: Scheduler,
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
    /// Its begun sets are not yet forfeited. Were it to play them, its score in a past round could change.
    #[error("the forfeits of {0} are not stored yet; try again in a moment")]
    StillForfeiting(Player),
}

impl Competition {
    /// Takes a tournament up from what is stored, to hand out its sets.
    pub fn for_play(saved: SavedState, game: &GameType, book: Book) -> Self {
        let mut competition = Self::for_report(saved);
        let Self { state, scheduler, .. } = &mut competition;
        let played = state.all_stats().map(|stats| stats.counts.played_to).max();
        state.openings.supply(game, book, played.unwrap_or(0));
        if let Scheduler::Ladder(ladder) = scheduler {
            ladder.prepare_refit(state);
        }
        competition
    }

    /// A tournament as it is stored. Its standings need neither the rules of its game nor its book.
    pub fn for_report(saved: SavedState) -> Self {
        let state = TournamentState::restore(saved);
        let scheduler = match schedule::of(state.rules.played_as()) {
            Some(schedule) => Scheduler::SetQueue(SetQueue::new(schedule, &state)),
            None => Scheduler::Ladder(Box::new(Ladder::new(&state))),
        };
        let repeats = openings_warning(&state.rules, state.all_stats());
        let warned_of_openings = repeats.is_some();
        let unlogged = state.rules.warnings.iter().cloned().chain(repeats).collect();
        Self {
            state,
            scheduler,
            unlogged,
            warned_of_openings,
            warned_of_truncation: false,
        }
    }

    /// The rules.
    pub fn rules(&self) -> &Rules {
        &self.state.rules
    }

    /// The entrants, by starting rank.
    pub fn entrants(&self) -> &[Entrant] {
        &self.state.entrants
    }

    /// The pairing of a set that was handed out or stored.
    pub fn stats(&self, id: PairingId) -> &PairingStats {
        self.state.stats(id)
    }

    /// The pairings that a game of `set` changes, and which must be stored with it.
    pub fn changed_by(&self, set: SetKey) -> Vec<&PairingStats> {
        if self.rules().is_test_of_one_seat() {
            return self.state.all_stats().collect();
        }
        vec![self.stats(set.pairing)]
    }

    /// The sets that are begun, each with the first leg that it lacks. After a restore, the caller must play these.
    pub fn begun_sets(&mut self) -> Vec<(GameSet, u8)> {
        self.state.begun_sets()
    }

    /// Starts a set between free entrants, if one is due.
    pub fn next_set(&mut self, now: Instant, presence: &[Presence]) -> Option<GameSet> {
        let pairing = match &mut self.scheduler {
            Scheduler::SetQueue(queue) => queue.choose(presence),
            Scheduler::Ladder(ladder) => ladder.choose(&self.state, now, presence),
        }?;
        Some(self.start(now, &pairing))
    }

    /// Starts one of the sets that a ladder owes after its deadline, if its entrants are free.
    pub fn next_final_set(&mut self, now: Instant, presence: &[Presence], finals: &FinalSets) -> Option<GameSet> {
        let Scheduler::Ladder(ladder) = &mut self.scheduler else {
            return self.next_set(now, presence);
        };
        let pairing = ladder.choose_final(&self.state, now, presence, finals)?;
        Some(self.start(now, &pairing))
    }

    /// Whether a ladder that is past its deadline has yet to start a set that those who are there could play.
    pub fn owes_final_sets(&self, presence: &[Presence], finals: &FinalSets) -> bool {
        match &self.scheduler {
            Scheduler::Ladder(ladder) => ladder.owes_final_sets(&self.state, presence, finals),
            Scheduler::SetQueue(_) => finals.finalists.iter().any(|&it| self.owes_connected(it, presence)),
        }
    }

    fn start(&mut self, now: Instant, pairing: &Pairing) -> GameSet {
        let state = &mut self.state;
        let set = state.start(pairing);
        match &mut self.scheduler {
            Scheduler::SetQueue(queue) => queue.update(state, state.stats(set.key.pairing)),
            Scheduler::Ladder(ladder) => ladder.started(state, now, set.key),
        }
        set
    }

    /// Counts a finished game. One that no begun set lacks counts nowhere.
    pub fn record(&mut self, now: Instant, game: &RecordedGame) {
        let Some(complete) = self.state.record(game) else {
            return;
        };
        let state = &self.state;
        let stats = self.state.stats(game.key.pairing);
        match &mut self.scheduler {
            Scheduler::SetQueue(queue) if complete => queue.update(state, stats),
            Scheduler::Ladder(ladder) if complete => ladder.finished(stats, now, game.key),
            _ => {}
        }
        if !self.warned_of_openings
            && let Some(warning) = openings_warning(&state.rules, [stats].into_iter())
        {
            self.warned_of_openings = true;
            self.unlogged.push(warning);
        }
        if !self.warned_of_truncation && game.seats.iter().any(|seat| seat.truncated) {
            self.warned_of_truncation = true;
            self.unlogged.extend(truncation_warning(state));
        }
    }

    /// Gives a ladder's begun set up, because its referee keeps failing. Its games so far count as no evidence.
    pub fn drop_set(&mut self, now: Instant, key: SetKey) {
        self.state.drop_set(key);
        if let Scheduler::Ladder(ladder) = &mut self.scheduler {
            ladder.finished(self.state.stats(key.pairing), now, key);
        }
    }

    /// How many seats `entrant` has in each of its games. The last of too few entrants fills all that are left.
    pub fn seats_of(&self, entrant: usize) -> usize {
        let entrants = self.entrants().len();
        if entrant + 1 == entrants {
            1 + self.rules().seats - self.rules().table_size(entrants)
        } else {
            1
        }
    }

    /// Fixes which version an entrant is.
    pub fn pin(&mut self, entrant: usize, player: Player) {
        let entrant = &mut self.state.entrants[entrant];
        entrant.player = player;
        entrant.pinned = true;
    }

    /// Starts no more sets for `entrants`, from the time `at`. Their begun sets are still to be recorded, as forfeits.
    /// All leave in the same round, so that the next is paired without any of them.
    pub fn withdraw(&mut self, entrants: &[usize], cause: &str, at: Option<&str>) {
        let round = self.queue().map_or(1, |queue| self.round_in_play(queue));
        for &entrant in entrants {
            let unfinished = self
                .queue()
                .is_some_and(|queue| queue.has_unfinished(&self.state, entrant));
            let entrant = &mut self.state.entrants[entrant];
            if entrant.is_active() {
                entrant.withdraw(cause.to_owned(), round, unfinished);
                entrant.withdrawn_at = at.map(str::to_owned);
            }
        }
        match &mut self.scheduler {
            Scheduler::SetQueue(queue) if round > 0 => queue.withdrawn(&self.state, entrants),
            _ => self.entrants_changed(),
        }
    }

    /// Has every version of the name of a withdrawn `entrant` withdrawn too, as it joins.
    pub fn ban(&mut self, entrant: usize) {
        self.state.entrants[entrant].banned = true;
    }

    /// Notes that `entrant` plays as the program with the hash `build` from now on.
    pub fn add_build(&mut self, entrant: usize, build: String) {
        let builds = &mut self.state.entrants[entrant].builds;
        if !builds.contains(&build) {
            builds.push(build);
        }
    }

    /// Whether `entrant` has a set that is begun and not complete.
    pub fn has_begun_set(&self, entrant: usize) -> bool {
        self.state.pairings_in_play(entrant).next().is_some()
    }

    /// Undoes a withdrawal. Rounds that were paired without the entrant stay as they are.
    pub fn reinstate(&mut self, entrant: usize) -> Result<(), ReinstateError> {
        let player = self.state.entrants[entrant].player.clone();
        if self.state.entrants[entrant].is_active() {
            return Err(ReinstateError::NotWithdrawn(player));
        }
        if self.has_begun_set(entrant) {
            return Err(ReinstateError::StillForfeiting(player));
        }
        let round = match &self.scheduler {
            Scheduler::SetQueue(_) if self.is_finished() => {
                return Err(ReinstateError::Finished(player));
            }
            Scheduler::SetQueue(queue) => self.round_in_play(queue),
            Scheduler::Ladder(_) => 1,
        };
        self.state.entrants[entrant].reinstate(round);
        match &mut self.scheduler {
            Scheduler::SetQueue(queue) => queue.reinstated(&self.state, entrant),
            Scheduler::Ladder(ladder) => ladder.outdate(),
        }
        Ok(())
    }

    /// Whether it has rounds, the first of which is paired anew whenever someone leaves, until a set starts. So whoever
    /// leaves by then gives nobody a bye. A knockout keeps its bracket unless it drops absentees.
    pub fn is_before_first_round(&self) -> bool {
        let rules = self.rules();
        let is_paired_anew =
            rules.format == Format::Swiss || rules.format == Format::Knockout && rules.drop_absent_ms.is_some();
        is_paired_anew && self.state.all_stats().next().is_none()
    }

    fn round_in_play(&self, queue: &SetQueue) -> u32 {
        if self.is_before_first_round() { 0 } else { queue.round() }
    }

    fn entrants_changed(&mut self) {
        match &mut self.scheduler {
            Scheduler::SetQueue(queue) => queue.rebuild(&self.state),
            Scheduler::Ladder(ladder) => ladder.outdate(),
        }
    }

    fn queue(&self) -> Option<&SetQueue> {
        match &self.scheduler {
            Scheduler::SetQueue(queue) => Some(queue),
            Scheduler::Ladder(_) => None,
        }
    }

    /// Whether nothing is begun and nothing is left. A ladder never finishes.
    pub fn is_finished(&self) -> bool {
        let has_an_end = self.rules().format != Format::Ladder;
        has_an_end && self.state.owed() == 0 && self.queue().is_some_and(|queue| queue.left() == 0)
    }

    /// The games, or attempts, that there will be in the end, as far as is known now.
    /// A ladder and a running test without a limit have no such number.
    pub fn planned_games(&self) -> Option<u64> {
        let queue = self.queue()?;
        let rules = self.rules();
        let to_start = match rules.pairs {
            _ if rules.is_test_of_one_seat() && queue.left() > 0 => return None,
            Some(pairs) => rules.scoring().games_in_a_set() as u64 * (queue.left() + queue.later_pairings() * pairs),
            None if rules.sprt.is_some() && queue.left() > 0 => return None,
            None => queue.left(),
        };
        Some(self.state.games() + self.state.owed() + to_start)
    }

    /// The games, or attempts, recorded.
    pub fn games_played(&self) -> u64 {
        self.state.games()
    }

    /// The pairings in which `entrant` has a set to start or to finish, and whose other entrants are all `wanted`.
    /// A solver is its own opponent.
    fn owed_to(&self, entrant: usize, wanted: impl Fn(usize) -> bool + Copy) -> impl Iterator<Item = &Sides> {
        let begun = self.state.pairings_in_play(entrant).map(|stats| &stats.sides);
        let to_start = self
            .queue()
            .into_iter()
            .flat_map(move |queue| queue.pairings_of(entrant, wanted));
        begun.chain(to_start).filter(move |sides| {
            let mut opponents = sides.iter().filter(|&&side| side != entrant || sides.len() == 1);
            opponents.all(|&opponent| wanted(opponent))
        })
    }

    /// Whether `entrant` has a set to start or to finish in which no opponent is absent. A solver is its own opponent.
    pub fn owes_connected(&self, entrant: usize, presence: &[Presence]) -> bool {
        let is_connected = |opponent: usize| presence[opponent] != Presence::Absent;
        self.owed_to(entrant, is_connected).next().is_some()
    }

    /// The entrants that owe games and are absent.
    pub fn waiting_for(&self, presence: &[Presence]) -> Vec<usize> {
        let absent = (0..presence.len()).filter(|&entrant| presence[entrant] == Presence::Absent);
        absent
            .filter(|&entrant| self.owed_to(entrant, |_| true).next().is_some())
            .collect()
    }

    /// The next `n` sets that could start if everyone were there, those that need the fewest absent entrants first.
    /// Each has an entrant for every seat.
    pub fn upcoming(&self, n: usize, presence: &[Presence]) -> Vec<Sides> {
        self.queue()
            .into_iter()
            .flat_map(|queue| queue.upcoming(presence))
            .take(n)
            .map(|sides| filled(sides.iter().copied(), self.rules().seats))
            .collect()
    }

    /// The warnings that have come up since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.unlogged)
    }

    /// Adds a player that is new to a ladder, and gives its index. A version of a banned name is withdrawn at once.
    pub fn join(&mut self, player: Player) -> usize {
        let banned = self
            .entrants()
            .iter()
            .find(|entrant| entrant.banned && entrant.player.same_name(&player));
        let ban = banned.and_then(|namesake| namesake.withdrawn.clone());
        let entrant = self.state.add_entrant(Entrant {
            pinned: true,
            ..Entrant::new(player)
        });
        self.entrants_changed();
        if let Some(cause) = ban {
            self.withdraw(&[entrant], &cause, None);
            self.ban(entrant);
        }
        entrant
    }

    /// The work of fitting a ladder's ratings afresh, if that is due. The caller runs it on another thread and hands
    /// the result to [`apply_refit`](Self::apply_refit). A restored ladder starts no set until it has had one.
    pub fn refit_due(&mut self, now: Instant) -> Option<Refit> {
        match &mut self.scheduler {
            Scheduler::Ladder(ladder) => ladder.refit_due(&self.state, now),
            Scheduler::SetQueue(_) => None,
        }
    }

    /// Pairs by these ratings from now on.
    pub fn apply_refit(&mut self, refitted: Refitted) {
        if let Scheduler::Ladder(ladder) = &mut self.scheduler {
            ladder.apply(refitted);
        }
    }

    /// The [`Refit`] that was handed out will give no result. Play goes on, and the next one starts from scratch.
    pub fn refit_failed(&mut self) {
        if let Scheduler::Ladder(ladder) = &mut self.scheduler {
            ladder.refit_failed();
        }
    }
}
