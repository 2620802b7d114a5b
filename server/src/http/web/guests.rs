//! The people who are playing. Each has a connection to the arbiter, which is kept here between the requests of a page.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use fairply_arbiter::{Invitation, MemorySession};
use fairply_games::{Metric, sokoban::Level};
use fairply_protocol::{FromArbiter, GameOver, Turn};
use fairply_solvers::SolverSpec;
use fairply_store::{Result, Viewer, new_token};
use serde_json::{Value, json};
use tokio::sync::{Semaphore, mpsc, watch};

use crate::http::state::AppState;

/// How many times `guest_timeout` an open page may go without a move.
const PATIENCE_WITH_AN_OPEN_PAGE: u32 = 15;
/// The most games that are remembered, with those that are over.
const MAX_REMEMBERED: usize = 1000;
const SOLVER_TIME: Duration = Duration::from_secs(2);

/// What a guest has been told of their game.
#[derive(Debug, Clone)]
pub(super) struct Seat {
    /// It rises with every change.
    pub revision: u64,
    /// Once the game has begun.
    pub game_id: Option<String>,
    /// The moves that this seat has been shown.
    pub moves: Vec<String>,
    /// The move that it has sent since.
    pub sent: Option<String>,
    /// The last `state`.
    pub view: Option<Value>,
    /// The turn that waits for a move, and when it came.
    pub turn: Option<(Turn, Instant)>,
    pub puzzle: Option<Puzzle>,
    pub over: Option<GameOver>,
    /// Whether its connection has ended, with a result or without.
    pub is_closed: bool,
    /// When it was last asked to move, or took a step in a level.
    pub moved_at: Instant,
}

/// A Sokoban level, and the way through it so far. That is sent as one move once it is a solution.
#[derive(Debug, Clone)]
pub(super) struct Puzzle {
    pub level: Level,
    pub letters: String,
    /// The fewest moves, if the house solver has found them.
    pub best: Option<u64>,
}

#[derive(Debug)]
pub(super) struct Guest {
    pub invitation: Invitation,
    pub seat: watch::Sender<Seat>,
    to_arbiter: mpsc::Sender<Value>,
    last_seen: Mutex<Instant>,
}

/// By the secret in the address of each one's page.
#[derive(Debug, Default)]
pub(super) struct Guests(Mutex<HashMap<String, Arc<Guest>>>);

/// Making a level and solving it take a core, so they are done for one guest at a time.
static SLOW_WORK: Semaphore = Semaphore::const_new(1);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Guests {
    /// Starts a game, and gives its secret.
    pub async fn add(&self, app: &AppState, invitation: Invitation) -> Result<String> {
        let turn = SLOW_WORK.acquire().await;
        let session = app.arbiter.seat_guest(&invitation).await?;
        drop(turn);
        let (to_arbiter, unsent) = mpsc::channel(4);
        let guest = Arc::new(Guest {
            invitation,
            seat: watch::Sender::new(Seat::new()),
            to_arbiter,
            last_seen: Mutex::new(Instant::now()),
        });
        tokio::spawn(guest.clone().keep_connected(app.clone(), session, unsent));

        let mut all = lock(&self.0);
        if all.len() >= MAX_REMEMBERED {
            all.retain(|_, guest| !guest.seat.borrow().is_closed);
        }
        let key = new_token().replace("fp_", "");
        all.insert(key.clone(), guest);
        Ok(key)
    }

    /// The guest whose page has just been heard from.
    pub fn visit(&self, key: &str) -> Option<Arc<Guest>> {
        let guest = lock(&self.0).get(key)?.clone();
        *lock(&guest.last_seen) = Instant::now();
        Some(guest)
    }
}

impl Seat {
    fn new() -> Self {
        Self {
            revision: 0,
            game_id: None,
            moves: Vec::new(),
            sent: None,
            view: None,
            turn: None,
            puzzle: None,
            over: None,
            is_closed: false,
            moved_at: Instant::now(),
        }
    }
}

impl Guest {
    pub fn change<T>(&self, change: impl FnOnce(&mut Seat) -> T) -> T {
        let mut result = None;
        self.seat.send_modify(|seat| {
            result = Some(change(seat));
            seat.revision += 1;
        });
        result.expect("the change has been made")
    }

    /// Answers the turn of `seat`, if it has one.
    pub fn send_move(&self, seat: &mut Seat, text: String) {
        if let Some((Turn { game_id, ply, .. }, _)) = seat.turn.take() {
            let _ = self
                .to_arbiter
                .try_send(json!({"type": "move", "game_id": game_id, "ply": ply, "move": text}));
            seat.sent = Some(text);
        }
    }

    pub fn resign(&self) {
        let game_id = &self.seat.borrow().game_id;
        let _ = self.to_arbiter.try_send(json!({"type": "resign", "game_id": game_id}));
    }

    fn is_gone(&self, timeout: Duration) -> bool {
        lock(&self.last_seen).elapsed() > timeout
            || self.seat.borrow().moved_at.elapsed() > timeout * PATIENCE_WITH_AN_OPEN_PAGE
    }

    async fn keep_connected(
        self: Arc<Self>,
        app: AppState,
        mut session: MemorySession,
        mut unsent: mpsc::Receiver<Value>,
    ) {
        let timeout = app.arbiter.limits().guest_timeout;
        let mut checks = tokio::time::interval(Duration::from_millis(500));
        while self.seat.borrow().over.is_none() {
            tokio::select! {
                message = session.receive() => match message {
                    Some(text) => self.receive(&app, &text).await,
                    None => break,
                },
                Some(message) = unsent.recv() => match message["game_id"] {
                    // A game that has not begun is cancelled, by closing its connection.
                    Value::Null => break,
                    _ => session.send(&message.to_string()),
                },
                _ = checks.tick() => {
                    if self.is_gone(timeout) {
                        self.resign();
                    }
                }
            }
        }
        self.change(|seat| {
            seat.turn = None;
            seat.is_closed = true;
        });
    }

    async fn receive(&self, app: &AppState, text: &str) {
        match FromArbiter::parse(text) {
            Ok(Some(FromArbiter::GameStart(start))) => self.change(|seat| seat.game_id = Some(start.game_id)),
            Ok(Some(FromArbiter::Turn(turn))) => {
                let view: Option<Value> = serde_json::from_str(turn.state.get()).ok();
                let puzzle = match &view {
                    Some(view) if self.invitation.game.key().is_sokoban() => Puzzle::of(view).await,
                    _ => None,
                };
                self.change(|seat| {
                    seat.moves
                        .extend(turn.new_moves.iter().flatten().map(|it| it.text.clone()));
                    seat.sent = None;
                    seat.view = view;
                    seat.puzzle = puzzle;
                    seat.moved_at = Instant::now();
                    seat.turn = Some((turn, Instant::now()));
                });
            }
            Ok(Some(FromArbiter::GameOver(over))) => {
                // It names only the last move, and two may have been made since the last turn.
                let stored = app.history.game(&over.game_id, &Viewer::Public).await.ok();
                self.change(|seat| {
                    if let Some(game) = stored.filter(|game| game.game.is_built_in()) {
                        seat.moves = game.moves;
                        seat.sent = None;
                    }
                    let last_view = over
                        .state
                        .as_ref()
                        .and_then(|state| serde_json::from_str(state.get()).ok());
                    seat.view = last_view.or(seat.view.take());
                    seat.turn = None;
                    seat.over = Some(over);
                });
            }
            _ => {}
        }
    }
}

impl Puzzle {
    async fn of(view: &Value) -> Option<Self> {
        let rows: Vec<String> = serde_json::from_value(view["level"].clone()).ok()?;
        let level = Level::from_rows("", &rows).ok()?;
        let solver: SolverSpec = "astar:memory=64M".parse().expect("it is a house solver");
        let _turn = SLOW_WORK.acquire().await;
        let solved = tokio::task::spawn_blocking(move || {
            let attempt = solver.solve(&level, Metric::Moves, SOLVER_TIME);
            let best = attempt.status.solution().map(|solution| solution.moves.into());
            Self {
                level,
                letters: String::new(),
                best,
            }
        });
        solved.await.ok()
    }
}
