//! Which bots may connect, by their tokens.

use std::collections::HashMap;

use fairply_protocol::Player;
use fairply_store::{TokenHash, Tokens};

use crate::{
    refusal::Refusal,
    settings::{Access, Settings, SubmissionMode},
};

/// Decides which bots come in.
#[derive(Debug)]
pub(crate) struct Authenticator {
    access: Access,
    house: HashMap<String, TokenHash>,
    admits_only_house_bots: bool,
    pub tokens: Tokens,
}

impl Authenticator {
    pub fn new(settings: &Settings, tokens: Tokens) -> Self {
        let hashed = |(player, token): &(Player, String)| (player.name().to_ascii_lowercase(), TokenHash::of(token));
        Self {
            access: settings.access.clone(),
            house: settings.house_tokens.iter().map(hashed).collect(),
            admits_only_house_bots: settings.submissions == SubmissionMode::Only,
            tokens,
        }
    }

    /// Whether only the operator's own bots can connect.
    pub fn is_private(&self) -> bool {
        matches!(self.access, Access::Secret(_))
    }

    /// Whether `name` is that of one of the operator's house bots.
    pub fn is_house(&self, name: &str) -> bool {
        self.house.contains_key(&name.to_ascii_lowercase())
    }

    /// Whether a token of its own vouches for the name of `player`.
    pub fn knows(&self, player: &Player) -> bool {
        let key = player.name().to_ascii_lowercase();
        self.is_private() || self.house.contains_key(&key) || self.tokens.valid.contains_key(&key)
    }

    /// Who a `hello` stands for. Where its own name could not get in at all, a valid token gives it the token's name.
    pub fn identify(&self, claimed: Player, shown: Option<TokenHash>) -> Player {
        if self.access != Access::Tokens || self.knows(&claimed) {
            return claimed;
        }
        let owner = shown.and_then(|token| Player::new(self.owner(&token)?, claimed.version()).ok());
        owner.unwrap_or(claimed)
    }

    pub fn admit(&self, player: &Player, shown: Option<TokenHash>) -> Result<(), Refusal> {
        let shows = |wanted: &TokenHash| shown.is_some_and(|shown| shown.matches(wanted));
        let name = player.name();
        let key = name.to_ascii_lowercase();
        let why = match (&self.access, self.house.get(&key).or(self.tokens.valid.get(&key))) {
            (Access::Secret(secret), _) if shows(&TokenHash::of(secret)) => return Ok(()),
            (Access::Secret(_), _) => "this arbiter plays only the bots that it launched; use `fairply serve`".into(),
            _ if self.admits_only_house_bots && !self.is_house(name) => {
                "only code that is handed in plays on this arbiter; send yours with `fairply submit`".into()
            }
            (_, Some(wanted)) if shows(wanted) => return Ok(()),
            _ if shown.is_some_and(|shown| self.tokens.revoked.contains(&shown.0)) => {
                format!("the token for {name} was revoked; ask the operator for a new one")
            }
            (_, Some(_)) if shown.is_some() => {
                format!("that is not the token for {name}; check the name and the token")
            }
            (_, Some(_)) => format!("{name} needs its token; give it as `token` in `hello`, or with --token"),
            (Access::Open, None) => return Ok(()),
            (_, None) => format!("{name} has no token; the operator makes one with `fairply token add`"),
        };
        Err(Refusal::unauthorized(why))
    }

    /// The name that `token` belongs to.
    pub fn owner(&self, token: &TokenHash) -> Option<&str> {
        self.tokens.owners.get(&token.0).map(String::as_str)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn admitted(access: Access, name: &str, token: Option<&str>) -> bool {
        let valid = HashMap::from([("ada".to_owned(), TokenHash::of("right"))]);
        let revoked = HashSet::from([TokenHash::of("old").0]);
        let tokens = Tokens {
            valid,
            revoked,
            ..Tokens::default()
        };
        let authenticator = Authenticator::new(
            &Settings {
                access,
                ..Settings::default()
            },
            tokens,
        );
        authenticator
            .admit(&name.parse().unwrap(), token.map(TokenHash::of))
            .is_ok()
    }

    #[test]
    fn on_an_open_arbiter_only_names_with_a_token_need_one() {
        assert!(admitted(Access::Open, "guest", None));
        assert!(admitted(Access::Open, "ADA@2", Some("right")));
        assert!(!admitted(Access::Open, "Ada", None));
        assert!(!admitted(Access::Open, "ada", Some("wrong")));
        assert!(!admitted(Access::Open, "guest", Some("old")));
    }

    #[test]
    fn where_tokens_are_needed_each_name_needs_its_own() {
        assert!(!admitted(Access::Tokens, "guest", None));
        assert!(!admitted(Access::Tokens, "guest", Some("right")));
        assert!(admitted(Access::Tokens, "ada", Some("right")));
    }

    #[test]
    fn a_secret_replaces_every_token() {
        let secret = || Access::Secret("s".into());
        assert!(admitted(secret(), "ada", Some("s")));
        assert!(!admitted(secret(), "ada", Some("right")));
        assert!(!admitted(secret(), "guest", None));
    }
}
