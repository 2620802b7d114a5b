//! The steps that a referee is taken through.

use anyhow::Result;
use fairply_games::SpecError;
use fairply_match::{Catalogue, GameType, Referee, read_referee_hello};
use fairply_protocol::{RankBy, RefereeHello};

use super::trials::{self, Sample};
use crate::{
    check::{
        checker::{Checker, Role},
        steps::{CheckStep, Steps},
    },
    launch::Launch,
    observer::Observer,
    referee::program::RefereeLaunch,
};

const SECOND_PROCESS: &str = "gives the same answers in a second process";

/// What to test of a referee.
#[derive(Debug)]
pub struct RefereeCheck {
    /// The program.
    pub launch: Launch,
    /// The specs. With none, it is tested with each number of seats that it allows.
    pub games: Vec<String>,
}

impl RefereeCheck {
    /// Takes the steps until one fails, and has each one reported as it ends. Gives the number of steps. A spec that
    /// does not fit the referee's `hello` gives a [`SpecError`].
    pub fn run(&self, report: &dyn Fn(&CheckStep) -> Result<()>, observer: &dyn Observer) -> Result<usize> {
        let mut steps = Steps::new(Role::Referee, report);
        let checker = &mut steps.launch("starts", &self.launch)?;
        steps.take("starts", checker, |_| Ok(String::new()))?;
        let hello = steps.take_for("says hello", checker, |checker| {
            let hello = self.hello(checker, observer)?;
            let note = describe(&hello);
            Ok((hello, note))
        })?;
        let mut samples = Vec::new();
        for game in self.games_to_check(&hello)? {
            let name = format!("plays {game} to the end");
            samples.push(steps.take_for(&name, checker, |checker| Sample::play(checker, &game))?);
        }
        steps.take("gives the same answers again", checker, |checker| {
            let remedy = "The same `start` and `moves` must give the same answers. Take all randomness from `seed` and \
                          `secret`, read no clock, and keep nothing from one game to the next";
            trials::repeats(checker, &samples, remedy)
        })?;
        let second = &mut steps.launch(SECOND_PROCESS, &self.launch)?;
        steps.take(SECOND_PROCESS, second, |second| {
            if self.hello(second, observer)? != hello {
                return Err("its hello differs from that of the first process. Send the same one each time".into());
            }
            let remedy = "Something differs from process to process, such as the order of a set or a hash table, or a \
                          generator that is seeded at start-up. Sort the one, and seed the other from `seed` or `secret`";
            trials::repeats(second, &samples, remedy)
        })?;
        check_promises(&mut steps, checker, &hello, &samples)?;
        // This comes before the faults, since a game that they end is stopped too.
        steps.take("forgets a game that is stopped", checker, |checker| {
            trials::stops(checker, &samples)
        })?;
        steps.take("goes on after a forfeit", checker, |checker| {
            trials::survives_forfeits(checker, &samples)
        })?;
        if !hello.lists_moves {
            steps.take("copes with a nonsense move", checker, |checker| {
                trials::survives_nonsense(checker, &samples)
            })?;
        }
        steps.take("ignores unknown types and fields", checker, |checker| {
            trials::ignores_the_unknown(checker, &samples)
        })?;
        steps.take("exits at end of input", checker, Checker::finish)?;
        Ok(steps.taken)
    }

    fn hello(&self, checker: &mut Checker, observer: &dyn Observer) -> Result<RefereeHello, String> {
        read_referee_hello(&checker.first_message(&self.launch, observer)?).map_err(|fault| fault.0)
    }

    fn games_to_check(&self, hello: &RefereeHello) -> Result<Vec<GameType>, SpecError> {
        let mut catalogue = Catalogue::default();
        catalogue.install(Referee {
            hello: hello.clone(),
            program: Box::new(RefereeLaunch {
                launch: self.launch.clone(),
                hello: hello.clone(),
            }),
        })?;
        let name = &hello.name;
        let mut specs = self.games.clone();
        if specs.is_empty() {
            specs.extend(hello.seats.iter().map(|seats| format!("{name}:seats={seats}")));
        }
        let parse = |spec: &String| match catalogue.parse(spec)? {
            game if game.referee().is_some() => Ok(game),
            game => Err(SpecError::new(format!(
                "{game} is built in, and this referee is for {name}; name that game, or give a bot to check"
            ))),
        };
        specs.iter().map(parse).collect()
    }
}

/// The steps for what `hello` says about the game.
fn check_promises(steps: &mut Steps, checker: &mut Checker, hello: &RefereeHello, samples: &[Sample]) -> Result<()> {
    if hello.slots > 1 {
        steps.take("keeps several games apart", checker, |checker| {
            trials::interleaves(checker, samples, hello.slots)
        })?;
    }
    if !hello.chance {
        steps.take("uses neither seed nor secret", checker, |checker| {
            trials::ignores_the_deal(checker, samples)
        })?;
    }
    if let Some(worst_score) = hello.worst_score.filter(|_| hello.rank_by == RankBy::Score) {
        steps.take("gives no score below worst_score", checker, |checker| {
            trials::keeps_above(checker, samples, worst_score)
        })?;
    }
    Ok(())
}

/// What fairply has understood, which shows a field whose name is mistyped.
fn describe(hello: &RefereeHello) -> String {
    let seats: Vec<_> = hello.seats.iter().map(u8::to_string).collect();
    let settings = [
        if hello.chance { "chance" } else { "no chance" },
        if hello.hidden { "hidden" } else { "nothing hidden" },
        if hello.lists_moves { "listed moves" } else { "free text" },
        if hello.rank_by == RankBy::Score {
            "ranked by score"
        } else {
            "ranked by place"
        },
    ];
    format!(
        "as the referee of {}: seats {}; {}",
        hello.name,
        seats.join(", "),
        settings.join("; ")
    )
}
