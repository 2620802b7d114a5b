// The real binary in a scratch folder, and a browser whose every complaint fails the test.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

/** How long to wait for what should happen at once. It is generous, as the machine may be busy. */
const PATIENCE = 60_000;
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const FAIRPLY = resolve(process.env.FAIRPLY ?? here("../target/debug/fairply"));

/** The command line that runs a script of this folder. */
export const nodeCommand = (script, ...args) =>
  [process.execPath, here(script), ...args].map((word) => `"${word}"`).join(" ");

export function launchBrowser() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  assert.ok(executablePath, "there is no `chromium` on PATH; install it, or name a browser in CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Runs `work` on a new page, and then checks that the console had no error and nothing came from another host. */
export async function withPage(browser, arbiter, work, options = {}) {
  const context = await browser.newContext({ baseURL: arbiter.url, ...options });
  context.setDefaultTimeout(PATIENCE);
  const [page, complaints] = [await context.newPage(), []];
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(String(error)));
  page.on("dialog", (dialog) => (complaints.push(dialog.message()), dialog.dismiss()));
  page.on("request", (request) => request.url().startsWith(arbiter.url) || complaints.push(request.url()));
  try {
    await work(page, complaints);
    assert.deepEqual(complaints, []);
  } finally {
    await context.close();
  }
}

/** Forgets the complaints about requests that were meant to fail. */
export function excuseFailedRequests(complaints) {
  const others = complaints.filter((complaint) => !complaint.startsWith("Failed to load resource"));
  complaints.splice(0, Infinity, ...others);
}

export async function eventually(what, probe) {
  for (const deadline = Date.now() + PATIENCE; Date.now() < deadline; await sleep(50)) {
    const found = await probe();
    if (found) return found;
  }
  assert.fail(`gave up waiting for ${what}`);
}

export class Arbiter {
  #folder = mkdtempSync(join(tmpdir(), "fairply-browser-"));
  #children = [];
  #args;
  #server;
  #env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("FAIRPLY_"))),
    FAIRPLY_ADMIN_TOKEN: "a-token-for-the-browser-tests",
  };

  static async start(...args) {
    const arbiter = new Arbiter();
    arbiter.#args = args;
    await arbiter.#serve("127.0.0.1:0");
    return arbiter;
  }

  async #serve(address) {
    this.#server = this.#spawn(["serve", "--listen", address, ...this.#args], "pipe");
    for await (const line of createInterface({ input: this.#server.stdout })) {
      this.url = line.replace("listening on ", "");
      return;
    }
    assert.fail("the arbiter did not start");
  }

  /** Starts it again at its address, once it has been killed. */
  restart() {
    return this.#serve(new URL(this.url).host);
  }

  signal(name) {
    this.#server.kill(name);
  }

  get adminToken() {
    return this.#env.FAIRPLY_ADMIN_TOKEN;
  }

  /** Writes a file into its folder. */
  write(name, text) {
    writeFileSync(join(this.#folder, name), text);
  }

  #spawn(args, stdout) {
    const child = spawn(FAIRPLY, args, { cwd: this.#folder, env: this.#env, stdio: ["ignore", stdout, "ignore"] });
    this.#children.push({ child, closed: once(child, "exit") });
    return child;
  }

  /** Connects a house bot. */
  house(bot, ...args) {
    this.#spawn(["bot", bot, "--server", this.url, ...args], "ignore");
  }

  /** Connects `bot.js`. */
  program(name, pause) {
    this.house(nodeCommand("bot.js", name, pause));
  }

  /** The output of a command that reads the database. */
  run(...args) {
    return execFileSync(FAIRPLY, args, { cwd: this.#folder, env: this.#env, encoding: "utf8" });
  }

  async api(path, method = "GET", body = undefined) {
    const headers = { authorization: `Bearer ${this.#env.FAIRPLY_ADMIN_TOKEN}` };
    const response = await fetch(`${this.url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const answer = await response.json();
    assert.ok(response.ok, JSON.stringify(answer));
    return answer;
  }

  /** Starts a tournament in which nobody can lose on time, and gives its id. */
  async create(request) {
    return (await this.api("/tournaments", "POST", { clock: "600s", ...request })).id;
  }

  async play(request) {
    const id = await this.create(request);
    await eventually(
      "the tournament to finish",
      async () => (await this.api(`/tournaments/${id}`)).status === "finished",
    );
    return id;
  }

  async stop() {
    // After SIGTERM, a bot whose arbiter a failed test has left dead would wait for ever to finish its games.
    for (const { child } of this.#children) child.kill("SIGKILL");
    await Promise.all(this.#children.map(({ closed }) => closed));
    rmSync(this.#folder, { recursive: true });
  }
}
