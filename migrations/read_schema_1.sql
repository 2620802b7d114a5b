-- Temporary views that show a database of schema 1 as the migrations would leave it. SQLite looks among a connection's
-- temporary names first, so these hide the file's own tables, and the store needs no second set of queries.
--
-- SQLite reaches the indexes behind a UNION ALL only if each column has the same affinity in every part. The casts give
-- a column one, and a `+` takes it away.

PRAGMA temp_store = MEMORY;

-- Attempts are numbered far above the games, as an arbiter of the earlier release may be adding to those.
-- This is a table so that an attempt can be found by its number without a scan.
CREATE TEMP TABLE attempt_number (game INTEGER PRIMARY KEY, attempt INTEGER NOT NULL UNIQUE);
INSERT INTO attempt_number SELECT (1 << 40) + seq, seq FROM main.attempt;

CREATE TEMP VIEW game AS
SELECT seq, id, tournament, encounter, pair, leg, pair_id, 2 AS seats, result, reason, opening_plies, opening_key, repeat,
       plies, started_at, finished_at, detail, NULL AS stats, times_us, credits_us, infos, NULL AS movers,
       iif(plies = 0, '[]', '[' || replace(json_quote(moves), ' ', '","') || ']') AS moves
FROM main.game
UNION ALL
SELECT n.game, id, tournament, encounter, pair, CAST(0 AS INTEGER), id, 1,
       CAST(iif(moves IS NULL, 'unsolved', 'solved') AS TEXT), reason,
       CAST(0 AS INTEGER), CAST(0 AS INTEGER), CAST(0 AS INTEGER), CAST(moves IS NOT NULL AS INTEGER),
       started_at, finished_at, detail, iif(moves IS NULL, NULL, json_object('moves', moves, 'pushes', pushes)),
       CAST(json_array(time_us) AS TEXT), CAST(json_array(credit_us) AS TEXT), CAST('[' || info || ']' AS TEXT), NULL,
       iif(moves IS NULL, '[]', json_array(solution))
FROM attempt_number n JOIN main.attempt a ON a.seq = n.attempt;

CREATE TEMP VIEW seat AS
SELECT seq AS game, CAST(0 AS INTEGER) AS seat, player0 AS player, iif(result = '0-1', 2, 1) AS place,
       CASE result WHEN '0-1' THEN 0.0 WHEN '1/2-1/2' THEN 0.5 ELSE 1.0 END AS score,
       iif(result = '0-1' AND reason != 'normal', reason, NULL) AS fault, truncated & 1 AS truncated, clock,
       iif(result = '0-1', log, NULL) AS log, CAST(NULL AS TEXT) AS refused_move
FROM main.game
UNION ALL
SELECT seq, CAST(1 AS INTEGER), player1, iif(result = '1-0', 2, 1),
       CASE result WHEN '1-0' THEN 0.0 WHEN '1/2-1/2' THEN 0.5 ELSE 1.0 END,
       iif(result = '1-0' AND reason != 'normal', reason, NULL), truncated >> 1, clock,
       iif(result = '1-0', log, NULL), CAST(NULL AS TEXT)
FROM main.game
UNION ALL
SELECT n.game, CAST(0 AS INTEGER), a.player, 1, iif(a.moves IS NULL, 0.0, 1.0), iif(a.moves IS NULL, a.reason, NULL), 0,
       t.clock, +a.log, CAST(NULL AS TEXT)
FROM attempt_number n JOIN main.attempt a ON a.seq = n.attempt JOIN main.tournament t ON t.seq = a.tournament;

CREATE TEMP VIEW encounter AS
SELECT tournament, id, round, iif(b IS NULL, json_array(a), json_array(a, b)) AS sides, settled, played_to, progress
FROM main.encounter;

-- Without the lines of books, which only an arbiter reads, and it upgrades the file first.
CREATE TEMP VIEW opening AS
SELECT t.seq AS tournament, entry.key AS number, '' AS moves, entry.value ->> '$.number' AS start_number,
       entry.value ->> '$.level.title' AS start_title,
       (SELECT group_concat(value, char(10) ORDER BY key) FROM json_each(entry.value, '$.level.level')) AS start
FROM main.tournament t, json_each(t.rules, '$.levels') entry
WHERE t.format = 'contest';

CREATE TEMP VIEW tournament AS
SELECT seq, id, name, game, format, clock, seed, status, failure, created_at, launch, json_set(
    json_remove(rules, '$.book', '$.levels'),
    '$.seats', iif(format = 'contest', 1, 2),
    '$.book_size', json_array_length(rules, '$.book') + json_array_length(rules, '$.levels')
) AS rules
FROM main.tournament;

CREATE TEMP VIEW entrant AS
SELECT tournament, rank,
       iif(state ->> '$.withdrawn' = 'the admin withdrew it', json_set(state, '$.banned', json('true')), state) AS state
FROM main.entrant;

CREATE TEMP TABLE referee_game (game INTEGER PRIMARY KEY, seed, secret, last_frame, frames);
CREATE TEMP TABLE submission (id, name, version, filename, sha256, size, status, created_at, finished_at, games, log);
CREATE TEMP TABLE archive (submission, bytes);
CREATE TEMP TABLE person (name, columns);
CREATE TEMP VIEW token AS SELECT *, 0 AS is_worker FROM main.token;
CREATE TEMP VIEW player AS SELECT *, 0 AS is_house FROM main.player;
