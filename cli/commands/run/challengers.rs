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

/// `flags`, in which hand-ins are the challengers of a gauntlet unless others are named.
pub fn with_hand_ins_challenging(mut flags: RuleArgs) -> RuleArgs {
    let format = flags.schedule.format.as_deref().and_then(|format| format.parse().ok());
    if format == Some(Format::Gauntlet) {
        flags.schedule.challengers.get_or_insert(Challengers::Roster);
    }
    flags
}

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
            "all the bots are challengers, which leaves them nobody to meet; add their opponents with --bot",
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
        (None, BotSource::Submission { path }) => path.display().to_string(),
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
