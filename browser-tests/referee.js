// A referee for the tests: four seats move at once, three times. Each frame is a picture that tries to run a script.

import { createInterface } from "node:readline";

const SEATS = [0, 1, 2, 3];
const rounds = new Map();
const send = (message) => console.log(JSON.stringify(message));

/** The picture is wider in each round. */
const frame = (round) => ({
  text: `<b>round ${round}</b>`,
  svg: `<svg width="${10 + round}" height="10" onload="alert(3)"><script>alert(4)</script><circle r="5"/></svg>`,
});

send({ type: "hello", protocol: 1, role: "referee", name: "rounds", seats: [4], chance: true, slots: 8 });
for await (const line of createInterface({ input: process.stdin })) {
  const { type, game_id } = JSON.parse(line);
  if (type === "stop") continue;
  const round = type === "start" ? 0 : rounds.get(game_id) + 1;
  rounds.set(game_id, round);
  const turns = SEATS.map((seat) => ({ seat, state: round, legal: ["left", "right"] }));
  if (round < 3) send({ type: "ask", game_id, turns, frame: frame(round) });
  else send({ type: "over", game_id, scores: [1, 4, 2.5, 3], frame: frame(round) });
}
