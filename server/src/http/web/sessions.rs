//! Who is signed in. A cookie holds a random key and never a token, and the sessions end with the arbiter.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Instant,
};

use axum::http::HeaderMap;
use fairply_store::{TokenHash, new_token};

use super::cookie::SESSION;

/// Signing in once more than this ends the token's oldest session.
const MAX_SESSIONS_OF_A_TOKEN: usize = 16;

/// By the hash of each key, its token and when it signed in.
type ByKey = HashMap<[u8; 32], (TokenHash, Instant)>;

#[derive(Debug, Default)]
pub(super) struct Sessions(Mutex<ByKey>);

/// The hash of the key in a request's cookie.
fn key(headers: &HeaderMap) -> Option<[u8; 32]> {
    Some(TokenHash::of(SESSION.read(headers)?).0)
}

impl Sessions {
    fn lock(&self) -> MutexGuard<'_, ByKey> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The token that the request with these `headers` signed in with. It may have been revoked since.
    pub fn token(&self, headers: &HeaderMap) -> Option<TokenHash> {
        Some(self.lock().get(&key(headers)?)?.0)
    }

    /// Signs `token` in, and gives the key.
    pub fn begin(&self, token: TokenHash) -> String {
        let mut sessions = self.lock();
        let own = sessions.iter().filter(|(_, (other, _))| other.matches(&token));
        let own = Vec::from_iter(own.map(|(&key, &(_, since))| (since, key)));
        if let Some((_, oldest)) = own.iter().min().filter(|_| own.len() >= MAX_SESSIONS_OF_A_TOKEN) {
            sessions.remove(oldest);
        }
        let key = new_token();
        sessions.insert(TokenHash::of(&key).0, (token, Instant::now()));
        key
    }

    /// Signs the request with these `headers` out.
    pub fn end(&self, headers: &HeaderMap) {
        if let Some(key) = key(headers) {
            self.lock().remove(&key);
        }
    }
}
