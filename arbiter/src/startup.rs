//! Making an arbiter from its database and its settings.

use std::time::Instant;

use fairply_competition::{NewTournament, Status};
use fairply_store::{Error, History, Result, TournamentSeq};
use tokio::runtime;
use tokio_util::sync::CancellationToken;

use crate::{
    core::Core,
    handle::{Arbiter, draw_seed},
    settings::{LadderSettings, Resume, Settings},
    tasks::internal_error,
};

impl Arbiter {
    /// Takes up the ladders and tournaments that `settings` ask for. Nothing happens until it is [`run`](Self::run).
    ///
    /// Slow work, such as fitting ratings, goes to the threads of `background`.
    pub async fn open(
        settings: Settings,
        history: History,
        stopping: CancellationToken,
        background: runtime::Handle,
    ) -> Result<Self> {
        let tokens = history.tokens_after(0).await?.unwrap_or_default();
        let newest = history.tournaments(None, 1).await?.tournaments.pop();
        let last_seq = newest.map_or(TournamentSeq(0), |newest| newest.seq);
        let mut core = Core::new(
            Instant::now(),
            settings.clone(),
            tokens,
            history.players().await?,
            last_seq,
        );
        let unfinished = if settings.resume == Resume::Served {
            history.unfinished().await?
        } else {
            Vec::new()
        };
        for (index, ladder) in settings.ladders.iter().enumerate() {
            if settings.ladders[..index]
                .iter()
                .all(|earlier| earlier.game != ladder.game)
            {
                open_ladder(&mut core, ladder, &history).await?;
            }
        }
        for entry in unfinished {
            if core.tournaments.get(entry.seq).is_none() {
                match history.resume(history.stored(entry.seq).await?, &settings.games).await {
                    Ok(resumed) => drop(core.tournaments.resume(resumed, &core.lobby, &mut core.journal)?),
                    // Its referee is missing or has changed, which must not keep the other tournaments from play.
                    Err(Error::Conflict(why)) => tracing::warn!("{why}"),
                    Err(other) => return Err(other),
                }
            }
        }
        Ok(Self::new(core, history, stopping, background))
    }
}

/// Creates the ladder, or takes it up under its new settings unless it was closed.
async fn open_ladder(core: &mut Core, ladder: &LadderSettings, history: &History) -> Result<()> {
    let mut stored = match history.find_ladder(ladder.game.key()).await {
        Ok(seq) => history.stored(seq).await?,
        Err(Error::NotFound(_)) => {
            let game = ladder.game.clone();
            let new = tokio::task::spawn_blocking(|| NewTournament::ladder(game, draw_seed())).await;
            let mut new = new
                .map_err(|_| internal_error())?
                .map_err(|error| Error::Invalid(error.to_string()))?;
            ladder.apply(&mut new.rules);
            core.tournaments.create(new, None, &mut core.journal);
            return Ok(());
        }
        Err(other) => return Err(other),
    };
    if stored.status == Status::Finished {
        tracing::info!(
            "the {} ladder is closed; `fairply tournament reopen {}` opens it",
            ladder.game,
            stored.id
        );
        return Ok(());
    }
    ladder.apply(&mut stored.saved.rules);
    let resumed = history.resume(stored, &core.settings.games).await?;
    core.tournaments.open_ladder(resumed, &core.lobby, &mut core.journal)
}
