// Keeps a page up to date. The event feed says when something has changed, and the server draws it again.
//
// `data-follow` on <main> says what the page shows: "all", a tournament's id, "game" for one game in play, or
// "poll" for what has no events.

import { redrawBoards } from "./boards.js";
import { PATIENCE, SILENT, isStale, report, watchArbiter } from "./connection.js";
import { fetchMarkup, isNotFound, part, patch } from "./patch.js";

/** The least pauses between two fetches, in milliseconds. */
const PAUSE = { boards: 200, game: 250, page: 2000 };
/** The page is fetched this often in any case, for what has no event and for when the feed is full. */
const HEARTBEAT = 15_000;
/** Standings are shared between readers for a moment, so a last look follows this long after the last event. */
const SETTLE = 3000;
/** How long the feed counts as thinned out after it last skipped games. */
const THINNED_FOR = 5000;

const main = part(document, "main");
const button = part(document, "#feed");
const follows = main.dataset.follow;
const usesFeed = follows !== "game" && follows !== "poll";

/** @type {EventSource | undefined} */
let feed;
let paused = false;
let thinnedUntil = 0;
let settling = 0;
let lastStatus = "";

/** A hidden tab lets go of the feed, as a browser allows only six connections to one host. */
const isWatching = () => !paused && !document.hidden && main.dataset.follow !== undefined;

/**
 * Runs `work` when asked, but one run at a time and with a rest that grows when the server is slow.
 * @param {number} pause
 * @param {() => Promise<void>} work
 * @returns {() => Promise<void>}
 */
function paced(pause, work) {
  let [busy, wanted] = [false, false];
  return async () => {
    wanted = true;
    if (busy) return;
    busy = true;
    while (wanted && isWatching()) {
      wanted = false;
      const began = performance.now();
      // After a failure the page stays as it was, until the next event or heartbeat.
      await work().catch(() => {});
      await new Promise((resolve) => setTimeout(resolve, Math.max(pause, performance.now() - began)));
    }
    busy = false;
  };
}

async function redrawWall() {
  const section = main.querySelector("[data-boards]");
  if (section instanceof HTMLElement) await redrawBoards(section);
}

const refreshBoards = paced(PAUSE.boards, redrawWall);

const refreshPage = paced(PAUSE.page, async () => {
  if (follows === "poll") refreshPage();
  try {
    patch(main, part(await fetchMarkup(location.href), "main"));
    report("page");
  } catch {
    report("page", "The arbiter could not draw this page");
    return void refreshPage();
  }
  if (main.dataset.follow === undefined) {
    report("health");
    connect();
    await redrawWall();
  }
});

/** Clocks run between moves, and the feed may leave this game out, so its page asks by itself. */
const refreshGame = paced(PAUSE.game, async () => {
  refreshGame();
  try {
    const fresh = part(await fetchMarkup(location.href, { signal: AbortSignal.timeout(PATIENCE) }), "main");
    report("page");
    if (fresh.dataset.follow === "game") return patch(main, fresh);
    paused = true;
    location.reload();
  } catch (error) {
    // A void game is stored nowhere. After any other failure it may still be in play.
    if (isNotFound(error)) showVoid();
    else report("page", SILENT);
  }
});

function showVoid() {
  delete main.dataset.follow;
  part(main, "#in-play").hidden = true;
  part(main, "#void").hidden = false;
  for (const seat of main.querySelectorAll(".to-move")) seat.classList.remove("to-move");
  report("page");
  report("health");
  showState();
}

function noteChange() {
  refreshPage();
  refreshBoards();
  clearTimeout(settling);
  settling = window.setTimeout(() => (refreshPage(), refreshBoards()), SETTLE);
}

/** @param {{bots_online: number, tournaments: {id: string, games_played: number}[]}} status */
function noteStatus(status) {
  const shown = status.tournaments.filter(({ id }) => follows === "all" || follows === id);
  const essence = JSON.stringify([status.bots_online, shown.map(({ id, games_played }) => [id, games_played])]);
  if (essence !== lastStatus) noteChange();
  lastStatus = essence;
}

function showState() {
  const isOpen = !isStale() && (usesFeed ? feed?.readyState === EventSource.OPEN : isWatching());
  const isThinned = isOpen && performance.now() < thinnedUntil;
  button.hidden = main.dataset.follow === undefined;
  button.classList.toggle("on", isOpen);
  if (paused) button.textContent = "Paused";
  else if (isStale()) button.textContent = "Not live";
  else if (isThinned) button.textContent = "Live, thinned out";
  else if (isOpen) button.textContent = "Live";
  else button.textContent = feed?.readyState === EventSource.CLOSED ? "Updates slowly" : "Connecting";
  button.title = `${isThinned ? "Games end too fast to show them all. " : ""}Press to ${paused ? "resume" : "pause"}.`;
}

/** Opens or closes the feed, whichever the page now needs. */
function connect() {
  feed?.close();
  feed = undefined;
  lastStatus = "";
  if (isWatching() && follows === "game") {
    refreshGame();
  } else if (isWatching() && follows === "poll") {
    refreshPage();
  } else if (isWatching()) {
    feed = new EventSource("/api/v1/events?seats=any");
    feed.addEventListener("open", showState);
    feed.addEventListener("error", showState);
    feed.addEventListener("live", refreshBoards);
    feed.addEventListener("status", ({ data }) => noteStatus(JSON.parse(data)));
    feed.addEventListener("game_over", ({ data }) => {
      if (follows === "all" || follows === JSON.parse(data).tournament_id) noteChange();
    });
    feed.addEventListener("thinned", () => {
      thinnedUntil = performance.now() + THINNED_FOR;
      showState();
      setTimeout(showState, THINNED_FOR + 50);
    });
  }
  showState();
}

if (follows !== undefined) {
  button.addEventListener("click", () => {
    paused = !paused;
    connect();
  });
  document.addEventListener("visibilitychange", connect);
  setInterval(() => {
    if (feed?.readyState === EventSource.CLOSED) connect();
    if (usesFeed) noteChange();
  }, HEARTBEAT);
  document.addEventListener("trouble", () => (isStale() ? showState() : connect()));
  watchArbiter(isWatching);
  connect();
}
