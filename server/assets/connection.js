// Saying so when the arbiter cannot be reached, so that no page passes old data off as live.

import { part } from "./patch.js";

/** The time between two checks, and the time that an answer may take, in milliseconds. */
const INTERVAL = 2000;
export const PATIENCE = 5000;
export const SILENT = "The arbiter does not answer";

const banner = part(document, "#trouble");
/** @type {Map<string, string>} by what found it */
const troubles = new Map();
let lastWell = new Date();

/**
 * Notes how the latest try of `source` went. The page is marked as stale while any has failed.
 * @param {string} source
 * @param {string} [trouble]
 */
export function report(source, trouble) {
  if (trouble) troubles.set(source, trouble);
  else troubles.delete(source);
  const shown = troubles.get("health") ?? [...troubles.values()][0];
  if (!shown) lastWell = new Date();
  const text = shown
    ? `${shown}. This page is as it was at ${lastWell.toISOString().slice(11, 19)} UTC, and keeps trying.`
    : "";
  if (banner.textContent === text) return;
  banner.textContent = text;
  banner.hidden = !shown;
  document.body.classList.toggle("stale", Boolean(shown));
  document.dispatchEvent(new Event("trouble"));
}

export const isStale = () => troubles.size > 0;

/** @returns {Promise<string | undefined>} what is wrong with the arbiter */
async function checkHealth() {
  try {
    const answer = await fetch("/api/v1/health", { signal: AbortSignal.timeout(PATIENCE) });
    if (answer.ok) return undefined;
    const { status } = await answer.json();
    return status === "degraded" ? "The arbiter cannot store results, so no game ends or begins" : SILENT;
  } catch {
    return SILENT;
  }
}

/**
 * Checks the arbiter whenever the page `needsIt`. An open connection proves nothing, as a frozen arbiter keeps it open.
 * @param {() => boolean} needsIt
 */
export async function watchArbiter(needsIt) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, INTERVAL));
    if (needsIt()) report("health", await checkHealth());
  }
}
