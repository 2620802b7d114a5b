// Chomp. A move such as `c2` eats the part of a chocolate bar whose bottom left corner is that square.
// The square `a1` is poisoned, and the seat that has nothing else left to eat loses.

import process from "node:process";

const GAME = { name: "starter", version: "1", seats: [2], options: { width: 7, height: 5 } };
const FILES = "abcdefghijklmnopqrstuvwxyz";

/** Refuses a game's options. The user sees its text, without a stack trace. */
class OptionError extends Error {}

class Chomp {
  /** @param {{seats: number, options: typeof GAME.options, seed: number, secret: number}} start */
  constructor({ options: { width, height } }) {
    if (![width, height].every((size) => Number.isInteger(size) && size >= 2 && size <= 26)) {
      throw new OptionError(`a bar cannot be ${width} by ${height}; use a width and a height from 2 to 26`);
    }
    this.width = width;
    /** The squares left in each row, from the bottom. */
    this.rows = Array.from({ length: height }, () => width);
    this.seat = 0;
  }

  /** Each seat that moves now, with what its bot is shown and may play. The game is over when there is none. */
  turns() {
    const squares = this.rows.flatMap((length, row) => [...FILES.slice(0, length)].map((file) => file + (row + 1)));
    const legal = squares.filter((square) => square !== "a1");
    return legal.length > 0 ? [{ seat: this.seat, state: { rows: this.rows }, legal }] : [];
  }

  /**
   * Plays the move of each seat in `turns`. fairply has checked them against `legal`.
   * @param {{seat: number, move: string}[]} moves
   */
  play([{ move }]) {
    const column = FILES.indexOf(move[0]);
    const firstRow = Number(move.slice(1)) - 1;
    this.rows = this.rows.map((length, row) => (row < firstRow ? length : Math.min(length, column)));
    this.seat = 1 - this.seat;
  }

  /** Each seat's score at the end. Higher is better. */
  result() {
    return {
      scores: this.seat === 0 ? [0, 1] : [1, 0],
      detail: `Seat ${this.seat} is left with the poisoned square.`,
    };
  }

  /** What a spectator sees. */
  frame() {
    const board = this.rows.map((length) => "#".repeat(length).padEnd(this.width, "."));
    board[0] = "x" + board[0].slice(1);
    return { board: board.reverse() };
  }
}

// The rest is the protocol, which is the same for any game.

/** @type {Map<string, Chomp>} */
const games = new Map();

/**
 * The answer to a `start` or a `moves`. An exception ends only that game.
 * @param {any} message
 */
function answer(message) {
  const { game_id } = message;
  try {
    if (message.type === "start") games.set(game_id, new Chomp(message));
    const game = games.get(game_id);
    if (!game) throw new Error(`game ${game_id} is not in play`);
    if (message.type === "moves") game.play(message.moves);
    const turns = game.turns();
    if (turns.length > 0) return { type: "ask", game_id, turns, frame: game.frame() };
    games.delete(game_id);
    return { type: "over", game_id, ...game.result(), frame: game.frame() };
  } catch (error) {
    games.delete(game_id);
    const cause = error instanceof OptionError ? error.message : error instanceof Error ? error.stack : error;
    return { type: "error", game_id, message: String(cause) };
  }
}

/** @param {object} message */
function send(message) {
  process.stdout.write(JSON.stringify(message) + "\n");
}

send({ type: "hello", protocol: 1, role: "referee", ...GAME, slots: 1024 });

// Not `node:readline`, which also ends a line at characters that a move may hold.
let unfinished = "";
for await (const chunk of process.stdin.setEncoding("utf8")) {
  const lines = (unfinished + chunk).split("\n");
  unfinished = lines.pop() ?? "";
  for (const message of lines.map((line) => JSON.parse(line))) {
    if (message.type === "start" || message.type === "moves") send(answer(message));
    else if (message.type === "stop") games.delete(message.game_id);
  }
}
