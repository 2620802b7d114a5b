// Pages whose arbiter fails under them, and pages with names that are hard to show.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Arbiter, eventually, excuseFailedRequests, launchBrowser, withPage } from "./support.js";

let browser, arbiter;

before(async () => {
  arbiter = await Arbiter.start();
  arbiter.program("slow", 400);
  arbiter.house("random");
  browser = await launchBrowser();
});

after(async () => {
  await browser?.close();
  await arbiter?.stop();
});

test("a live game says when its arbiter is frozen or killed, and what a restart did to it", () =>
  withPage(browser, arbiter, async (page, complaints) => {
    const id = await arbiter.create({ game: `nim:heaps=${Array(256).fill(1).join("-")}`, bots: ["slow", "random"] });
    const front = await page.context().newPage();
    await Promise.all([page.goto("/"), front.goto("/")]);
    await page.locator(".card", { hasText: "ply" }).click();
    await page.getByText("this page becomes its replay").waitFor();
    const allSay = (name) => Promise.all([page, front].map((it) => it.getByRole("button", { name }).waitFor()));
    await allSay(/Live$/);

    arbiter.signal("SIGSTOP");
    await allSay("Not live").finally(() => arbiter.signal("SIGCONT"));
    await allSay(/Live$/);
    arbiter.signal("SIGKILL");
    await allSay("Not live");
    await front.getByRole("alert").filter({ hasText: "does not answer" }).waitFor();

    await arbiter.restart();
    await page.getByRole("heading", { name: "This game was cut off" }).waitFor();
    await front.getByRole("button", { name: /Live$/ }).waitFor();
    await page.getByRole("link", { name: "Go to its tournament" }).click();
    await page.waitForURL(`/tournaments/${id}`);
    await arbiter.api(`/tournaments/${id}`, "DELETE");
    excuseFailedRequests(complaints);
  }));

test("the history shows a game that ends while it is open", () =>
  withPage(browser, arbiter, async (page) => {
    await page.goto("/games?game=nim:heaps=1");
    await page.getByText("No game passes").waitFor();
    await arbiter.play({ game: "nim:heaps=1", bots: ["slow", "random"], pairs: 1, opening_plies: 0 });
    await page.locator(".games tbody tr").nth(1).waitFor();
  }));

const LONG = [
  ...Array.from({ length: 36 }, (_, number) => `introduction-to-artificial-intelligence-group-${number}@12`),
  ...Array.from({ length: 6 }, (_, number) => `فريق الذكاء الاصطناعي للفصل الدراسي الأول ${number}@3`),
];

for (const viewport of [
  { width: 390, height: 800 },
  { width: 1920, height: 1080 },
]) {
  test(`42 long names are whole, and can be searched, at a width of ${viewport.width}`, () =>
    withPage(
      browser,
      arbiter,
      async (page) => {
        await page.goto(`/tournaments/${await arbiter.create({ game: "nim", bots: LONG, pairs: 1 })}`);
        assert.deepEqual((await page.locator(".standings .bot").allTextContents()).sort(), [...LONG].sort());
        const cut = await page.locator(".bot").evaluateAll((names) => {
          const isInside = (name) =>
            name.getBoundingClientRect().right <= name.closest("th").getBoundingClientRect().right;
          return names.filter((name) => !isInside(name) || name.scrollWidth > name.clientWidth + 1).length;
        });
        assert.equal(cut, 0);
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), viewport.width);
        assert.equal(await page.locator(".standings tbody td:not(:visible)").count(), 0);
        await page.getByLabel("Find a bot").fill("الأول 4");
        await page.keyboard.press("Enter");
        await eventually("one row", async () => (await page.locator(".standings .bot").count()) === 1);
      },
      { viewport },
    ));
}
