// A referee's game in a real browser: live frames, and the replay.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Arbiter, eventually, launchBrowser, nodeCommand, withPage } from "./support.js";

const BOTS = ["a", "b", "c", "d"];

let browser, arbiter;
const inBrowser = (work, options) => withPage(browser, arbiter, work, options);

before(async () => {
  arbiter = await Arbiter.start("--referee", nodeCommand("referee.js"));
  BOTS.forEach((name) => arbiter.program(name, 0));
  arbiter.program("slow", 700);
  browser = await launchBrowser();
});

after(async () => {
  await browser?.close();
  await arbiter?.stop();
});

/** Waits until the browser has drawn the referee's picture of `round` inside `parent`. */
function showsRound(page, parent, round) {
  const widths = () =>
    page.locator(`${parent} .board img`).evaluateAll((images) => images.map((image) => image.naturalWidth));
  return eventually(`the picture of round ${round}`, async () => (await widths()).includes(10 + round));
}

test("a replay moves a whole simultaneous step at a time, and its pictures run no script", () =>
  inBrowser(async (page) => {
    const tournament = await arbiter.play({ game: "rounds", bots: BOTS, pairs: 1 });
    const [game] = (await arbiter.api(`/games?tournament=${tournament}`)).games;
    await page.goto(`/games/${game.id}`);
    await showsRound(page, ".stage", 3);
    const byPlace = [1, 3, 2, 0].map((seat) => game.bots[seat]);
    assert.deepEqual(await page.locator(".placings .bot").allTextContents(), byPlace);
    assert.deepEqual(await page.locator(".stage .score").allTextContents(), ["1", "4", "2.5", "3"]);

    await page.keyboard.press("ArrowLeft");
    await showsRound(page, ".stage", 2);
    assert.equal(await page.locator(".board-text").textContent(), "<b>round 2</b>");
    await page.locator('.moves [data-ply="2"]').click();
    await showsRound(page, ".stage", 1);
    assert.equal(await page.locator(".note p").textContent(), "Plies 0 to 3");
    await page.keyboard.press("ArrowRight");
    await page.waitForURL(/\?ply=8$/);
  }));

test("the front page shows the frames of a game in play", () =>
  inBrowser(async (page) => {
    await page.goto("/");
    const id = await arbiter.create({ game: "rounds", bots: ["slow", "a", "b", "c"], pairs: 100 });
    for (const round of [1, 2]) await showsRound(page, ".card:has(.to-move)", round);
    await arbiter.api(`/tournaments/${id}`, "DELETE");
  }));
