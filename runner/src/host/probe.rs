//! Starting every program once before a tournament, to learn its name and whether it works.
//!
//! A broken program is then withdrawn before it has met anyone, and those that hang wait out their limits side by side.

use std::collections::HashSet;

use anyhow::Result;
use fairply_match::GameType;
use fairply_protocol::Player;
use futures::{StreamExt, stream};

use super::{
    bot_processes::{BotProcesses, FailedBot, ProbedBot, Readiness},
    roster::{BotSource, Roster},
    sandboxed::Sandboxing,
};
use crate::{
    cores::usable_cores,
    engine::Protocol,
    launch::{Launch, games_within_file_limit},
    observer::Observer,
    process::Process,
    process_error::{Culprit, ProcessError},
};

/// How many programs load at once, however few games are played at once.
const MAX_LOADING: usize = 8;

/// A roster whose programs have been started once, and in which every bot has a name of its own.
pub struct ProbedRoster {
    /// The roster, with every name filled in.
    pub roster: Roster,
    /// How many games its bots can play at once.
    pub concurrency: usize,
    /// The seats of their game.
    pub(super) seats: usize,
    pub(super) bots: Vec<ProbedBot>,
    /// What its sandboxed bots need, if it has any.
    pub(super) sandboxing: Option<Sandboxing>,
}

/// What starting one entry showed.
struct Probe {
    index: usize,
    /// The name in its `hello`.
    own_name: Option<Player>,
    readiness: Readiness,
}

impl ProbedRoster {
    /// Starts the programs of `roster`, to hear what they are called and whether they play `game`. Hand-ins are built
    /// first, and given a trial game. The `observer` is told how many have started.
    pub async fn probe(
        mut roster: Roster,
        game: &GameType,
        mut concurrency: usize,
        sandboxing: Option<Sandboxing>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let programs = roster.entries.iter().filter(|entry| entry.is_program()).count() as u64;
        if programs > 0 {
            concurrency = games_within_file_limit(
                concurrency,
                BotProcesses::PROCESSES_PER_SEAT * game.seats().max(2),
                observer,
            );
            observer.progress(0, Some(programs));
        }
        let max_kept = BotProcesses::max_spare(concurrency);
        let mut started = 0;
        // A compiler needs a core, and a trial game a fair share of one.
        let at_once = sandboxing
            .as_ref()
            .map_or(MAX_LOADING, |it| it.cores.min(usable_cores().len()).max(1));
        let probes = stream::iter(0..roster.entries.len())
            .map(|index| probe_entry(&roster, index, game, sandboxing.as_ref(), index < max_kept))
            .buffer_unordered(at_once)
            .inspect(|probe| {
                if roster.entries[probe.index].is_program() {
                    started += 1;
                    observer.progress(started, Some(programs));
                }
            })
            .collect()
            .await;
        let bots = name_bots(&mut roster, probes);
        let probed = Self {
            roster,
            concurrency,
            seats: game.seats(),
            bots,
            sandboxing,
        };
        for failed in probed.failed_bots() {
            failed.check_machine()?;
        }
        Ok(probed)
    }

    /// What is wrong with the settings of any of its bots, such as an option that an engine does not have.
    pub fn wrong_settings(&self) -> Option<String> {
        let failed = self.failed_bots();
        let wrong = failed.iter().filter(|bot| bot.error.culprit == Culprit::Settings);
        let causes: Vec<_> = wrong
            .map(|bot| format!("{} cannot play: {}", bot.player, bot.error))
            .collect();
        (!causes.is_empty()).then(|| causes.join("\n"))
    }

    /// The bots' names, by starting rank.
    pub fn names(&self) -> Vec<String> {
        self.bots.iter().map(|bot| bot.player.to_string()).collect()
    }

    pub(super) fn failed_bots(&self) -> Vec<FailedBot> {
        let failed = |bot: &ProbedBot| match &bot.readiness {
            Readiness::Broken(error) => Some(FailedBot {
                player: bot.player.clone(),
                source: bot.source.clone(),
                error: error.clone(),
            }),
            _ => None,
        };
        self.bots.iter().filter_map(failed).collect()
    }
}

/// Starts one entry if it is a program. Its process is left running if it works and there is room to `keep` it.
async fn probe_entry(
    roster: &Roster,
    index: usize,
    game: &GameType,
    sandboxing: Option<&Sandboxing>,
    keep: bool,
) -> Probe {
    let unnamed = |readiness| Probe {
        index,
        own_name: None,
        readiness,
    };
    let entry = &roster.entries[index];
    let sandboxing = roster
        .is_sandboxed(entry)
        .then(|| sandboxing.expect("a roster that needs a sandbox comes with one"));
    let name = entry.player.as_ref().map(Player::as_str);
    let with_conditions = |launch| roster.conditions.apply(launch, index + 1, name);
    let launch = match &entry.source {
        BotSource::House { spec } => return unnamed(Readiness::House { spec: spec.clone() }),
        BotSource::Submission { path } => {
            let built = sandboxing
                .expect("every hand-in is sandboxed")
                .build_hand_in(path, game)
                .await;
            if let (Err(error), Some(file)) = (&built, roster.conditions.log_file(index + 1, name)) {
                // The same is shown on the terminal, so a file that cannot be written loses nothing.
                let _ = std::fs::write(file, error.with_log() + "\n");
            }
            return unnamed(
                built
                    .map(with_conditions)
                    .map_or_else(Readiness::Broken, Readiness::Sandboxed),
            );
        }
        BotSource::Program {
            command,
            folder,
            engine,
        } => {
            match sandboxing
                .map(|it| it.confine_program(roster, command, folder))
                .transpose()
            {
                Ok(confinement) => with_conditions(Launch {
                    folder: folder.clone(),
                    engine: engine.clone(),
                    may_be_engine: game.key().is_chess() && engine.protocol != Protocol::Uci,
                    confinement,
                    ..Launch::new(command.clone())
                }),
                Err(error) => return unnamed(Readiness::Broken(error)),
            }
        }
    };
    let mut ready = match Process::start_with_retries(&launch).await {
        Ok(ready) => ready,
        Err(error) => return unnamed(Readiness::Broken(error)),
    };
    let launch = Launch {
        may_be_engine: false,
        ..launch
    };
    let own_name = Some(ready.player.clone());
    let readiness = if !game.is_played_by(ready.hello.games.as_deref()) {
        ready.process.finish().await;
        let cause = format!(
            "the program does not play {0}; its hello must list \"{0}\" in `games`, which an SDK takes as a setting",
            game.name()
        );
        Readiness::Broken(ProcessError::new(cause, ready.process.log()))
    } else if launch.confinement.is_some() {
        ready.process.kill().await;
        Readiness::Sandboxed(launch)
    } else if keep {
        Readiness::Works(launch, Some(Box::new(ready)))
    } else {
        ready.process.finish().await;
        Readiness::Works(launch, None)
    };
    Probe {
        index,
        own_name,
        readiness,
    }
}

/// Gives every entry of `roster` a name of its own. A name that was given is served before one that a program chose.
fn name_bots(roster: &mut Roster, mut probes: Vec<Probe>) -> Vec<ProbedBot> {
    probes.sort_by_key(|probe| (roster.entries[probe.index].player.is_none(), probe.index));
    let mut taken = HashSet::new();
    let mut bots = Vec::new();
    for Probe {
        index,
        own_name,
        mut readiness,
    } in probes
    {
        let entry = &mut roster.entries[index];
        let (was_unnamed, has_a_name) = (entry.player.is_none(), own_name.is_some());
        // A command is never shown, so it cannot stand in for a name.
        let numbered = || Player::new(&format!("program {}", index + 1), None).expect("this is a valid name");
        let player = unique_name(entry.player.take().or(own_name).unwrap_or_else(numbered), &mut taken);
        entry.player = Some(player.clone());
        if was_unnamed {
            let name_log = |running| {
                roster
                    .conditions
                    .name_log(index + 1, has_a_name.then(|| player.as_str()), running)
            };
            match &mut readiness {
                Readiness::Works(launch, ready) => launch.log_file = name_log(ready.as_ref().map(|it| &it.process)),
                Readiness::Sandboxed(launch) => launch.log_file = name_log(None),
                Readiness::Broken(_) => drop(name_log(None)),
                Readiness::House { .. } => {}
            }
        }
        bots.push((
            index,
            ProbedBot {
                player,
                source: entry.source.clone(),
                readiness,
            },
        ));
    }
    bots.sort_by_key(|&(index, _)| index);
    bots.into_iter().map(|(_, bot)| bot).collect()
}

/// `wanted`, or if that is taken, the same with the first free ` #2`, ` #3` and so on after its name.
fn unique_name(wanted: Player, taken: &mut HashSet<Player>) -> Player {
    let mut player = wanted.clone();
    let mut number = 1;
    while !taken.insert(player.clone()) {
        number += 1;
        let suffix = format!(" #{number}");
        let name: String = wanted
            .name()
            .chars()
            .take(64 - suffix.len())
            .chain(suffix.chars())
            .collect();
        player = Player::new(&name, wanted.version()).expect("a valid name with a suffix, cut to length, is valid");
    }
    player
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn namesakes_are_numbered_within_the_longest_name() {
        let mut taken = HashSet::new();
        let long = "将".repeat(64);
        let names = ["ada", "ada #2", "ADA", "ada@1", "ada@1", &long, &long];
        let claimed = names.map(|name| unique_name(name.parse().unwrap(), &mut taken).to_string());
        assert_eq!(claimed[..5], ["ada", "ada #2", "ADA #3", "ada@1", "ada #2@1"]);
        assert_eq!(claimed[6], format!("{} #2", "将".repeat(61)));
    }
}
