//! Which bots of a run are the challengers of its gauntlet.

use anyhow::Result;
use fairply_competition::{Format, Rules};
use fairply_runner::{BotSource, Roster, RosterEntry};

use crate::{
    bot_args::EngineTime,
    failure::usage,
    notes::warn,
    rules::{Challengers, RuleArgs},
};

/// Carries out `--challengers roster`: the last `listed` entries, which came from the roster, go first and are counted.
/// Their `times` go with them.
pub fn put_roster_first(
    roster: &mut Roster,
    times: &mut [EngineTime],
    listed: usize,
    flags: &RuleArgs,
) -> Result<RuleArgs> {
    let mut flags = flags.clone();
    if flags.schedule.challengers != Some(Challengers::Roster) || listed == 0 {
        return Ok(flags);
    }
    if listed == roster.entries.len() {
        return Err(usage(
            "--challengers roster leaves them nobody to meet; add their opponents with --bot",
        ));
    }
    roster.entries.rotate_right(listed);
    times.rotate_right(listed);
    flags.schedule.challengers = Some(Challengers::First(listed));
    Ok(flags)
}

/// The names of the challengers, and none in any other format. A program that has no name yet goes by its command.
pub fn names(roster: &Roster, rules: &Rules) -> Vec<String> {
    let name = |entry: &RosterEntry| match (&entry.player, &entry.source) {
        (Some(player), _) => player.to_string(),
        (None, BotSource::Program { command, .. }) => command.to_string(),
        (None, BotSource::House { spec }) => spec.clone(),
    };
    roster.entries[..rules.challengers].iter().map(name).collect()
}

/// Warns if the last `listed` entries, which came from the roster, seem to be the ones meant as challengers.
pub fn warn_if_roster_was_meant(roster: &Roster, listed: usize, flags: &RuleArgs, rules: &Rules) {
    let given = roster.entries.len() - listed;
    if rules.format != Format::Gauntlet
        || listed == 0
        || given == 0
        || flags.schedule.challengers == Some(Challengers::Roster)
    {
        return;
    }
    let is_house = |entry: &RosterEntry| matches!(entry.source, BotSource::House { .. });
    if rules.challengers == listed
        || rules.challengers > given
        || roster.entries[..rules.challengers].iter().any(is_house)
    {
        warn(&format!(
            "each --bot comes before the roster, so the challengers are {}; for the roster's bots, use --challengers \
             roster",
            names(roster, rules).join(", ")
        ));
    }
}
