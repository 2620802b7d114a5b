//! The standings that someone with the database file asks for.

use fairply_competition::Tournament;

use crate::{
    error::{Error, Result},
    history::History,
    ids::TournamentSeq,
    tournaments::ReportOptions,
    viewer::Viewer,
};

impl History {
    /// The tournament that `id` names, or else the latest.
    pub async fn find_or_latest(&self, id: Option<&str>) -> Result<TournamentSeq> {
        if let Some(id) = id {
            return self.find(id).await;
        }
        let latest = self.tournaments(None, 1).await?.tournaments.pop();
        let none = || Error::NotFound("there is no tournament yet; play one with `fairply run`".into());
        Ok(latest.ok_or_else(none)?.seq)
    }

    /// The standings of the tournament that `id` names, or else of the latest.
    pub async fn tournament(&self, id: Option<&str>, options: &ReportOptions) -> Result<Tournament> {
        self.standings(self.find_or_latest(id).await?, options).await
    }

    /// The ladder of the game whose spec is `game`.
    pub async fn ladder(&self, game: &str, options: &ReportOptions) -> Result<Tournament> {
        self.standings(self.find_ladder(&self.game_key(game).await?).await?, options)
            .await
    }

    pub(crate) async fn standings(&self, seq: TournamentSeq, options: &ReportOptions) -> Result<Tournament> {
        let stored = self.stored_for(seq, options).await?;
        stored.report(options, &Viewer::FileOwner, None).await
    }
}
