//! What tries a level: a house solver in this process, or a program.

use anyhow::Result;
use fairply_competition::DEFAULT_MARGIN;
use fairply_games::{Metric, sokoban::Level};
use fairply_match::{GameType, SeatId, Start, TimeControl};
use fairply_protocol::{Clock, Reason};
use fairply_runner::{Launch, LocalBot};
use fairply_solvers::SolverSpec;

use super::results::Line;
use crate::{
    bot_args::{BotArg, BotKind},
    failure::usage,
    one_move::Question,
};

pub struct Solver {
    pub name: String,
    method: Method,
}

enum Method {
    House(SolverSpec),
    Program(Box<Program>),
}

struct Program {
    bot: BotArg,
    launch: Launch,
    game: GameType,
    /// It is kept from level to level, unless it crashes or is late.
    process: Option<LocalBot>,
}

impl Solver {
    /// A program is launched now, so that one that cannot play shows before any level is tried.
    pub fn new(bot: BotArg, memory: Option<u64>) -> Result<Self> {
        let game: GameType = "sokoban".parse()?;
        if let BotKind::House(house) = &bot.kind {
            let remedy = "use a program, or one of: astar, quick";
            let spec = house
                .solver()
                .ok_or_else(|| usage(format!("`{house}` is not a solver; {remedy}")))?;
            return Ok(Self {
                name: bot.name.map_or_else(|| spec.to_string(), String::from),
                method: Method::House(memory.into_iter().fold(spec.clone(), SolverSpec::or_memory)),
            });
        }
        let launch = Launch {
            memory,
            ..bot.launch()?
        };
        let process = bot.start_launched(launch.clone(), &game)?;
        Ok(Self {
            name: process.name().to_owned(),
            method: Method::Program(Box::new(Program {
                bot,
                launch,
                game,
                process: Some(process),
            })),
        })
    }

    /// Tries the `number`th `level` of the file.
    pub fn solve(&mut self, number: usize, level: &Level, clock: Clock) -> Result<Line> {
        let line = Line::of(number, level, &self.name);
        match &mut self.method {
            Method::House(spec) => {
                let attempt = spec.solve(level, Metric::Moves, clock.initial());
                let line = line.with_effort(attempt.expanded, attempt.time);
                Ok(line.ended(attempt.status.name(), attempt.status.solution()))
            }
            Method::Program(program) => program.solve(line, Start::of_level(number as u32, level), level, clock),
        }
    }
}

impl Program {
    fn solve(&mut self, line: Line, start: Start, level: &Level, clock: Clock) -> Result<Line> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => self.bot.start_launched(self.launch.clone(), &self.game)?,
        };
        let question = Question {
            game: self.game.clone(),
            id: format!("level-{}", start.number),
            start: Some(start),
            moves: &[],
            mover: SeatId(0),
            time: TimeControl {
                clock,
                margin: DEFAULT_MARGIN,
            },
            seed: 0,
            options: Default::default(),
        };
        let answer = question.ask(&mut process)?;
        let line = line.with_effort(answer.info["nodes"].as_u64().unwrap_or(0), answer.time);
        let reason = answer.played.as_ref().err().map(|loss| loss.reason);
        self.process = Some(process).filter(|_| !matches!(reason, Some(Reason::Timeout | Reason::Crash)));
        Ok(match answer.played {
            Ok(lurd) => line.ended("solved", Some(&level.judge(&lurd)?)),
            Err(loss) => line.ended(loss.reason.as_str(), None).with_detail(loss.detail),
        })
    }
}
