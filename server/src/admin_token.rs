//! The admin's token.

use std::{
    io::{self, Write as _},
    path::{Path, PathBuf},
};

use fairply_store::{Error, Result, TokenHash, beside, new_token};

use crate::config::{Admin, Config};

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
                Error::Unavailable(format!(
                    "cannot keep the admin token in {path}: {error}; set FAIRPLY_ADMIN_TOKEN"
                ))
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
