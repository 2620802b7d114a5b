//! What spectators are shown of the games in play. They ask for it; no move ever tells them.
//!
//! Sokoban is not shown: its level is secret, and nothing moves until the whole solution has come.

use std::{
    collections::{BTreeMap, BinaryHeap},
    sync::Arc,
};

use fairply_competition::wording;
use fairply_match::{GameKey, Moment, PlyFrame, SeatId};
use fairply_store::{TournamentSeq, rfc3339};
use serde::Serialize;
use uuid::Uuid;

use crate::{live_match::LiveMatch, lobby::Lobby, matches::Matches, tournaments::Tournaments};

/// The most games of one tournament in a snapshot.
const MAX_OF_A_TOURNAMENT: usize = 12;
/// The most games in a snapshot. Each is copied under the lock that moves need.
const MAX_GAMES: usize = 96;

/// The most games in a snapshot that have more than [`LONG_GAME`] plies.
const MAX_LONG_GAMES: usize = 6;
const LONG_GAME: u32 = 500;

/// A game in play.
#[derive(Debug, Clone, Serialize)]
pub struct LiveGame {
    /// The game's id.
    pub id: String,
    /// Its tournament or ladder.
    pub tournament_id: String,
    /// Shared with the other games of its set.
    pub pair_id: String,
    /// The canonical spec.
    pub game: GameKey,
    /// The players, by seat.
    pub bots: Vec<String>,
    /// The time control. If there are `clocks`, it is that of seat 0.
    pub clock: String,
    /// How many of the moves were given.
    pub opening_plies: u32,
    /// The moves so far.
    pub moves: Vec<String>,
    /// The most that each seat's next move may take from now.
    pub time_left_ms: Vec<u64>,
    /// RFC 3339, in UTC.
    pub started_at: String,
    /// The seat that made each move.
    pub movers: Vec<SeatId>,
    /// The seats whose moves are awaited.
    pub to_move: Vec<SeatId>,
    /// The latest frame of a referee's game.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<Arc<PlyFrame>>,
    /// Whether no move or frame is given, as in a hidden game or a contest.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub withheld: bool,
    /// The position that it started from, unless that is the game's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<String>,
    /// The time controls, by seat. It is left out if all are the same.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub clocks: Vec<String>,
}

/// How busy the arbiter is.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Activity {
    pub bots_online: usize,
    /// With any number of seats.
    pub games_in_play: usize,
    /// The tournaments and ladders that it is playing.
    pub tournaments: Vec<TournamentActivity>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct TournamentActivity {
    pub id: String,
    pub games_played: u64,
    pub games_in_play: usize,
    #[serde(skip)]
    pub game: GameKey,
    #[serde(skip)]
    pub seats: usize,
}

/// The arbiter at one moment.
#[derive(Debug)]
pub struct Snapshot {
    pub activity: Activity,
    /// The oldest game of each tournament, then the second oldest of each, and so on.
    pub games: Vec<LiveGame>,
}

fn is_shown(live: &LiveMatch) -> bool {
    !live.state.game().is_sokoban()
}

impl LiveGame {
    /// Its clock, or each bot's if they differ, in a few words.
    pub fn clock_text(&self) -> String {
        wording::clocks(&self.clock, self.bots.iter().zip(&self.clocks))
    }

    /// `None` for a game that spectators are not shown.
    pub(crate) fn of(live: &LiveMatch, now: Moment, tournaments: &Tournaments) -> Option<Self> {
        let running = tournaments.get(live.set.tournament).filter(|_| is_shown(live))?;
        // Every entrant of a contest gets the same deals.
        let view = live.state.public_view(now, running.settings.rules.is_contest());
        Some(Self {
            id: live.state.id().to_owned(),
            tournament_id: running.id.clone(),
            pair_id: live.set.id.to_string(),
            game: live.state.game().clone(),
            bots: view.players,
            clock: live.state.clock(SeatId(0)).to_string(),
            opening_plies: view.opening_plies,
            moves: view.moves,
            time_left_ms: view.time_left.iter().map(|left| left.as_millis() as u64).collect(),
            started_at: rfc3339(live.started_at),
            movers: view.movers,
            to_move: view.to_move.iter().collect(),
            frame: view.frame,
            withheld: view.is_withheld,
            start: live.state.rules().start().map(str::to_owned),
            clocks: live.state.differing_clocks().iter().map(ToString::to_string).collect(),
        })
    }
}

/// The games of one tournament that are in play.
#[derive(Default)]
struct InPlay {
    count: usize,
    /// The oldest of those that are shown. Ids rise with time, so the top of the heap is the youngest that is kept.
    oldest: BinaryHeap<Uuid>,
}

impl Snapshot {
    /// How many games are in play that spectators may be shown, in the tournaments that are `wanted`.
    pub fn count_shown(&self, wanted: impl Fn(&TournamentActivity) -> bool) -> usize {
        let tournaments = self.activity.tournaments.iter();
        let shown = tournaments.filter(|tournament| !tournament.game.is_sokoban() && wanted(tournament));
        shown.map(|tournament| tournament.games_in_play).sum()
    }

    pub(crate) fn take(now: Moment, lobby: &Lobby, matches: &Matches, tournaments: &Tournaments) -> Self {
        let mut by_tournament = BTreeMap::<TournamentSeq, InPlay>::new();
        for live in matches.iter() {
            let in_play = by_tournament.entry(live.set.tournament).or_default();
            in_play.count += 1;
            if is_shown(live) {
                in_play.oldest.push(live.id);
                if in_play.oldest.len() > MAX_OF_A_TOURNAMENT {
                    in_play.oldest.pop();
                }
            }
        }
        let tournament_activity = tournaments.iter().map(|running| TournamentActivity {
            id: running.id.clone(),
            games_played: running.competition.games_played(),
            games_in_play: by_tournament.get(&running.seq).map_or(0, |in_play| in_play.count),
            game: running.settings.rules.game.clone(),
            seats: running.settings.rules.seats,
        });
        let activity = Activity {
            bots_online: lobby.online().count(),
            games_in_play: matches.count(),
            tournaments: tournament_activity.collect(),
        };
        let mut by_age_rank = Vec::new();
        for in_play in by_tournament.into_values() {
            by_age_rank.extend(in_play.oldest.into_sorted_vec().into_iter().enumerate());
        }
        by_age_rank.sort_unstable();
        let mut long_games = 0;
        let fits = |live: &&LiveMatch| {
            let is_long = live.state.transcript().plies() > LONG_GAME;
            long_games += usize::from(is_long);
            !is_long || long_games <= MAX_LONG_GAMES
        };
        let oldest = by_age_rank
            .iter()
            .filter_map(|&(_, id)| matches.get(id))
            .filter(fits)
            .take(MAX_GAMES);
        let games = oldest.filter_map(|live| LiveGame::of(live, now, tournaments)).collect();
        Self { activity, games }
    }
}
