//! Reading the frames of a referee's game.

use fairply_match::{Deal, PlyFrame};
use sqlx::SqliteConnection;

use crate::{
    columns::from_json,
    error::{Result, corrupt},
    game::Game,
    history::History,
    viewer::Viewer,
};

fn has_frames(game: &Game) -> bool {
    !game.game.is_built_in() && !game.withheld
}

impl History {
    /// The last frame of `game`, if it has one that its reader may see.
    pub async fn last_frame(&self, game: &Game) -> Result<Option<PlyFrame>> {
        if !has_frames(game) {
            return Ok(None);
        }
        let query = sqlx::query_scalar("SELECT last_frame FROM referee_game WHERE game = ?").bind(game.seq);
        let frame: String = query.fetch_one(&mut *self.connection().await?).await?;
        from_json("a frame", &frame)
    }
}

/// Gives `game` its frames and its deal, as far as `viewer` may see them.
pub(crate) async fn add_frames(db: &mut SqliteConnection, game: &mut Game, viewer: &Viewer) -> Result<()> {
    if !has_frames(game) {
        return Ok(());
    }
    let query = sqlx::query_as("SELECT seed, secret, last_frame, frames FROM referee_game WHERE game = ?");
    let row: Option<(u64, u64, String, String)> = query.bind(game.seq).fetch_optional(db).await?;
    let (seed, secret, last, earlier) = row.ok_or_else(|| corrupt("a game", "its frames are missing"))?;
    game.frames = from_json("a frame", &earlier)?;
    game.frames.extend(from_json::<Option<PlyFrame>>("a frame", &last)?);
    game.deal = viewer.is_admin().then_some(Deal { seed, secret });
    Ok(())
}
