//! Making an arbiter from its database and its settings.

use std::time::Instant;

use fairply_competition::{NewTournament, Request, Status};
use fairply_store::{Error, History, Result, SubmissionStatus, Viewer, rfc3339};
use jiff::Timestamp;
use tokio::runtime;
use tokio_util::sync::CancellationToken;

use crate::{
    core::Core,
    handle::{Arbiter, draw_seed},
    settings::{LadderSettings, Resume, Settings, SubmissionMode},
    submissions::launchable,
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
        let last_seq = history.last_tournament_seq().await?;
        let mut core = Core::new(
            Instant::now(),
            settings.clone(),
            tokens,
            history.players().await?,
            last_seq,
        );
        restore_submissions(&mut core, &history).await?;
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
            if entry.is_friendly {
                core.journal
                    .batch()
                    .statuses
                    .insert(entry.seq, (Status::Cancelled, None));
            } else if core.tournaments.get(entry.seq).is_none() {
                match history.resume(history.stored(entry.seq).await?, &settings.games).await {
                    Ok(resumed) => drop(core.tournaments.resume(resumed, &core.lobby, &mut core.journal)?),
                    // Its referee is missing or has changed, which must not keep the other tournaments from play.
                    Err(Error::Conflict(why)) => tracing::warn!("{why}"),
                    Err(other) => return Err(other),
                }
            }
        }
        core.tournaments.join_all(&core.lobby, &mut core.journal);
        core.submissions.closes_at = match settings.closes_at {
            None if settings.submissions != SubmissionMode::Off => stored_deadline(&settings, &history).await?,
            given => given,
        };
        Ok(Self::new(core, history, stopping, background))
    }
}

/// Makes the ready submissions present, and queues those that were never built to the end.
async fn restore_submissions(core: &mut Core, history: &History) -> Result<()> {
    for submission in history.submissions(&Viewer::Admin).await?.into_iter().rev() {
        core.submissions.remember(&submission);
        match (submission.status, core.lobby.find(&submission.bot)) {
            _ if core.settings.submissions == SubmissionMode::Off => {}
            (SubmissionStatus::Ready, Some(player)) => core.lobby.make_launchable(player, launchable(&submission)),
            (status, _) if status.is_pending() => core.submissions.enqueue(submission, &mut core.journal),
            _ => {}
        }
    }
    Ok(())
}

/// The last deadline of the ladders that `settings` name, or of all if they name none. `None` if any has no deadline.
async fn stored_deadline(settings: &Settings, history: &History) -> Result<Option<Timestamp>> {
    let stored = history.ladder_deadlines().await?;
    let deadlines: Vec<_> = match &settings.ladders[..] {
        [] => stored.into_values().collect(),
        named => named
            .iter()
            .map(|ladder| *stored.get(ladder.game.key().as_str()).unwrap_or(&None))
            .collect(),
    };
    Ok(deadlines
        .into_iter()
        .collect::<Option<Vec<_>>>()
        .and_then(|all| all.into_iter().max()))
}

/// Creates the ladder, or takes it up under its new settings unless it was closed.
async fn open_ladder(core: &mut Core, ladder: &LadderSettings, history: &History) -> Result<()> {
    let mut stored = match history.find_ladder(ladder.game.key()).await {
        Ok(seq) => history.stored(seq).await?,
        Err(Error::NotFound(_)) => {
            let LadderSettings { game, contest, .. } = ladder.clone();
            if let Some(deadline) = core.settings.closes_at.filter(|&deadline| deadline < Timestamp::now()) {
                return Err(Error::Invalid(format!(
                    "the deadline {deadline:.0} has passed, so the new {game} ladder would close at once; check the date"
                )));
            }
            if game.referee().is_some() {
                tracing::info!("counting the openings of {game} for its new ladder, which can take a minute");
            }
            let new = tokio::task::spawn_blocking(move || NewTournament::ladder(game, &contest, draw_seed())).await;
            let mut new = new
                .map_err(|_| internal_error())?
                .map_err(|error| Error::Invalid(error.to_string()))?;
            ladder.apply(&mut new.rules, core.settings.closes_at);
            core.tournaments.create(new.into(), None, &mut core.journal);
            return Ok(());
        }
        Err(other) => return Err(other),
    };
    let now = Timestamp::now();
    let old_deadline = stored.saved.rules.closes_at.as_ref();
    let is_extended = old_deadline.is_some_and(|old| *old < rfc3339(now)) && core.settings.closes_at > Some(now);
    if stored.status == Status::Finished && !is_extended {
        tracing::info!(
            "the {} ladder is closed; `fairply tournament reopen {}` opens it",
            ladder.game,
            stored.id
        );
        return Ok(());
    }
    if ladder.contest != Request::default() {
        tracing::info!(
            "the {} ladder keeps the levels or deals that it was made with",
            ladder.game
        );
    }
    ladder.apply(&mut stored.saved.rules, core.settings.closes_at);
    let resumed = history.resume(stored, &core.settings.games).await?;
    core.tournaments.open_ladder(resumed, &core.lobby, &mut core.journal)
}
