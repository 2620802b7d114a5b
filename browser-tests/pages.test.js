// The web view in a real browser, against a real arbiter.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { Arbiter, eventually, launchBrowser, withPage } from "./support.js";

const MARKUP = "<img src=x onerror=alert(2)>";
const GAMES = ["tictactoe", "connect4", "nim", "isolation", "sith-vs-rebels"];
const LETTERS = {
  ...{ cross: "X", nought: "O", "disc-x": "X", "disc-o": "O" },
  ...{ "knight-0": "0", "knight-1": "1", used: "#", rebel: "R", jedi: "J", sith: "S" },
};

let browser, arbiter;
/** Finished tournaments, by game. */
const played = {};
const inBrowser = (work, options) => withPage(browser, arbiter, work, options);
const atPly = (page, ply) => page.waitForSelector(`.frame[data-ply="${ply}"]`, { state: "attached" });
const firstGame = async (tournament) => (await arbiter.api(`/games?tournament=${tournament}`)).games.at(-1);

before(async () => {
  arbiter = await Arbiter.start();
  ["ab2", "astar"].forEach((bot) => arbiter.house(bot));
  arbiter.program(MARKUP, 0);
  arbiter.program("slow", 400);
  browser = await launchBrowser();
  for (const game of GAMES) played[game] = await arbiter.play({ game, bots: [MARKUP, "ab2"], pairs: 2, name: game });
});

after(async () => {
  await browser?.close();
  await arbiter?.stop();
});

/** The position on the page, read from the shapes that are drawn. */
async function drawn(page) {
  const { heaps, size, pieces } = await page.locator(".stage .board").evaluate((board) => ({
    heaps: [...board.querySelectorAll(".heap")].map((heap) => heap.querySelectorAll(".stone").length),
    size: ["width", "height"].map((side) => board.querySelector(".ground")?.getAttribute(side) / 10),
    pieces: [...board.querySelectorAll(".pieces use")].map((use) => {
      const { x, y, width, height } = use.getBBox();
      return [use.href.baseVal.slice(1), Math.floor((x + width / 2) / 10), Math.floor((y + height / 2) / 10), width];
    }),
  }));
  if (heaps.length > 0) return { heaps };
  const rows = Array.from({ length: size[1] }, () => Array(size[0]).fill("."));
  for (const [shape, x, y, width] of pieces) rows[y][x] = width > 0 ? LETTERS[shape] : "?";
  return { board: rows.map((row) => row.join("")) };
}

/** The final position as `fairply show` prints it. */
function storedFinal(game) {
  const blocks = arbiter.run("show", game.id).split("\n\n");
  const lines = blocks.at(-2).split("\n").slice(1);
  if (game.game === "nim") return { heaps: lines.map((line) => Number(line.match(/: +(\d+)/)[1])) };
  const rows = lines.map((line) => line.trim().split(/\s+/)).slice(0, -1);
  return { board: rows.map((row) => (game.game === "connect4" ? row : row.slice(1)).join("")) };
}

for (const name of GAMES) {
  test(`a replay of ${name} steps by keyboard to the stored final position`, () =>
    inBrowser(async (page) => {
      const game = await firstGame(played[name]);
      await page.goto(`/games/${game.id}`);
      await page.keyboard.press("Home");
      for (let ply = 0; ply < game.moves.length; ply++) {
        await atPly(page, ply);
        if (ply === 0 || ply === game.moves.length - 1) {
          assert.deepEqual(await drawn(page), JSON.parse(arbiter.run("show", game.id, "--turn", `${ply}`)).state);
        }
        await page.keyboard.press("ArrowRight");
      }
      await atPly(page, game.moves.length);
      assert.deepEqual(await drawn(page), storedFinal(game));
      assert.equal(await page.locator(".moves [aria-current]").textContent(), game.moves.at(-1));
      assert.ok((await page.locator(".stage .last").count()) > 0);
    }));
}

test("a replay plays by itself, follows clicks, and keeps its place in the address", () =>
  inBrowser(async (page) => {
    const game = await firstGame(played.connect4);
    await page.goto(`/games/${game.id}?ply=${game.moves.length - 2}`);
    await page.keyboard.press("Space");
    await atPly(page, game.moves.length);
    await page.getByRole("button", { name: "Play" }).waitFor();
    await page.locator('.moves [data-ply="6"]').click();
    await page.getByRole("link", { name: "Back" }).click();
    await page.waitForURL(/\?ply=5$/);
    assert.equal(await page.locator(".note dd").last().textContent(), "<img src=x onerror=alert(1)>");
    assert.equal(await page.locator("h1").textContent(), `${MARKUP} against ab2`);
    assert.equal(await page.locator("main img, .note i").count(), 0);
  }));

test("a replay steps without a script too", () =>
  inBrowser(
    async (page) => {
      await page.goto(`/games/${(await firstGame(played.nim)).id}?ply=1`);
      await page.getByRole("link", { name: "Forward" }).click();
      await atPly(page, 2);
    },
    { javaScriptEnabled: false },
  ));

test("a Sokoban attempt is reached from the grid, and animated until every box is home", () =>
  inBrowser(async (page) => {
    const levels = "######\n#@ $.#\n# $ .#\n######\n";
    await page.goto(`/tournaments/${await arbiter.play({ game: "sokoban", bots: ["astar"], levels })}`);
    await page.locator(".levels td a").click();
    await page.getByText("every box is home").waitFor();
    const places = (shape) =>
      page.locator(`.board use[href="#${shape}"]`).evaluateAll((all) => all.map((it) => it.getAttribute("transform")));
    assert.deepEqual(await places("box-home"), ["translate(45 15)", "translate(45 25)"]);
    await page.keyboard.press("Home");
    await atPly(page, 0);
    assert.deepEqual(await places("box"), ["translate(35 15)", "translate(25 25)"]);
  }));

test("a live board changes, and its page becomes the replay when the game ends", () =>
  inBrowser(async (page) => {
    await page.goto("/");
    await page.getByRole("button", { name: "Live" }).waitFor();
    const id = await arbiter.create({ game: "nim:heaps=5000-5000", bots: ["slow", MARKUP], pairs: 1000, name: MARKUP });
    await page.getByRole("heading", { name: "In play" }).waitFor();
    await page.getByRole("heading", { name: MARKUP }).waitFor();
    const seen = new Map();
    await eventually("a game to show two positions", async () => {
      const cards = await page.locator(".card", { hasText: "ply" }).evaluateAll((cards) => {
        return cards.map((card) => [card.href, card.querySelector(".board svg").ariaLabel]);
      });
      return cards.some(([game, position]) => (seen.get(game) ?? (seen.set(game, position), position)) !== position);
    });
    await arbiter.api(`/tournaments/${id}`, "DELETE");

    // Every move takes one stone, so this game lasts until a bot is withdrawn.
    const heaps = Array(256).fill(1).join("-");
    const long = await arbiter.create({ game: `nim:heaps=${heaps}`, bots: ["slow", MARKUP], pairs: 1 });
    await page.locator(".card", { hasText: "nim:heaps=1-1" }).click();
    await page.getByText("this page becomes its replay").waitFor();
    const moves = await page.locator(".moves li").count();
    await page.locator(".moves li").nth(moves).waitFor();
    await arbiter.api(`/tournaments/${long}/bots/slow`, "DELETE");
    await page.getByRole("heading", { name: `${MARKUP} won` }).waitFor();
  }));

test("a tournament's page says whom it waits for, and updates as games end", () =>
  inBrowser(async (page) => {
    await page.goto(`/tournaments/${await arbiter.create({ game: "nim", bots: ["ab2", "ab1"], pairs: 3 })}`);
    await page.locator(".notice", { hasText: /Waiting for\s+ab1/ }).waitFor();
    await page.getByRole("link", { name: "JSON" }).focus();
    arbiter.house("ab1");
    await page.locator(".badge", { hasText: "finished" }).waitFor();
    assert.equal(await page.locator(".notice", { hasText: "Waiting" }).count(), 0);
    assert.equal(await page.evaluate(() => document.activeElement.textContent), "JSON");
    await page.locator(".matrix td a").first().click();
    await page.waitForURL(/\/games\?/);
    assert.equal(await page.locator(".games tbody tr").count(), 6);
  }));

test("a filter narrows the history, and the CSV has the same games", () =>
  inBrowser(async (page) => {
    await page.goto("/games");
    assert.ok((await page.locator(".games tbody tr").count()) >= 4 * GAMES.length);
    await page.getByLabel("Game", { exact: true }).fill("isolation");
    await page.getByLabel("Bot", { exact: true }).fill(MARKUP);
    await page.keyboard.press("Enter");
    await page.waitForURL(/game=isolation/);
    assert.deepEqual(await page.locator(".games td:nth-child(4)").allTextContents(), Array(4).fill("isolation"));
    assert.equal(await page.getByLabel("Bot", { exact: true }).inputValue(), MARKUP);
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Download CSV").click()]);
    assert.equal(
      readFileSync(await download.path(), "utf8")
        .trim()
        .split("\n").length,
      1 + 4,
    );
  }));

test("no page is wider than a phone", () =>
  inBrowser(
    async (page) => {
      const long = await arbiter.create({
        game: "nim",
        format: "knockout",
        bots: [..."WMQ"].map((it) => it.repeat(64)),
      });
      const game = await firstGame(played["sith-vs-rebels"]);
      const pages = [
        "/",
        "/tournaments",
        `/tournaments/${played.nim}`,
        `/tournaments/${long}`,
        "/games",
        "/players",
        "/play",
        "/me",
      ];
      for (const path of [...pages, `/games/${game.id}`, `/players?name=${encodeURIComponent(MARKUP)}`]) {
        await page.goto(path);
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390, path);
      }
    },
    { viewport: { width: 390, height: 800 } },
  ));

test("the chosen theme outlasts the page, and the policy stops an inline script", () =>
  inBrowser(
    async (page, complaints) => {
      const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      await page.goto("/games");
      const light = await background();
      await page.getByRole("button", { name: "light and dark" }).click();
      await page.goto("/games?game=nim");
      assert.notEqual(await background(), light);
      await page.evaluate(() => document.body.append(Object.assign(document.createElement("script"), { text: "x=1" })));
      assert.equal(await page.evaluate(() => window.x), undefined);
      assert.match(await eventually("a complaint", () => complaints.pop()), /Content Security Policy/);
    },
    { colorScheme: "light" },
  ));
