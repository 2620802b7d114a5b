import process from "node:process";

/**
 * @typedef {object} Turn
 * @property {string} game The game and its options.
 * @property {number} seat The bot's seat, counted from 0.
 * @property {Record<string, unknown>} state The position.
 * @property {string[]} legal The moves to choose from.
 * @property {number} time_ms The most that this move may take.
 */

/**
 * Returns one of `turn.legal`.
 * @param {Turn} turn
 * @param {Record<string, unknown>} info
 * @returns {string}
 */
function choose(turn, info) {
  // The most that this move may take. Under a clock such as 10s+100ms, it has to last the whole game.
  const timeMs = turn.time_ms;
  // The info is stored with the move. A search would add `depth`, `score` and `nodes`.
  info.note = `a random move, with ${timeMs} ms left`;
  return turn.legal[Math.floor(Math.random() * turn.legal.length)];
}

/** @param {object} message */
function send(message) {
  process.stdout.write(JSON.stringify(message) + "\n");
}

// Add `games: ["connect4"]` to play only some games.
send({ type: "hello", protocol: 1, name: "starter", version: "1", ready: true });

// Not `node:readline`, which also ends a line at characters that a player's name may hold.
let unfinished = "";
for await (const chunk of process.stdin.setEncoding("utf8")) {
  const lines = (unfinished + chunk).split("\n");
  unfinished = lines.pop() ?? "";
  for (const message of lines.map((line) => JSON.parse(line))) {
    if (message.type === "game_start") {
      // No clock runs until this is sent, so get ready for the game here.
      send({ type: "ready", game_id: message.game_id });
    } else if (message.type === "turn") {
      /** @type {Record<string, unknown>} */
      const info = {};
      const move = choose(message, info);
      send({ type: "move", game_id: message.game_id, ply: message.ply, move, info });
    }
  }
}
