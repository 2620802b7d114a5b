// A student's page and the admin's, in a real browser. They need bubblewrap.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { Arbiter, launchBrowser, withPage } from "./support.js";

/** It crashes against `ab1`, which its trial game does not have. */
const BOT = `import json, sys
print(json.dumps({"type": "hello", "protocol": 1, "name": "x"}), flush=True)
for line in sys.stdin:
    m = json.loads(line)
    assert m.get("opponent") != "ab1", "my <own> crash"
    if m["type"] == "turn":
        print(json.dumps({"type": "move", "game_id": m["game_id"], "ply": m["ply"], "move": m["legal"][0]}), flush=True)
`;

let browser, arbiter, token;

before(async () => {
  const ladder = ["--ladder", "tictactoe", "--clock", "1m", "--house", "ab1", "--closes-at", "2999-01-01T12:00"];
  arbiter = await Arbiter.start("--submissions-only", ...ladder);
  arbiter.write("class.csv", "Number,Bot\n101,ada\n102,bo\n");
  token = arbiter.run("token", "add", "--from", "class.csv").match(/ada,(\S+)/)[1];
  browser = await launchBrowser();
});

after(async () => {
  await browser?.close();
  await arbiter?.stop();
});

async function signIn(page, secret) {
  await page.goto("/me");
  await page.getByLabel("Token").fill(secret);
  await page.getByRole("button", { name: "Sign in" }).click();
}

async function upload(page, name, text) {
  await page.getByLabel("Your bot").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
  await page.getByRole("button", { name: "Upload" }).click();
}

test("a student uploads, reads the compiler's output and a crash, and signs out", () =>
  withPage(browser, arbiter, async (page) => {
    await signIn(page, token);
    await page.getByText("closes at 2999-01-01").waitFor();
    assert.equal(await page.evaluate(() => document.cookie), "");
    await upload(page, "bot.c", "int main(void) { return missing; }");
    await page.locator("#log", { hasText: /Version 1 failed[^]*missing/ }).waitFor();
    await upload(page, "bot.py", BOT);
    await page.locator("#log", { hasText: "Version 2 ready" }).waitFor();
    await page.getByText("AssertionError: my <own> crash").first().waitFor();
    await upload(page, "bot.py", BOT.replace("ab1", "nobody"));
    await page.locator(".summary", { hasText: /ada@3 .*ada@2.* Elo/ }).waitFor();
    await page.getByRole("button", { name: "Sign out" }).click();
    await page.getByRole("heading", { name: "Sign in" }).waitFor();
  }));

test("the admin sees who is missing, starts, withdraws, closes and downloads the grades", () =>
  withPage(browser, arbiter, async (page) => {
    const ladder = page.locator("article", { hasText: "tictactoe ladder" });
    await signIn(page, arbiter.adminToken);
    await page.getByRole("heading", { name: "Admin" }).waitFor();
    assert.deepEqual(await page.locator("#missing tbody tr").allTextContents(), ["bonothing handed in102"]);

    await page.getByLabel("Game", { exact: true }).fill("nim");
    await page.getByLabel("Pairs").fill("1");
    await page.getByLabel("Clock").fill("1m");
    await page.getByRole("button", { name: "Start" }).click();
    await page.getByRole("heading", { name: "nim round-robin finished" }).waitFor();

    await page.goto("/me");
    await ladder.getByLabel("Bot").fill("ada");
    await ladder.getByRole("button", { name: "Withdraw" }).click();
    await page.getByText("withdrawn: the admin withdrew it").waitFor();
    await page.goto("/me");
    await ladder.getByText("Close…").click();
    await ladder.getByRole("button", { name: "Close the ladder" }).click();
    await page.getByRole("heading", { name: "tictactoe ladder finished" }).waitFor();

    await page.goto("/me");
    const button = ladder.getByRole("button", { name: "Download grades" });
    const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
    assert.equal(readFileSync(await download.path(), "utf8"), arbiter.run("grades", "tictactoe ladder", "--csv"));
  }));
