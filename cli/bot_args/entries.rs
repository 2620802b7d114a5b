//! Turning typed bots into the entries of a roster.

use std::path::Path;

use anyhow::Result;
use fairply_bots::HouseBot;
use fairply_match::GameType;
use fairply_protocol::excerpt;
use fairply_runner::{BotSource, Roster, RosterEntry};

use super::{
    bot_arg::{BotArg, BotKind},
    engine::EngineTime,
    engine_args::EngineArgs,
};
use crate::failure::usage;

/// Adds a BOT, or a set of them such as `@classic`, to play `game`.
pub fn add_bot(roster: &mut Roster, text: &str, game: &GameType) -> Result<()> {
    if text.trim().starts_with('@')
        && let Some(members) = fairply_bots::set(text)
    {
        return members
            .iter()
            .try_for_each(|(name, spec)| add_bot(roster, &format!("{name}={spec}"), game));
    }
    let bot: BotArg = text.parse().map_err(usage)?;
    bot.warn_of_unquoted_path();
    roster.entries.push(entry(bot, Path::new("."), game)?);
    Ok(())
}

/// Adds `bots` and `engines` in the order in which they were typed, and gives the time of each entry.
pub fn add_bots_and_engines(
    roster: &mut Roster,
    bots: &[String],
    engines: &EngineArgs,
    game: &GameType,
) -> Result<Vec<EngineTime>> {
    let mut times = Vec::new();
    let mut engines = engines.engines.iter().zip(engines.read(game.key())?).peekable();
    for place in 0..=bots.len() {
        while let Some((_, engine)) = engines.next_if(|(typed, _)| typed.after <= place) {
            roster.entries.push(entry(engine.bot, Path::new("."), game)?);
            times.push(engine.time);
        }
        if let Some(bot) = bots.get(place) {
            add_bot(roster, bot, game)?;
            times.resize(roster.entries.len(), EngineTime::default());
        }
    }
    Ok(times)
}

/// The entry for `bot`, which runs in `folder` if it is a program.
pub fn entry(bot: BotArg, folder: &Path, game: &GameType) -> Result<RosterEntry> {
    let player = bot.known_name();
    let source = match bot.kind {
        BotKind::House(house) => {
            house.check_game(game).map_err(usage)?;
            BotSource::House {
                spec: house.to_string(),
            }
        }
        BotKind::Program(program) => BotSource::Program {
            command: program.command,
            folder: std::path::absolute(folder.join(program.folder))?.components().collect(),
            engine: program.settings,
        },
    };
    Ok(RosterEntry { player, source })
}

/// Whether any bot may need a core to itself while it moves.
pub fn needs_cores(roster: &Roster) -> bool {
    roster.entries.iter().any(|entry| match &entry.source {
        BotSource::House { spec } => !spec.eq_ignore_ascii_case("random"),
        BotSource::Program { .. } | BotSource::Submission { .. } => true,
    })
}

/// Refuses a stored spec that is no house bot's, as `fairply bot` would run it as a command without asking.
pub fn check_stored(roster: &Roster) -> Result<()> {
    for entry in &roster.entries {
        if let BotSource::House { spec } = &entry.source
            && !HouseBot::is_house_bot(spec)
        {
            return Err(usage(format!(
                "`{}` is not a house bot of this release; start a new run",
                excerpt(spec)
            )));
        }
    }
    Ok(())
}
