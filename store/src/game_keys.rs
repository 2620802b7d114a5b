//! Reading a game's spec without its referee, from what the referee said when its tournaments were played.

use fairply_games::{SpecError, options::split_name};
use fairply_match::{GameKey, GameType, RefereeSpec, built_in_games};
use sqlx::SqliteConnection;

use crate::{
    columns::from_json,
    error::{Error, Result},
    history::History,
};

impl History {
    /// The canonical form of the spec `text`, which is of a built-in game or of one in the history.
    pub async fn game_key(&self, text: &str) -> Result<GameKey> {
        game_key(&mut *self.connection().await?, text).await
    }
}

pub(crate) async fn game_key(db: &mut SqliteConnection, text: &str) -> Result<GameKey> {
    let invalid = |error: SpecError| Error::Invalid(error.to_string());
    let (name, options) = split_name(text);
    if built_in_games().any(|known| known == name) {
        return text.parse().map(|game: GameType| game.key().clone()).map_err(invalid);
    }
    let query = sqlx::query_as("SELECT game, max(seq) FROM tournament GROUP BY game ORDER BY 2 DESC");
    let played: Vec<(String, i64)> = query.fetch_all(&mut *db).await?;
    let played: Vec<_> = played.iter().map(|(game, seq)| (GameKey::new(game), seq)).collect();
    let Some((_, latest)) = played.iter().find(|(game, _)| game.name() == name) else {
        let mut own: Vec<_> = played
            .iter()
            .filter(|(game, _)| !game.is_built_in())
            .map(|(game, _)| game.name())
            .collect();
        own.sort_unstable();
        own.dedup();
        let known = built_in_games().map(|name| name as &str).chain(own);
        return Err(invalid(SpecError::unknown("game", &name, known)));
    };
    // An earlier version of the referee may have had other options.
    if let Some((game, _)) = played.iter().find(|(game, _)| game.as_str() == text) {
        return Ok(game.clone());
    }
    let query = sqlx::query_scalar("SELECT rules ->> '$.referee' FROM tournament WHERE seq = ?");
    let hello: String = query.bind(latest).fetch_one(db).await?;
    let spec = RefereeSpec::parse(&from_json("a referee's hello", &hello)?, options);
    spec.map(|spec| spec.key).map_err(invalid)
}
