//! Tokens, and which bots may connect.

use std::{
    collections::{HashMap, HashSet},
    fmt::Write as _,
    io::{self, Write as _},
    path::{Path, PathBuf},
};

use fairply_protocol::Player;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::{Access, Admin, Config, Error, Result, lobby::Refusal, store::beside};

/// The SHA-256 of a token. Tokens are long and random, so a slow hash would add nothing.
#[derive(Debug, Clone, Copy)]
pub(crate) struct TokenHash(pub [u8; 32]);

impl TokenHash {
    pub fn of(token: &str) -> Self {
        Self(Sha256::digest(token.trim()).into())
    }

    pub fn matches(&self, other: &Self) -> bool {
        self.0.ct_eq(&other.0).into()
    }
}

/// Bytes from the operating system's generator.
pub(crate) fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("every supported system has a source of randomness");
    bytes
}

/// A new secret of 160 random bits. The prefix keeps a spreadsheet from reading it as a number.
pub fn new_token() -> String {
    random_bytes::<20>().iter().fold("fp_".to_owned(), |mut token, byte| {
        let _ = write!(token, "{byte:02x}");
        token
    })
}

/// The file in which an arbiter on `db` keeps its admin token.
pub fn admin_token_path(db: &Path) -> PathBuf {
    beside(db, ".token")
}

/// The admin token's hash, if there is an admin.
pub(crate) fn admin_hash(config: &Config) -> Result<Option<TokenHash>> {
    match &config.admin {
        Admin::Nobody => Ok(None),
        Admin::Token(token) => Ok(Some(TokenHash::of(token))),
        Admin::File => {
            let path = admin_token_path(&config.db);
            let token = keep_token(&path).map_err(|error| {
                let path = path.display();
                Error::Unavailable(format!("cannot keep the admin token in {path}: {error}; set FAIRPLY_ADMIN_TOKEN"))
            })?;
            Ok(Some(TokenHash::of(&token)))
        }
    }
}

/// The token in the file at `path`, which is written if need be, and left readable by its owner alone.
fn keep_token(path: &Path) -> io::Result<String> {
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.read(true).append(true).create(true).open(path)?;
    #[cfg(unix)]
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    let mut token = io::read_to_string(&file)?;
    if token.trim().is_empty() {
        token = new_token();
        writeln!(file, "{token}")?;
    }
    Ok(token)
}

/// The stored tokens.
#[derive(Debug, Default)]
pub(crate) struct Tokens {
    /// Rises whenever a token is added or revoked.
    pub revision: i64,
    /// By name, in lower case.
    pub valid: HashMap<String, TokenHash>,
    /// The name that each valid token belongs to, as it was spelled.
    pub owners: HashMap<[u8; 32], String>,
    pub revoked: HashSet<[u8; 32]>,
}

/// Decides which bots come in.
#[derive(Debug)]
pub(crate) struct Gate {
    access: Access,
    house: HashMap<String, TokenHash>,
    pub tokens: Tokens,
}

impl Gate {
    pub fn new(config: &Config, tokens: Tokens) -> Self {
        let access = match &config.access {
            Access::ByAddress if config.needs_tokens() => Access::Tokens,
            Access::ByAddress => Access::Open,
            other => other.clone(),
        };
        let house = config.house_tokens.iter();
        let house = house.map(|(player, token)| (player.name().to_ascii_lowercase(), TokenHash::of(token))).collect();
        Self { access, house, tokens }
    }

    /// Whether only the operator's own bots can connect.
    pub fn is_private(&self) -> bool {
        matches!(self.access, Access::Secret(_))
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
    use super::*;

    fn admitted(config: &Config, name: &str, token: Option<&str>) -> bool {
        let valid = HashMap::from([("ada".to_owned(), TokenHash::of("right"))]);
        let revoked = HashSet::from([TokenHash::of("old").0]);
        let tokens = Tokens { valid, revoked, ..Tokens::default() };
        Gate::new(config, tokens).admit(&name.parse().unwrap(), token.map(TokenHash::of)).is_ok()
    }

    #[test]
    fn on_loopback_only_names_with_a_token_need_one() {
        let config = Config::new("unused");
        assert!(admitted(&config, "guest", None));
        assert!(admitted(&config, "ADA@2", Some("right")));
        assert!(!admitted(&config, "Ada", None));
        assert!(!admitted(&config, "ada", Some("wrong")));
        assert!(!admitted(&config, "guest", Some("old")));
    }

    #[test]
    fn another_address_or_a_proxy_needs_tokens_unless_open() {
        let public = Config { listen: "0.0.0.0:0".parse().unwrap(), ..Config::new("unused") };
        let proxied = Config { allow_hosts: vec!["club.example".into()], ..Config::new("unused") };
        for config in [public, proxied] {
            assert!(!admitted(&config, "guest", None));
            assert!(!admitted(&config, "guest", Some("right")));
            assert!(admitted(&config, "ada", Some("right")));
            assert!(admitted(&Config { access: Access::Open, ..config }, "guest", None));
        }
    }

    #[test]
    fn a_secret_replaces_every_token() {
        let config = Config { access: Access::Secret("s".into()), ..Config::new("unused") };
        assert!(admitted(&config, "ada", Some("s")));
        assert!(!admitted(&config, "ada", Some("right")));
        assert!(!admitted(&config, "guest", None));
    }
}
