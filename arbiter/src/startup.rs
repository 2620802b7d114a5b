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
                let resumed = history.resume(history.stored(entry.seq).await?).await?;
                core.tournaments.resume(resumed, &core.lobby, &mut core.journal)?;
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
            let mut new = NewTournament::ladder(ladder.game.clone(), draw_seed())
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
    core.tournaments
        .open_ladder(history.resume(stored).await?, &core.lobby, &mut core.journal)
}
