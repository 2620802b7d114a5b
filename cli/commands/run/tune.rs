//! `fairply tune`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use fairply_bots::HouseBot;
use fairply_competition::{Parameter, Request, Tuning};
use fairply_match::GameType;
use fairply_protocol::{Player, excerpt};
use fairply_runner::{BotSource, RosterEntry, StoredLaunch, TestWords};

use super::{args::ReportArgs, finish, host_args::HostArgs, resume};
use crate::{
    bot_args::{BotArg, BotKind, Engine, EngineArgs, EngineTime, entry},
    failure::usage,
    game_args::{GameArg, choose_game},
    notes::warn,
    output::Format,
    rules::GameRuleArgs,
    text_file,
};

const PARAMETERS: &str = "file of parameters";
const MIN_WHOLE_NUDGE: f64 = 0.25;

/// Tune a bot's options by SPSA, in any game of two seats
///
/// Two copies of the bot play each pair, with the options nudged in opposite directions, and the values move towards
/// the winner's. A UCI engine gets them by setoption, and any other bot in the `options` of its game_start.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply tune --game chess --engine cmd=./mine tc=5+0.05 --openings book.epd --params spsa.txt --pairs 10000
  fairply tune --game connect4 --bot \"python3 my_bot.py\" --params weights.csv --pairs 2000
  fairply tune --resume 3f9c")]
pub struct Args {
    /// The game and its options [default: the referee's]
    #[arg(long, required_unless_present_any = ["resume", "referee"])]
    game: Option<GameArg>,
    /// The bot to tune: a command line, or a house bot
    #[arg(long, required_unless_present_any = ["resume", "engine"], conflicts_with = "engine")]
    bot: Option<BotArg>,
    /// The options to tune, each on a line as name,start,min,max,c_end,r_end, or with int or float after the name
    #[arg(long, value_name = "FILE", required_unless_present = "resume")]
    params: Option<PathBuf>,
    /// How many pairs of games to play
    #[arg(long, value_name = "N", required_unless_present = "resume")]
    pairs: Option<u64>,
    /// Finish an interrupted tuning run. Any unique start or end of its id will do
    #[arg(long, value_name = "ID")]
    #[arg(conflicts_with_all = ["game", "bot", "engine", "each", "params", "pairs", "GameRuleArgs"])]
    resume: Option<String>,
    #[command(flatten)]
    output: Format,
    #[command(flatten)]
    engines: EngineArgs,
    #[command(flatten)]
    host: HostArgs,
    #[command(flatten)]
    rules: GameRuleArgs,
}

pub fn run(args: Args) -> Result<()> {
    let report = ReportArgs {
        output: args.output,
        ..ReportArgs::default()
    };
    args.host.runtime()?.block_on(async {
        match (&args.resume, &args.params) {
            (Some(id), _) => resume::resume(&args.host, &report, id, None).await,
            (None, Some(params)) => start(&args, params, &report).await,
            (None, None) => Err(usage("there is nothing to tune; give --params")),
        }
    })
}

async fn start(args: &Args, params: &Path, report: &ReportArgs) -> Result<()> {
    let host = &args.host;
    let tuning = text_file::read(PARAMETERS, params)?.parse::<Tuning>();
    let tuning = tuning.map_err(|why| text_file::unreadable(PARAMETERS, params, why))?;
    for Parameter { name, c_end, .. } in tuning
        .parameters
        .iter()
        .filter(|it| it.whole && it.c_end < MIN_WHOLE_NUDGE)
    {
        warn(&format!(
            "`{name}` is whole, so with a c_end of {c_end} both copies will mostly have the same value; use \
             {MIN_WHOLE_NUDGE} or more"
        ));
    }
    let mut roster = host.new_roster(args.rules.book_file().into_iter().chain(&args.params))?;
    let referees = host.install_referee(&roster)?;
    let game = choose_game(args.game.as_ref(), &referees)?;
    let Engine { bot, time } = args.engine(&game)?;
    let name = bot.known_name();
    let source = prepare(bot, &tuning.parameters, &game)?;
    for sign in ['+', '-'] {
        let name: String = name
            .as_ref()
            .map_or("bot", Player::name)
            .chars()
            .take(63)
            .chain([sign])
            .collect();
        roster.entries.push(RosterEntry {
            player: Some(name.parse()?),
            source: source.clone(),
        });
    }
    let test = args.test_words(&game, &tuning)?;
    let mut request = Request {
        pairs: args.pairs,
        tuning: Some(tuning),
        ..args.rules.request(game.key().as_str())?
    };
    request.name.get_or_insert_with(|| format!("{game} tuning"));
    let mut turn = None;
    let book = host.book(&args.rules, &game, &referees, &mut turn).await?;
    let tournament = host.settle(request, &[time; 2], book, &referees)?;
    host.take_turn_if_db_exists(&mut turn).await?;
    let bots = host.probe(roster, &game, tournament.rules.clock).await?;
    let launch = StoredLaunch {
        test: Some(test),
        ..StoredLaunch::of(&bots.roster)
    };
    finish::play_new(host, report, tournament, bots, launch, referees, turn).await
}

/// What is started for `bot`, once it is known that it can be given `parameters`. An engine shows that when it starts.
fn prepare(mut bot: BotArg, parameters: &[Parameter], game: &GameType) -> Result<BotSource> {
    let ends = |parameter: &Parameter| [parameter.min, parameter.max].map(|end| parameter.rounded(end));
    match &mut bot.kind {
        BotKind::Program(program) => {
            program.settings.tuned = parameters.iter().map(|it| (it.name.clone(), ends(it))).collect();
        }
        BotKind::House(house) => {
            for parameter in parameters {
                if !HouseBot::TUNABLE.contains(&&*parameter.name) || game.referee().is_some() {
                    return Err(usage(format!(
                        "`{}` cannot be tuned in `{house}`; a house bot has only {}, and only in a built-in game",
                        excerpt(&parameter.name),
                        HouseBot::TUNABLE.join(", ")
                    )));
                }
                for end in ends(parameter) {
                    house
                        .with_options([(&*parameter.name, end.to_string())])
                        .map_err(usage)?;
                }
            }
        }
    }
    Ok(entry(bot, Path::new("."), game)?.source)
}

impl Args {
    fn engine(&self, game: &GameType) -> Result<Engine> {
        let of_bot = self.bot.clone().map(|bot| Engine {
            bot,
            time: EngineTime::default(),
        });
        let engine = self.engines.read_one(game.key())?.or(of_bot);
        engine.ok_or_else(|| usage("there is no bot to tune; give --bot or --engine"))
    }

    fn test_words(&self, game: &GameType, tuning: &Tuning) -> Result<TestWords> {
        let mut flags = vec!["--game".to_owned(), game.to_string()];
        if let Some(referee) = &self.host.referee.referee {
            flags.extend(["--referee".to_owned(), referee.to_string()]);
        }
        flags.extend(self.rules.words_for_another_run());
        let keys = match (self.engines.keys()?.pop(), self.bot.as_ref().map(|bot| &bot.kind)) {
            (Some(mut keys), _) => {
                keys.take("name");
                for parameter in &tuning.parameters {
                    keys.take(&format!("option.{}", parameter.name));
                }
                keys.words()
            }
            (None, Some(BotKind::House(house))) => vec![format!("cmd={house}")],
            (None, Some(BotKind::Program(program))) => {
                vec![format!("cmd={}", program.command), "proto=fairply".to_owned()]
            }
            (None, None) => Vec::new(),
        };
        let folder = std::env::current_dir()?.display().to_string();
        Ok(TestWords { folder, flags, keys })
    }
}
