//! What one client may cost.

use std::time::Duration;

use fairply_match::{LengthLimits, REFEREE_TIMEOUT};

/// What one client may cost. A refusal names the field. The manual's table of limits is made from these comments.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Limits {
    /// The size of one message from a bot. An `info` over 1 KiB and a `log` over 4 KiB are cut, not refused, and a cut
    /// `info` has `"cut":true`.
    pub message_size: usize,
    /// The time to say `hello`.
    pub hello_timeout: Duration,
    /// The time to answer a ping, while no clock of the bot's own runs.
    pub ping_timeout: Duration,
    /// The `slots` of one connection.
    pub slots: usize,
    /// Bots' connections. The arbiter raises its limit on open files if it may, and otherwise lowers this and says so.
    pub connections: usize,
    /// New versions of one name in 24 hours, and again its submissions.
    pub versions_per_day: usize,
    /// Messages that earn an `error`, in 10 s on one connection. One late move for each game lost on time is not counted.
    pub errors: usize,
    /// The messages that wait for one bot to read them. A connection gets fewer games than it has slots if their turns
    /// would fill a quarter of this.
    pub unread_output: usize,
    /// The size of the body of an HTTP request.
    pub body_size: usize,
    /// The time to send a request's headers, and again its body.
    pub request_timeout: Duration,
    /// Open live feeds.
    pub spectators: usize,
    /// Entrants of one tournament.
    pub entrants: usize,
    /// Players of one ladder, old versions included. A bot that finds no room gets the error `ladder_full`, and stays
    /// connected for other games.
    pub ladder_players: usize,
    /// The time that one query made over HTTP may take. A command that reads the file itself has no limit.
    pub query_timeout: Duration,
    /// The time that a bot has to say `ready`, before the clocks start without it.
    pub ready_timeout: Duration,
    /// Plies of a game whose rules would let it go on for ever, as a referee's may. It is then drawn, with the reason `max_plies`.
    pub plies: usize,
    /// Moves of a Sokoban solution, once its counts are expanded. A value above 10,000,000 acts as 10,000,000.
    pub solution_moves: usize,
    /// Players that the arbiter has ever seen. Beyond this number, a new one needs a token.
    pub players: usize,
    /// Standings and rating lists that are worked out at once for readers over HTTP. Other readers wait their turn, and
    /// those who ask the same thing share one answer.
    pub fits: usize,
    /// HTTP responses that wait for their readers. Beyond this size, a request for 64 KiB or more gets status 503.
    pub unsent_responses: usize,
    /// The time that a reader or a spectator may leave its output unread.
    pub send_timeout: Duration,
    /// The time that a referee may take over one answer, before its games are void.
    pub referee_timeout: Duration,
    /// Processes of one referee. Further games wait for a slot, on nobody's clock.
    pub referee_processes: usize,
    /// The size of the frames of one game. Past it, only the last frame is added.
    pub frames_size: usize,
    /// The size of a submission's archive.
    pub submission_size: usize,
    /// The time to send a submission's archive.
    pub upload_timeout: Duration,
    /// The time that a worker may be silent, before its games are void.
    pub worker_timeout: Duration,
    /// The time after which a guest resigns whose page is closed. An open page gets 15 times as long for a move.
    pub guest_timeout: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            message_size: 1 << 20,
            hello_timeout: Duration::from_secs(10),
            ping_timeout: Duration::from_secs(30),
            slots: 4096,
            connections: 16_384,
            versions_per_day: 50,
            errors: 1000,
            unread_output: 16 << 20,
            body_size: 8 << 20,
            request_timeout: Duration::from_secs(10),
            spectators: 256,
            entrants: 1000,
            ladder_players: 10_000,
            query_timeout: Duration::from_secs(5),
            ready_timeout: Duration::from_secs(5),
            plies: LengthLimits::default().plies,
            solution_moves: LengthLimits::default().solution_moves,
            players: 20_000,
            fits: 2,
            unsent_responses: 256 << 20,
            send_timeout: Duration::from_secs(20),
            referee_timeout: REFEREE_TIMEOUT,
            referee_processes: 64,
            frames_size: LengthLimits::default().frames_size,
            submission_size: 16 << 20,
            upload_timeout: Duration::from_secs(60),
            worker_timeout: Duration::from_secs(10),
            guest_timeout: Duration::from_secs(120),
        }
    }
}

impl Limits {
    pub(crate) fn lengths(&self) -> LengthLimits {
        LengthLimits {
            plies: self.plies,
            solution_moves: self.solution_moves,
            frames_size: self.frames_size,
            ..LengthLimits::default()
        }
    }
}
