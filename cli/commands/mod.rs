//! One module for each subcommand. The doc comment of its `Args` is its help.

pub mod backup;
pub mod bot;
pub mod bots;
pub mod check;
pub mod completions;
pub mod demo;
pub mod grades;
pub mod history;
pub mod lab;
pub mod ladder;
pub mod new;
pub mod play;
pub mod ratings;
pub mod record;
pub mod restore;
pub mod run;
pub mod schema;
pub mod serve;
pub mod show;
pub mod solve;
pub mod sql;
pub mod standings;
pub mod submissions;
pub mod submit;
pub mod token;
pub mod tournament;
pub mod verify;
pub mod worker;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    Demo(Box<demo::Args>),
    Run(Box<run::Args>),
    Tune(Box<run::tune::Args>),
    Serve(Box<serve::Args>),
    Worker(Box<worker::Args>),
    Submit(Box<submit::Args>),
    Submissions(Box<submissions::Args>),
    Bot(Box<bot::Args>),
    Bots(Box<bots::Args>),
    Check(Box<check::Args>),
    New(Box<new::Args>),
    Play(Box<play::Args>),
    Tournament(Box<tournament::Args>),
    Standings(Box<standings::Args>),
    Ladder(Box<ladder::Args>),
    Grades(Box<grades::Args>),
    Ratings(Box<ratings::Args>),
    Record(Box<record::Args>),
    History(Box<history::Args>),
    Show(Box<show::Args>),
    Sql(Box<sql::Args>),
    Backup(Box<backup::Args>),
    Restore(Box<restore::Args>),
    Token(Box<token::Args>),
    Lab(Box<lab::Args>),
    Solve(Box<solve::Args>),
    Verify(Box<verify::Args>),
    Schema(Box<schema::Args>),
    Completions(Box<completions::Args>),
}

impl Command {
    /// `definition` gives the whole command line, for the commands that describe it.
    pub fn run(self, definition: fn() -> clap::Command) -> anyhow::Result<()> {
        match self {
            Self::Demo(args) => demo::run(*args),
            Self::Run(args) => run::run(*args),
            Self::Tune(args) => run::tune::run(*args),
            Self::Serve(args) => serve::run(*args),
            Self::Worker(args) => worker::run(*args),
            Self::Submit(args) => submit::run(*args),
            Self::Submissions(args) => submissions::run(*args),
            Self::Bot(args) => bot::run(*args),
            Self::Bots(args) => bots::run(*args),
            Self::Check(args) => check::run(*args),
            Self::New(args) => new::run(*args),
            Self::Play(args) => play::run(*args),
            Self::Tournament(args) => tournament::run(*args),
            Self::Standings(args) => standings::run(*args),
            Self::Ladder(args) => ladder::run(*args),
            Self::Grades(args) => grades::run(*args),
            Self::Ratings(args) => ratings::run(*args),
            Self::Record(args) => record::run(*args),
            Self::History(args) => history::run(*args),
            Self::Show(args) => show::run(*args),
            Self::Sql(args) => sql::run(*args),
            Self::Backup(args) => backup::run(*args),
            Self::Restore(args) => restore::run(*args),
            Self::Token(args) => token::run(*args),
            Self::Lab(args) => lab::run(*args),
            Self::Solve(args) => solve::run(*args),
            Self::Verify(args) => verify::run(*args),
            Self::Schema(args) => schema::run(*args),
            Self::Completions(args) => completions::run(*args, definition()),
        }
    }
}
