// A bot for the tests: `node bot.js NAME PAUSE_MS`. It plays at random, and says something that looks like markup.

import { createInterface } from "node:readline";

const [name, pause] = process.argv.slice(2);
const send = (message) => console.log(JSON.stringify(message));

send({ type: "hello", protocol: 1, name });
for await (const line of createInterface({ input: process.stdin })) {
  const { type, game_id, ply, legal } = JSON.parse(line);
  if (type !== "turn") continue;
  const move = legal[Math.floor(Math.random() * legal.length)];
  const info = { score: ply - 3, "<i>key</i>": "<img src=x onerror=alert(1)>" };
  setTimeout(() => send({ type: "move", game_id, ply, move, info }), Number(pause));
}
