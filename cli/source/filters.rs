//! The flags that choose games.

use fairply_store::Filter;

use crate::{notes::note, output::Format};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct FilterArgs {
    /// Only this tournament: its id, a unique start or end of it, or its name
    #[arg(long, value_name = "ID")]
    tournament: Option<String>,
    /// Only games of this bot. A bare name matches all its versions
    #[arg(long, value_name = "NAME")]
    bot: Option<String>,
    /// Only games against this bot
    #[arg(long, value_name = "NAME")]
    opponent: Option<String>,
    /// Only this game, with exactly these options
    #[arg(long, value_name = "GAME")]
    game: Option<String>,
    /// 1-0, 0-1, 1/2-1/2, draw, solved or unsolved; with a bot, also win or loss
    #[arg(long)]
    result: Option<String>,
    /// normal, max_plies, timeout, illegal_move, resign, crash, disconnect, adjudication or incomplete
    #[arg(long)]
    reason: Option<String>,
    /// Finished at or after: 2026-01-31, 2026-01-31T09:00:00Z, or an age such as 2h or 7d
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Finished at or before. A date includes that whole day, in UTC, and a time that whole second
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    /// Only games under this clock, such as 150ms or 10s+100ms
    #[arg(long)]
    clock: Option<String>,
    /// Only games of this many seats, or `any` [default: any in a table; 2 as JSON or CSV, unless --game,
    /// --tournament or --result asks for others]
    #[arg(long, value_name = "N")]
    seats: Option<String>,
    /// Leave this tournament out (repeatable)
    #[arg(long, value_name = "ID")]
    exclude_tournament: Vec<String>,
}

impl FilterArgs {
    /// The filter of a list that is printed in `format`.
    pub fn for_format(self, format: Format) -> Filter {
        let filter = Filter::from(self);
        if format.json || format.csv {
            filter
        } else {
            filter.with_any_seats_by_default()
        }
    }
}

impl From<FilterArgs> for Filter {
    fn from(args: FilterArgs) -> Self {
        Self {
            tournament: args.tournament,
            bot: args.bot,
            opponent: args.opponent,
            game: args.game,
            result: args.result,
            reason: args.reason,
            since: args.since,
            until: args.until,
            clock: args.clock,
            seats: args.seats,
            exclude_tournament: args.exclude_tournament,
        }
    }
}

/// Says that no game passes `filter`.
pub fn note_no_match(filter: &Filter) {
    let is_two_seats_only = filter.seats.is_none() && filter.game.is_none() && filter.tournament.is_none();
    note(if is_two_seats_only {
        "no stored game matches; as JSON or CSV, Sokoban attempts need --seats any"
    } else {
        "no stored game matches"
    });
}
