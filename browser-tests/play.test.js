// Playing against bots in a real browser.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { Arbiter, eventually, launchBrowser, withPage } from "./support.js";

const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
let browser, arbiter;
const inBrowser = (work, options) => withPage(browser, arbiter, work, options);

before(async () => {
  const kuhn = `env PYTHONPATH="${inProject("bot-sdk/python/src")}" python3 "${inProject("examples/referees/kuhn.py")}"`;
  arbiter = await Arbiter.start("--referee", kuhn);
  // It plays the first legal move, so a test knows its answers.
  arbiter.write("first.sh", `${readFileSync(inProject("tests/programs/bot.sh"))}\nhello first; play\n`);
  arbiter.house("sh first.sh");
  browser = await launchBrowser();
  await eventually("the bot", async () => (await arbiter.api("/bots")).bots.length === 1);
});

after(async () => {
  await browser?.close();
  await arbiter?.stop();
});

async function begin(page, game, seat = "0") {
  await page.goto("/play");
  await page.getByRole("link", { name: game, exact: true }).click();
  await page.waitForURL(new RegExp(`game=${game}`));
  if (game !== "sokoban") await page.getByLabel("Your seat").selectOption(seat);
  await page.getByRole("button", { name: `Play ${game}` }).click();
  await page.getByText("Your move", { exact: true }).waitFor();
}

const ply = (page) => page.locator('[name="ply"]').getAttribute("value");

/** Waits for a turn after the one at `lastPly`, and gives its ply, or nothing if the game is over. */
async function nextTurn(page, lastPly) {
  await page.waitForSelector(`main[data-over], [name="ply"]:not([value="${lastPly}"])`, { state: "attached" });
  return (await page.locator("main[data-over]").count()) > 0 ? undefined : ply(page);
}

/** Plays to the end with `move`, and gives the stored game. */
async function playOut(page, move) {
  for (let turn = await ply(page); turn !== undefined; turn = await nextTurn(page, turn)) await move();
  await page.getByRole("link", { name: "Watch the replay" }).click();
  await page.getByText("counts in no rating").waitFor();
  return arbiter.api(`/games/${page.url().split("/").pop()}`);
}

async function clickAMove(page) {
  if ((await page.locator('[data-mark="start"]').count()) > 0) await page.locator('[data-mark="start"]').last().click();
  await page.locator('[data-mark="target"]').last().click();
}

for (const [game, seat] of [
  ["tictactoe", "0"],
  ["connect4", "1"],
  ["nim", "0"],
  ["isolation", "0"],
  ["sith-vs-rebels", "1"],
]) {
  test(`a whole game of ${game} is played by clicks`, () =>
    inBrowser(async (page) => {
      await begin(page, game, seat);
      const stored = await playOut(page, () => clickAMove(page));
      assert.equal(stored.bots[seat], "(guest)");
      assert.match(stored.reason, /normal|max_plies/);
    }));
}

test("in chess only legal squares are marked, a reload resumes, and a promotion asks", () =>
  inBrowser(async (page) => {
    const click = (square) => page.locator(`[data-place="${square}"]`).click();
    const marked = () => page.locator('[data-mark="target"]').evaluateAll((all) => all.map((it) => it.dataset.place));
    const legal = () => page.locator(".legal button").evaluateAll((all) => all.map((it) => it.value));
    await begin(page, "chess");
    await click("g1");
    assert.deepEqual((await marked()).sort(), ["f3", "h3"]);
    await page.reload();

    // A pawn takes whenever it can, and otherwise the one that is furthest goes on.
    for (let turn = await ply(page); ; turn = await nextTurn(page, turn)) {
      const pawns = await page.locator('use[href="#white-pawn"]').evaluateAll((all) => {
        return all.map((it) => "abcdefgh"[(it.x.baseVal.value - 5) / 10] + (8 - (it.y.baseVal.value - 5) / 10));
      });
      const worth = (move) => (pawns.includes(move.slice(0, 2)) ? Number(move[3]) + (move[0] !== move[2]) / 2 : 0);
      const move = (await legal()).sort((one, other) => worth(other) - worth(one))[0];
      await click(move.slice(0, 2));
      await click(move.slice(2, 4));
      if (move.length === 5) break;
    }
    assert.deepEqual(await page.locator("#choices button").allTextContents(), ["Queen", "Rook", "Bishop", "Knight"]);
    await page.getByRole("button", { name: "Knight" }).click();
    await page.locator(".moves li", { hasText: /8n$/ }).waitFor();
    await page.getByRole("button", { name: "Resign" }).click();
    await page.getByText("You lost.").waitFor();
  }));

test("the keyboard alone plays a whole game", () =>
  inBrowser(async (page) => {
    await begin(page, "sith-vs-rebels");
    await page.keyboard.press("ArrowRight");
    const stored = await playOut(page, async () => {
      for (const key of ["ArrowRight", "Enter", "Enter"]) await page.keyboard.press(key);
    });
    assert.match(stored.reason, /normal|max_plies/);
  }));

test("a referee's game has its moves as buttons, and shows one's own card only", () =>
  inBrowser(async (page) => {
    await begin(page, "kuhn", "1");
    assert.equal(await page.locator(".info dd", { hasText: /^[JQKA]$/ }).count(), 1);
    const stored = await playOut(page, () => page.locator(".legal button").first().click());
    assert.equal(stored.reason, "normal");
  }));

test("a level is solved by swipes and arrows, with undo, against the best length", () =>
  inBrowser(
    async (page) => {
      await begin(page, "sokoban");
      const rows = (await page.locator(".warehouse").getAttribute("aria-label")).split("row: ")[1].split(" / ");
      arbiter.write("level.xsb", rows.join("\n"));
      const { solution } = JSON.parse(arbiter.run("solve", "level.xsb", "--bot", "astar", "--json"));
      const ways = { l: ["Left", -60, 0], r: ["Right", 60, 0], u: ["Up", 0, -60], d: ["Down", 0, 60] };
      const steps = [...solution.toLowerCase()].map((letter) => ways[letter]);

      await page.mouse.move(195, 300);
      await page.mouse.down();
      await page.mouse.move(195 + steps[0][1], 300 + steps[0][2]);
      await page.mouse.up();
      await page.getByText(`1 move. The best solution has ${solution.length}.`).waitFor();
      await page.getByRole("button", { name: "Undo" }).click();
      await page.getByText("0 moves.").waitFor();
      for (const [way] of steps) await page.keyboard.press(`Arrow${way}`);
      await page.getByText("There is no shorter solution.").waitFor();
      await page.getByRole("button", { name: "Next level" }).click();
      await page.getByText("level 2").waitFor();
    },
    { viewport: { width: 390, height: 800 } },
  ));

test("a game is played without a script too", () =>
  inBrowser(
    async (page) => {
      await begin(page, "tictactoe");
      await page.getByText("Your moves").click();
      await page.getByRole("button", { name: "b2" }).click();
      await page.locator(".moves li").nth(1).waitFor();
      await page.getByRole("button", { name: "Resign" }).click();
    },
    { javaScriptEnabled: false },
  ));
