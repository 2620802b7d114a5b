//! Starting every program once before a tournament, to learn its name and whether it works.
//!
//! A broken program is then withdrawn before it has met anyone, and those that hang wait out their limits side by side.

use std::collections::HashSet;

use anyhow::Result;
use fairply_games::Spec;
use fairply_protocol::{Hello, Player};
use fairply_runner::{Fault, Greeted, Launch, Process};
use futures::{StreamExt, stream};

use super::{Entry, Lineup, Source, progress};

/// How many programs load at once, however few games are played at once.
const LOADING: usize = 8;

/// A bot that is ready to be connected, or to be withdrawn.
pub(super) struct Member {
    pub player: Player,
    pub source: Source,
    pub state: State,
}

pub(super) enum State {
    House {
        spec: String,
    },
    /// With the process that said `hello`, if there was room to keep it.
    Ready(Launch, Option<Box<Greeted>>),
    Broken(Fault),
}

/// Starts each program of `lineup`, keeps the first `most_kept` running, and gives every entry a name of its own.
pub(super) async fn muster(lineup: &mut Lineup, game: &Spec, most_kept: usize) -> Result<Vec<Member>> {
    lineup.entries.iter().try_for_each(|entry| entry.source.check())?;
    let is_program = |entry: &&Entry| matches!(entry.source, Source::Program { .. });
    let bar = progress::loading(lineup.entries.iter().filter(is_program).count());
    let mut calls: Vec<_> = stream::iter(0..lineup.entries.len())
        .map(async |index| {
            let (heard, state) = call(lineup, index, game, index < most_kept).await;
            bar.inc(is_program(&&lineup.entries[index]).into());
            (index, heard, state)
        })
        .buffer_unordered(LOADING)
        .collect()
        .await;
    bar.finish_and_clear();
    // A name that was given is served before one that a program chose.
    calls.sort_by_key(|&(index, ..)| (lineup.entries[index].player.is_none(), index));
    let (mut taken, mut members) = (HashSet::new(), Vec::new());
    for (index, heard, state) in calls {
        let entry = &mut lineup.entries[index];
        // A command is never shown, so it cannot stand in for a name.
        let unheard = || Player::new(&format!("program {}", index + 1), None).expect("this is a valid name");
        let player = claim(entry.player.take().or(heard).unwrap_or_else(unheard), &mut taken);
        entry.player = Some(player.clone());
        members.push((index, Member { player, source: entry.source.clone(), state }));
    }
    members.sort_by_key(|&(index, _)| index);
    Ok(members.into_iter().map(|(_, member)| member).collect())
}

/// Starts one entry if it is a program, and gives the name in its `hello`.
async fn call(lineup: &Lineup, index: usize, game: &Spec, keep: bool) -> (Option<Player>, State) {
    let entry = &lineup.entries[index];
    let launch = match &entry.source {
        Source::House { spec } => return (None, State::House { spec: spec.clone() }),
        Source::Program { command, folder } => Launch { folder: folder.clone(), ..Launch::new(command.clone()) },
    };
    let launch = lineup.conditions.apply(launch, index + 1, entry.player.as_ref().map(Player::as_str));
    let mut greeted = match Process::greet_patiently(&launch).await {
        Ok(greeted) => greeted,
        Err(fault) => return (None, State::Broken(fault)),
    };
    let heard = Some(greeted.player.clone());
    let plays = offers(&greeted.hello, game);
    if plays && keep {
        return (heard, State::Ready(launch, Some(Box::new(greeted))));
    }
    greeted.process.finish().await;
    if plays {
        return (heard, State::Ready(launch, None));
    }
    let cause = format!("the program does not play {0}; its hello must list \"{0}\" in `games`", game.name());
    (heard, State::Broken(Fault::new(cause, greeted.process.log())))
}

fn offers(hello: &Hello, game: &Spec) -> bool {
    match &hello.games {
        Some(names) => names.iter().any(|name| name.trim().eq_ignore_ascii_case(game.name())),
        None => game.sokoban_metric().is_none(),
    }
}

/// `wanted`, or if that is taken, the same with the first free ` #2`, ` #3` and so on after its name.
fn claim(wanted: Player, taken: &mut HashSet<Player>) -> Player {
    let (mut player, mut number) = (wanted.clone(), 1);
    while !taken.insert(player.clone()) {
        number += 1;
        let suffix = format!(" #{number}");
        let name: String = wanted.name().chars().take(64 - suffix.len()).chain(suffix.chars()).collect();
        player = Player::new(&name, wanted.version()).expect("a valid name with a suffix, cut to length, is valid");
    }
    player
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn namesakes_are_numbered_within_the_longest_name() {
        let (mut taken, long) = (HashSet::new(), "将".repeat(64));
        let names = ["ada", "ada #2", "ADA", "ada@1", "ada@1", &long, &long];
        let claimed = names.map(|name| claim(name.parse().unwrap(), &mut taken).to_string());
        assert_eq!(claimed[..5], ["ada", "ada #2", "ADA #3", "ada@1", "ada #2@1"]);
        assert_eq!(claimed[6], format!("{} #2", "将".repeat(61)));
    }
}
