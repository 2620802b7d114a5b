-- The tables are private to fairply; the views at the end are public.
-- Times are RFC 3339 text in UTC with milliseconds, so they sort as text.

CREATE TABLE player (
    id           INTEGER PRIMARY KEY,
    name         TEXT NOT NULL COLLATE NOCASE,
    label        TEXT NOT NULL COLLATE NOCASE UNIQUE, -- name@version, spelled as when first seen
    first_seen   TEXT NOT NULL,
    connected_at TEXT NOT NULL,
    arrival      INTEGER NOT NULL -- rises with every connection, whatever the wall clock does
);
CREATE INDEX player_by_name ON player (name);

CREATE TABLE token (
    id         INTEGER PRIMARY KEY,
    name       TEXT NOT NULL COLLATE NOCASE,
    hash       BLOB NOT NULL, -- SHA-256
    created_at TEXT NOT NULL,
    revoked_at TEXT
);
CREATE UNIQUE INDEX one_token_for_a_name ON token (name) WHERE revoked_at IS NULL;

CREATE TABLE tournament (
    seq        INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    name       TEXT NOT NULL,
    game       TEXT NOT NULL,
    format     TEXT NOT NULL,
    clock      TEXT NOT NULL,
    seed       INTEGER NOT NULL,
    status     TEXT NOT NULL,
    failure    TEXT,
    created_at TEXT NOT NULL,
    launch     TEXT, -- JSON; set if `run` made the tournament, and never served
    rules      TEXT NOT NULL -- JSON
);
CREATE INDEX tournament_by_game ON tournament (game);
CREATE UNIQUE INDEX one_ladder_for_a_game ON tournament (game) WHERE format = 'ladder';

CREATE TABLE entrant (
    tournament INTEGER NOT NULL REFERENCES tournament,
    rank       INTEGER NOT NULL, -- the starting rank, from 0
    state      TEXT NOT NULL, -- JSON
    PRIMARY KEY (tournament, rank)
) WITHOUT ROWID;

-- Running counts for each meeting of two entrants, written in the same transaction as its games.
-- Standings and start-up read these, so their cost does not grow with the games stored.
CREATE TABLE encounter (
    tournament INTEGER NOT NULL REFERENCES tournament,
    id         INTEGER NOT NULL,
    round      INTEGER NOT NULL,
    a          INTEGER NOT NULL, -- starting ranks
    b          INTEGER,
    settled    INTEGER NOT NULL, -- every pair numbered below this is complete
    played_to  INTEGER NOT NULL, -- no pair from this number on has a game
    progress   TEXT NOT NULL, -- JSON
    PRIMARY KEY (tournament, id)
) WITHOUT ROWID;

CREATE TABLE game (
    seq           INTEGER PRIMARY KEY,
    id            TEXT NOT NULL UNIQUE,
    tournament    INTEGER NOT NULL REFERENCES tournament,
    encounter     INTEGER NOT NULL,
    pair          INTEGER NOT NULL, -- the index of its opening
    leg           INTEGER NOT NULL, -- which game of the pair: 0 or 1
    pair_id       TEXT NOT NULL,
    player0       INTEGER NOT NULL REFERENCES player,
    player1       INTEGER NOT NULL REFERENCES player,
    result        TEXT NOT NULL,
    reason        TEXT NOT NULL,
    truncated     INTEGER NOT NULL, -- bit n: the clock cut short a fixed-depth search of seat n
    opening_plies INTEGER NOT NULL,
    opening_key   INTEGER NOT NULL,
    repeat        INTEGER NOT NULL,
    plies         INTEGER NOT NULL,
    clock         TEXT NOT NULL,
    started_at    TEXT NOT NULL,
    finished_at   TEXT NOT NULL,
    detail        TEXT NOT NULL,
    moves         TEXT NOT NULL, -- separated by spaces
    times_us      TEXT NOT NULL, -- JSON arrays with an entry for each ply after the opening
    credits_us    TEXT NOT NULL,
    infos         TEXT,
    log           TEXT, -- the loser's
    UNIQUE (tournament, encounter, pair, leg)
);
-- Each index ends in `seq`, so each filter can read its newest games first and stop.
CREATE INDEX game_by_tournament ON game (tournament);
CREATE INDEX game_by_player0 ON game (player0);
CREATE INDEX game_by_player1 ON game (player1);
CREATE INDEX game_by_ending ON game (reason, result);
CREATE INDEX game_by_time ON game (finished_at);

CREATE TABLE attempt (
    seq         INTEGER PRIMARY KEY,
    id          TEXT NOT NULL UNIQUE,
    tournament  INTEGER NOT NULL REFERENCES tournament,
    encounter   INTEGER NOT NULL,
    pair        INTEGER NOT NULL, -- the index among the contest's levels
    player      INTEGER NOT NULL REFERENCES player,
    level       INTEGER NOT NULL, -- the number in its file
    title       TEXT NOT NULL,
    reason      TEXT NOT NULL,
    moves       INTEGER, -- null unless solved, as are `pushes` and `solution`
    pushes      INTEGER,
    time_us     INTEGER NOT NULL,
    credit_us   INTEGER NOT NULL,
    started_at  TEXT NOT NULL,
    finished_at TEXT NOT NULL,
    detail      TEXT NOT NULL,
    info        TEXT,
    log         TEXT,
    solution    TEXT,
    UNIQUE (tournament, encounter, pair)
);

CREATE TABLE rating_point (
    tournament INTEGER NOT NULL REFERENCES tournament,
    player     INTEGER NOT NULL REFERENCES player,
    pairs      INTEGER NOT NULL,
    at         TEXT NOT NULL,
    elo        REAL NOT NULL,
    elo_low    REAL NOT NULL,
    elo_high   REAL NOT NULL,
    PRIMARY KEY (tournament, player, pairs)
) WITHOUT ROWID;

CREATE VIEW games AS
SELECT g.id, t.id AS tournament_id, g.pair_id, t.game, p0.label AS bot0, p1.label AS bot1, g.result, g.reason,
       g.detail, g.log, g.plies, g.opening_plies, g.moves, g.started_at, g.finished_at, g.repeat
FROM game g
JOIN tournament t ON t.seq = g.tournament
JOIN player p0 ON p0.id = g.player0
JOIN player p1 ON p1.id = g.player1;

CREATE VIEW results AS
SELECT id AS game_id, tournament_id, pair_id, game, bot0 AS bot, bot1 AS opponent, 0 AS seat,
       CASE result WHEN '1-0' THEN 1.0 WHEN '0-1' THEN 0.0 ELSE 0.5 END AS score, reason, finished_at
FROM games
UNION ALL
SELECT id, tournament_id, pair_id, game, bot1, bot0, 1,
       CASE result WHEN '1-0' THEN 0.0 WHEN '0-1' THEN 1.0 ELSE 0.5 END, reason, finished_at
FROM games;

CREATE VIEW moves AS
SELECT game_id, ply, ply % 2 AS seat, move,
       json_extract(times_us, path) / 1000.0 AS time_ms,
       json_extract(credits_us, path) / 1000.0 AS credit_ms,
       json_extract(infos, path) AS info
FROM (
    SELECT g.id AS game_id, m.key AS ply, m.value AS move, g.times_us, g.credits_us, g.infos,
           CASE WHEN m.key >= g.opening_plies THEN '$[' || (m.key - g.opening_plies) || ']' ELSE '$.none' END AS path
    FROM game g, json_each('[' || replace(json_quote(g.moves), ' ', '","') || ']') m
    WHERE g.plies > 0
);

CREATE VIEW tournaments AS
SELECT id, name, game, format, clock, seed, status, created_at FROM tournament;

CREATE VIEW attempts AS
SELECT a.id, t.id AS tournament_id, p.label AS bot, a.level, a.title, a.moves IS NOT NULL AS solved, a.reason,
       a.detail, a.solution, a.moves, a.pushes, a.time_us / 1000.0 AS time_ms, a.finished_at
FROM attempt a
JOIN tournament t ON t.seq = a.tournament
JOIN player p ON p.id = a.player;

CREATE VIEW rating_history AS
SELECT t.id AS tournament_id, t.game, p.label AS bot, r.at, r.pairs, r.elo, r.elo_low, r.elo_high
FROM rating_point r
JOIN tournament t ON t.seq = r.tournament
JOIN player p ON p.id = r.player;

PRAGMA user_version = 1;
