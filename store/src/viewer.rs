//! Who is reading, and what each may see. Every secret is decided here.

use fairply_competition::{Format, Rules, Status};

/// Who is reading.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Viewer {
    /// Anyone at all.
    Public,
    /// The holder of this name's token.
    Owner(String),
    /// The holder of the admin token.
    Admin,
    /// Someone who has the database file, and so could read anything.
    FileOwner,
}

/// Whether a tournament may have more games. A ladder that is closed or cancelled can be opened again.
fn may_go_on(format: Format, status: Status) -> bool {
    status == Status::Running || format == Format::Ladder
}

impl Viewer {
    /// Whether this viewer runs the arbiter.
    pub fn is_admin(&self) -> bool {
        matches!(self, Self::Admin | Self::FileOwner)
    }

    /// The name whose token this viewer holds.
    pub fn own_name(&self) -> Option<&str> {
        match self {
            Self::Owner(name) => Some(name),
            Self::Public | Self::Admin | Self::FileOwner => None,
        }
    }

    /// A seed gives the openings to come away, unless whoever chose it meant it to be known. A contest's gives its
    /// generated levels away in any case, and that of a game of chance its deals. A hidden game's `secret` is for ever.
    pub(crate) fn sees_seed(&self, rules: &Rules, status: Status) -> bool {
        let referee = rules.referee.as_ref();
        let is_secret = rules.seed_drawn || rules.is_contest() || referee.is_some_and(|hello| hello.chance);
        let is_hidden = referee.is_some_and(|hello| hello.hidden);
        let is_withheld = is_hidden || is_secret && may_go_on(rules.format, status);
        self.is_admin() || !is_withheld
    }

    /// What follows the first line of a failure is a referee's output.
    pub(crate) fn part_of_failure<'a>(&self, failure: &'a str) -> &'a str {
        match failure.split_once('\n') {
            Some((first_line, _)) if !self.is_admin() => first_line,
            _ => failure,
        }
    }

    /// The moves and frames of a hidden game would tell a bot about the other games of its set.
    pub(crate) fn sees_hidden_game(&self, format: Format, status: Status, set_is_over: bool) -> bool {
        self.is_admin() || set_is_over || !may_go_on(format, status)
    }

    /// A contest's levels or deals, and how they were played, would help a bot that has yet to be given them. A ladder
    /// that is cancelled opens again with a restart, so only closing it shows them.
    pub(crate) fn sees_levels(&self, format: Format, status: Status) -> bool {
        self.is_admin() || status == Status::Finished || !may_go_on(format, status)
    }

    /// A bot could learn from its opponent's analysis of the opening that it is about to play.
    pub(crate) fn sees_info(&self, format: Format, status: Status, set_is_over: bool) -> bool {
        *self == Self::FileOwner || set_is_over || !may_go_on(format, status)
    }

    /// A log is for the owner of `bot`, given as `name` or `name@version`.
    pub(crate) fn sees_log_of(&self, bot: &str) -> bool {
        match self {
            Self::Public => false,
            Self::Owner(name) => bot
                .split('@')
                .next()
                .is_some_and(|owner| owner.eq_ignore_ascii_case(name)),
            Self::Admin | Self::FileOwner => true,
        }
    }
}

#[cfg(test)]
mod tests {
    use fairply_competition::NewTournament;

    use super::*;

    #[test]
    fn a_seed_is_secret_while_it_could_help_a_bot() {
        for (format, status, seed_drawn, is_public) in [
            (Format::RoundRobin, Status::Running, true, false),
            (Format::RoundRobin, Status::Running, false, true),
            (Format::RoundRobin, Status::Cancelled, true, true),
            (Format::Contest, Status::Running, false, false),
            (Format::Contest, Status::Finished, false, true),
            (Format::Ladder, Status::Finished, true, false),
        ] {
            let ladder = NewTournament::ladder("nim".parse().unwrap(), &Default::default(), 0).unwrap();
            let rules = Rules {
                format,
                seats: if format == Format::Contest { 1 } else { 2 },
                seed_drawn,
                ..ladder.rules
            };
            let entrant = Viewer::Owner("ada".into());
            assert_eq!(
                entrant.sees_seed(&rules, status),
                is_public,
                "{format} {status} {seed_drawn}"
            );
            assert!(Viewer::Admin.sees_seed(&rules, status));
        }
    }
}
