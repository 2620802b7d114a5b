-- A game has any number of seats, so a Sokoban attempt is a game too. Books and levels leave the `rules` JSON.
-- A "pair" is a set of games on one opening, and an "encounter" is a pairing of entrants.

DROP VIEW results;
DROP VIEW games;
DROP VIEW moves;
DROP VIEW attempts;
DROP INDEX game_by_tournament;
DROP INDEX game_by_player0;
DROP INDEX game_by_player1;
DROP INDEX game_by_ending;
DROP INDEX game_by_time;
ALTER TABLE game RENAME TO old_game;
ALTER TABLE encounter RENAME TO old_encounter;

-- The openings that a tournament was given: the lines of a book, or a contest's levels.
CREATE TABLE opening (
    tournament   INTEGER NOT NULL REFERENCES tournament,
    number       INTEGER NOT NULL, -- from 0
    moves        TEXT NOT NULL, -- separated by spaces
    start_number INTEGER, -- a level's number in its file; null if the game starts from its own position, as are the next two
    start_title  TEXT,
    start        TEXT,
    PRIMARY KEY (tournament, number)
) WITHOUT ROWID;

-- Running counts for each pairing, written in the same transaction as its games.
-- Standings and start-up read these, so their cost does not grow with the games stored.
CREATE TABLE encounter (
    tournament INTEGER NOT NULL REFERENCES tournament,
    id         INTEGER NOT NULL,
    round      INTEGER NOT NULL,
    sides      TEXT NOT NULL, -- JSON array of starting ranks
    settled    INTEGER NOT NULL, -- every set numbered below this is complete
    played_to  INTEGER NOT NULL, -- no set from this number on has a game
    progress   TEXT NOT NULL, -- JSON
    PRIMARY KEY (tournament, id)
) WITHOUT ROWID;

CREATE TABLE game (
    seq           INTEGER PRIMARY KEY,
    id            TEXT NOT NULL UNIQUE,
    tournament    INTEGER NOT NULL REFERENCES tournament,
    encounter     INTEGER NOT NULL,
    pair          INTEGER NOT NULL, -- the number of its set, which is the index of its opening
    leg           INTEGER NOT NULL, -- which game of the set, from 0
    pair_id       TEXT NOT NULL,
    seats         INTEGER NOT NULL,
    result        TEXT NOT NULL,
    reason        TEXT NOT NULL,
    opening_plies INTEGER NOT NULL,
    opening_key   INTEGER NOT NULL,
    repeat        INTEGER NOT NULL,
    plies         INTEGER NOT NULL,
    started_at    TEXT NOT NULL,
    finished_at   TEXT NOT NULL,
    detail        TEXT NOT NULL,
    stats         TEXT, -- JSON object: what the rules measured
    times_us      TEXT NOT NULL, -- JSON arrays with an entry for each turn after the opening
    credits_us    TEXT NOT NULL,
    infos         TEXT,
    movers        TEXT, -- JSON array: the seat of each ply; null if the seats take turns from seat 0 on
    moves         TEXT NOT NULL, -- JSON array; last, because a solution can be long
    UNIQUE (tournament, encounter, pair, leg)
);

CREATE TABLE seat (
    game      INTEGER NOT NULL REFERENCES game,
    seat      INTEGER NOT NULL,
    player    INTEGER NOT NULL REFERENCES player,
    place     INTEGER NOT NULL, -- 1 is the best, and ties share a place
    score     REAL NOT NULL,
    fault     TEXT, -- the reason, if it forfeited
    truncated INTEGER NOT NULL, -- whether the clock cut short a search of fixed depth
    clock     TEXT NOT NULL,
    log       TEXT,
    refused_move TEXT, -- the start of the move that it forfeited by
    PRIMARY KEY (game, seat)
) WITHOUT ROWID;

-- What the seats of one player add up to against each opponent, written in the same transaction as their games.
CREATE TABLE seat_total (
    player     INTEGER NOT NULL,
    tournament INTEGER NOT NULL,
    opponent   INTEGER NOT NULL, -- 0 if it played alone
    seat       INTEGER NOT NULL,
    outcome    INTEGER NOT NULL, -- 0, 1 or 2 for a worse, the same or a better place; alone, 0 if it forfeited and else 2
    fault      TEXT NOT NULL, -- empty unless it forfeited
    seats      INTEGER NOT NULL,
    games      INTEGER NOT NULL,
    scores     REAL NOT NULL,
    places     INTEGER NOT NULL,
    last_game  INTEGER NOT NULL,
    PRIMARY KEY (player, tournament, opponent, seat, outcome, fault)
) WITHOUT ROWID;

-- What a game of a referee program has beside its moves.
CREATE TABLE referee_game (
    game       INTEGER PRIMARY KEY REFERENCES game,
    seed       INTEGER NOT NULL,
    secret     INTEGER NOT NULL,
    last_frame TEXT NOT NULL, -- JSON; apart, so that it can be read without the others
    frames     TEXT NOT NULL -- JSON array of the others
);

-- Code that was handed in.
CREATE TABLE submission (
    id          TEXT PRIMARY KEY,
    name        TEXT NOT NULL COLLATE NOCASE,
    version     INTEGER NOT NULL,
    filename    TEXT,
    sha256      TEXT NOT NULL,
    size        INTEGER NOT NULL,
    status      TEXT NOT NULL,
    created_at  TEXT NOT NULL,
    finished_at TEXT, -- when it became ready, or failed
    games       TEXT, -- JSON array: the games in its hello, if it named any
    log         TEXT NOT NULL,
    UNIQUE (name, version)
);

-- Apart, so that a change of status does not write the archive again.
CREATE TABLE archive (
    submission TEXT PRIMARY KEY REFERENCES submission,
    bytes      BLOB NOT NULL
);

-- The class list, in its order. It is private to the operator.
CREATE TABLE person (
    name    TEXT NOT NULL COLLATE NOCASE UNIQUE, -- that of the person's bot
    columns TEXT NOT NULL -- JSON array of [header, cell]
);

ALTER TABLE token ADD COLUMN is_worker INTEGER NOT NULL DEFAULT 0;
ALTER TABLE player ADD COLUMN is_house INTEGER NOT NULL DEFAULT 0;

INSERT INTO game
SELECT seq, id, tournament, encounter, pair, leg, pair_id, 2, result, reason, opening_plies, opening_key, repeat, plies,
       started_at, finished_at, detail, NULL, times_us, credits_us, infos, NULL,
       iif(plies = 0, '[]', '[' || replace(json_quote(moves), ' ', '","') || ']')
FROM old_game ORDER BY seq;

INSERT INTO seat (game, seat, player, place, score, fault, truncated, clock, log)
SELECT g.seq, s.seat, iif(s.seat, g.player1, g.player0), iif(g.result = s.loss, 2, 1),
       CASE g.result WHEN s.loss THEN 0.0 WHEN '1/2-1/2' THEN 0.5 ELSE 1.0 END,
       iif(g.result = s.loss AND g.reason != 'normal', g.reason, NULL),
       (g.truncated >> s.seat) & 1, g.clock, iif(g.result = s.loss, g.log, NULL)
FROM old_game g CROSS JOIN (SELECT 0 AS seat, '0-1' AS loss UNION ALL SELECT 1, '1-0') s;

-- Games keep their numbers, which clients hold as cursors, and attempts follow them.
INSERT INTO game
SELECT (SELECT coalesce(max(seq), 0) FROM old_game) + seq, id, tournament, encounter, pair, 0, id, 1,
       iif(moves IS NULL, 'unsolved', 'solved'), reason, 0, 0, 0, moves IS NOT NULL, started_at, finished_at, detail,
       iif(moves IS NULL, NULL, json_object('moves', moves, 'pushes', pushes)),
       json_array(time_us), json_array(credit_us), '[' || info || ']', NULL,
       iif(moves IS NULL, '[]', json_array(solution))
FROM attempt ORDER BY seq;

INSERT INTO seat (game, seat, player, place, score, fault, truncated, clock, log)
SELECT (SELECT coalesce(max(seq), 0) FROM old_game) + a.seq, 0, a.player, 1, a.moves IS NOT NULL,
       iif(a.moves IS NULL, a.reason, NULL), 0, t.clock, a.log
FROM attempt a JOIN tournament t ON t.seq = a.tournament;

INSERT INTO seat_total
SELECT s.player, g.tournament, coalesce(o.player, 0), s.seat,
       coalesce(1 + sign(o.place - s.place), iif(s.fault IS NULL, 2, 0)), coalesce(s.fault, ''),
       g.seats, count(*), total(s.score), sum(s.place), max(g.seq)
FROM game g CROSS JOIN seat s ON s.game = g.seq LEFT JOIN seat o ON o.game = g.seq AND o.player != s.player
GROUP BY 1, 2, 3, 4, 5, 6;

INSERT INTO encounter
SELECT tournament, id, round, iif(b IS NULL, json_array(a), json_array(a, b)), settled, played_to, progress
FROM old_encounter;

INSERT INTO opening
SELECT t.seq, line.key, line.value, NULL, NULL, NULL FROM tournament t, json_each(t.rules, '$.book') line;

INSERT INTO opening
SELECT t.seq, entry.key, '', entry.value ->> '$.number', entry.value ->> '$.level.title',
       (SELECT group_concat(value, char(10) ORDER BY key) FROM json_each(entry.value, '$.level.level'))
FROM tournament t, json_each(t.rules, '$.levels') entry;

UPDATE tournament SET rules = json_set(
    json_remove(rules, '$.book', '$.levels'),
    '$.seats', iif(format = 'contest', 1, 2),
    '$.book_size', json_array_length(rules, '$.book') + json_array_length(rules, '$.levels')
);

-- Schema 1 marked the ban of a whole name only by this cause.
UPDATE entrant SET state = json_set(state, '$.banned', json('true')) WHERE state ->> '$.withdrawn' = 'the admin withdrew it';

DROP TABLE old_game;
DROP TABLE old_encounter;
DROP TABLE attempt;

-- Each index ends in the game's number, so each filter can read its newest games first and stop.
CREATE INDEX game_by_tournament ON game (tournament);
CREATE INDEX game_by_ending ON game (reason, result);
CREATE INDEX game_by_time ON game (finished_at);
CREATE INDEX game_without_two_seats ON game (seq) WHERE seats != 2;
CREATE INDEX seat_by_player ON seat (player);
-- The end of an id is random. Indexed by itself, it would have each game write a page of its own, so games are indexed
-- in blocks of 512, and a search looks into each block.
CREATE INDEX game_by_end_of_id ON game (seq >> 9, substr(id, -4));

-- Every computed column is cast, since other programs take a column's type from its declaration.

CREATE VIEW games AS
SELECT g.id, t.id AS tournament_id, g.pair_id, t.game, p0.label AS bot0, p1.label AS bot1, g.result, g.reason,
       g.detail, CAST(coalesce(s0.log, s1.log) AS TEXT) AS log, g.plies, g.opening_plies,
       CAST((SELECT coalesce(group_concat(value, ' '), '') FROM json_each(g.moves)) AS TEXT) AS moves,
       g.started_at, g.finished_at, g.repeat
FROM game g
JOIN tournament t ON t.seq = g.tournament
JOIN seat s0 ON (s0.game, s0.seat) = (g.seq, 0)
JOIN seat s1 ON (s1.game, s1.seat) = (g.seq, 1)
JOIN player p0 ON p0.id = s0.player
JOIN player p1 ON p1.id = s1.player
WHERE g.seats = 2;

CREATE VIEW results AS
SELECT id AS game_id, tournament_id, pair_id, game, bot, opponent, CAST(seat AS INTEGER) AS seat,
       CAST(CASE result WHEN win THEN 1.0 WHEN '1/2-1/2' THEN 0.5 ELSE 0.0 END AS REAL) AS score, reason, finished_at
FROM (
    SELECT *, bot0 AS bot, bot1 AS opponent, 0 AS seat, '1-0' AS win FROM games
    UNION ALL
    SELECT *, bot1, bot0, 1, '0-1' FROM games
);

CREATE VIEW attempts AS
SELECT g.id, t.id AS tournament_id, p.label AS bot, o.start_number AS level, o.start_title AS title,
       CAST(g.result = 'solved' AS INTEGER) AS solved, g.reason, g.detail, CAST(g.moves ->> 0 AS TEXT) AS solution,
       CAST(g.stats ->> 'moves' AS INTEGER) AS moves, CAST(g.stats ->> 'pushes' AS INTEGER) AS pushes,
       CAST((g.times_us ->> 0) / 1000.0 AS REAL) AS time_ms, g.finished_at
FROM game g
JOIN tournament t ON t.seq = g.tournament
JOIN opening o ON (o.tournament, o.number) = (g.tournament, g.pair)
JOIN seat s ON (s.game, s.seat) = (g.seq, 0)
JOIN player p ON p.id = s.player
WHERE g.seats != 2 AND g.result IN ('solved', 'unsolved');

CREATE VIEW all_games AS
SELECT g.id, t.id AS tournament_id, g.pair_id, t.game, CAST(g.seats AS INTEGER) AS seats,
       CAST((SELECT json_group_array(label) FROM (
           SELECT p.label FROM seat s JOIN player p ON p.id = s.player WHERE s.game = g.seq ORDER BY s.seat
       )) AS TEXT) AS bots,
       g.result, g.reason, g.detail, g.plies, g.opening_plies, CAST(g.moves AS TEXT) AS moves,
       g.started_at, g.finished_at, g.repeat,
       CAST((SELECT o.start FROM opening o
             WHERE o.tournament = t.seq AND o.number = g.pair % (t.rules ->> '$.book_size')) AS TEXT) AS start
FROM game g JOIN tournament t ON t.seq = g.tournament;

-- SQLite finds an item of an array by passing all before it. So in a long game the arrays are first joined into one.
CREATE VIEW all_moves AS
SELECT game_id, CAST(ply AS INTEGER) AS ply,
       CAST(coalesce(iif(is_long, item ->> 1, movers ->> ply), ply % seats) AS INTEGER) AS seat,
       CAST(iif(is_long, item ->> 0, item) AS TEXT) AS move,
       CAST(iif(is_long, item ->> 2, json_extract(times_us, path)) / 1000.0 AS REAL) AS time_ms,
       CAST(iif(is_long, item ->> 3, json_extract(credits_us, path)) / 1000.0 AS REAL) AS credit_ms,
       CAST(iif(is_long, item ->> 4, json_extract(infos, path)) AS TEXT) AS info
FROM (
    SELECT g.id AS game_id, g.seats, g.plies > 400 AS is_long, m.key AS ply, m.value AS item,
           g.movers, g.times_us, g.credits_us, g.infos,
           CASE WHEN m.key >= g.opening_plies THEN '$[' || (m.key - g.opening_plies) || ']' ELSE '$.none' END AS path
    FROM game g, json_each(iif(g.plies <= 400, g.moves, (
        SELECT json_group_array(json_array(move, mover, time, credit, info)) FROM (
            SELECT max(move) AS move, max(mover) AS mover, max(time) AS time, max(credit) AS credit, max(info) AS info
            FROM (SELECT key, value AS move, NULL AS mover, NULL AS time, NULL AS credit, NULL AS info
                  FROM json_each(g.moves)
                  UNION ALL SELECT key, NULL, value, NULL, NULL, NULL FROM json_each(g.movers)
                  UNION ALL SELECT key + g.opening_plies, NULL, NULL, value, NULL, NULL FROM json_each(g.times_us)
                  UNION ALL SELECT key + g.opening_plies, NULL, NULL, NULL, value, NULL FROM json_each(g.credits_us)
                  UNION ALL SELECT key + g.opening_plies, NULL, NULL, NULL, NULL, value FROM json_each(g.infos))
            WHERE key < g.plies GROUP BY key ORDER BY key
        )
    ))) m
);

CREATE VIEW moves AS
SELECT m.* FROM game g CROSS JOIN all_moves m ON m.game_id = g.id WHERE g.seats = 2;

CREATE VIEW placings AS
SELECT g.id AS game_id, t.id AS tournament_id, g.pair_id, t.game, p.label AS bot, s.seat, s.place, s.score, s.fault,
       s.clock
FROM game g
JOIN tournament t ON t.seq = g.tournament
JOIN seat s ON s.game = g.seq
JOIN player p ON p.id = s.player;

CREATE VIEW submissions AS
SELECT id, CAST(name || '@' || version AS TEXT) AS bot, name, version, filename, sha256, size, status, created_at,
       finished_at, log
FROM submission;

-- Each match or sequential test of two bots, from its running counts. Not every SQLite has a logarithm, so Elo is summed
-- as the series ln(s/(1 - s)) = 2(x + x^3/3 + x^5/5 + ...) for x = 2s - 1, with s kept within [0.001, 0.999].
CREATE VIEW tests AS
SELECT id, name, game, clock, status, created_at,
       CAST(first ->> '$.player' AS TEXT) AS bot, CAST(second ->> '$.player' AS TEXT) AS opponent,
       CAST(first ->> '$.builds[#-1]' AS TEXT) AS build, CAST(second ->> '$.builds[#-1]' AS TEXT) AS opponent_build,
       CAST(games AS INTEGER) AS games, CAST(pairs AS INTEGER) AS pairs, CAST(points / pairs AS REAL) AS score,
       CAST((WITH RECURSIVE series (n, power, square) AS (
                 SELECT 1, x, x * x FROM (SELECT max(-0.998, min(0.998, 2 * points / pairs - 1)) AS x)
                 UNION ALL
                 SELECT n + 2, power * square, square FROM series WHERE abs(power) > 1e-9)
             SELECT round(347.43558552 * sum(power / n), 2) FROM series) AS REAL) AS elo,
       CAST(rules ->> '$.sprt.elo0' AS REAL) AS elo0, CAST(rules ->> '$.sprt.elo1' AS REAL) AS elo1,
       CAST(coalesce(verdict, iif(status = 'finished' AND rules ->> '$.sprt' IS NOT NULL, 'inconclusive', NULL))
            AS TEXT) AS verdict
FROM (
    SELECT t.id, t.name, t.game, t.clock, t.status, t.created_at, t.rules, a.state AS first, b.state AS second,
           (SELECT total(progress ->> '$.g[0]') + total(progress ->> '$.g[1]') + total(progress ->> '$.g[2]')
                   + total(progress ->> '$.a') FROM encounter WHERE tournament = t.seq) AS games,
           (SELECT max(progress ->> '$.q.verdict') FROM encounter WHERE tournament = t.seq) AS verdict,
           -- `t` counts the pairs by the first bot's half-points in each of their games.
           (SELECT sum(y.value) FROM encounter, json_each(progress, '$.t') x, json_each(x.value) y
            WHERE tournament = t.seq) AS pairs,
           (SELECT sum(y.value * (x.key + y.key)) / 4.0 FROM encounter, json_each(progress, '$.t') x, json_each(x.value) y
            WHERE tournament = t.seq) AS points
    FROM tournament t
    JOIN entrant a ON (a.tournament, a.rank) = (t.seq, 0)
    JOIN entrant b ON (b.tournament, b.rank) = (t.seq, 1)
    WHERE t.format != 'ladder' AND t.rules ->> '$.tuning' IS NULL AND t.rules ->> '$.is_friendly' IS NULL
      AND NOT EXISTS (SELECT 1 FROM entrant WHERE (tournament, rank) = (t.seq, 2))
);

PRAGMA user_version = 2;
