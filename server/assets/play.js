// Playing by clicks, taps, swipes and keys. The server lists the legal moves and draws the board; no rule is known here.

import { SILENT, report, watchArbiter } from "./connection.js";
import { fetchMarkup, isNotFound, part, patch } from "./patch.js";

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {Record<string, string>} */
const STEPS = { ArrowLeft: "l", ArrowRight: "r", ArrowUp: "u", ArrowDown: "d", Backspace: "<", z: "<" };
/** @type {Record<string, string>} */
const PROMOTIONS = { q: "Queen", r: "Rook", b: "Bishop", n: "Knight" };
/** The least length of a swipe, in pixels. */
const SWIPE = 24;

const main = part(document, "main");
/** @type {string[]} the places that have been clicked for this move */
let chosen = [];
let usesKeyboard = false;
let shownAt = performance.now();
/** Requests go one after another, so that steps arrive in their order. */
let sending = Promise.resolve();

const isOver = () => "over" in main.dataset;
const places = () => [...main.querySelectorAll("[data-place]")].filter((place) => place instanceof SVGElement);

/** @returns {{move: string, path: string[]}[]} the legal moves that begin with the `chosen` places */
function candidates() {
  const names = new Set(places().map((place) => place.dataset.place));
  const buttons = [...main.querySelectorAll(".legal button")].filter((button) => button instanceof HTMLButtonElement);
  return buttons
    .map(({ value: move }) => ({ move, path: names.has(move) ? [move] : [...(move.match(/[a-z]\d+/g) ?? [])] }))
    .filter(({ path }) => chosen.every((name, index) => path[index] === name));
}

/** Marks the places that can be clicked next. */
function markPlaces() {
  const moves = candidates();
  const next = new Set(moves.map(({ path }) => path[chosen.length]));
  const isStart = chosen.length === 0 && moves.some(({ path }) => path.length > 1);
  for (const place of places()) {
    const name = place.dataset.place ?? "";
    const isOpen = next.has(name) || chosen.includes(name);
    place.dataset.mark = chosen.includes(name) ? "chosen" : !isOpen ? "" : isStart ? "start" : "target";
    place.role = isOpen ? "button" : null;
    place.ariaLabel = isOpen ? name : null;
    if (isOpen) place.tabIndex = 0;
    else place.removeAttribute("tabindex");
  }
  if (usesKeyboard) focusChoice();
}

function focusChoice() {
  const wanted = [
    "#choices button",
    '[data-mark="target"], [data-mark="start"]',
    "#moves [open] button, #moves label input",
  ];
  const first = wanted.map((selector) => main.querySelector(selector)).find(Boolean);
  const next = first ?? (isOver() ? main.querySelector("button.primary") : null);
  if (next instanceof HTMLElement || next instanceof SVGElement) next.focus({ preventScroll: true });
}

/** @param {string} name */
function choosePlace(name) {
  const isNext = () => candidates().some(({ path }) => path[chosen.length] === name);
  const wasChosen = chosen.includes(name);
  if (!isNext()) chosen = [];
  if (isNext() && !wasChosen) chosen.push(name);
  const whole = candidates().filter(({ path }) => chosen.length > 0 && path.length === chosen.length);
  if (whole.length === 1) return sendMove(whole[0].move);
  askWhich(whole.map(({ move }) => move));
  markPlaces();
}

/** @param {string[]} moves that have the same places, as promotions do */
function askWhich(moves) {
  const choices = main.querySelector("#choices");
  if (!(choices instanceof HTMLElement)) return;
  const button = (/** @type {string} */ value) => {
    const textContent = PROMOTIONS[value.slice(-1)] ?? value;
    return Object.assign(document.createElement("button"), { name: "move", value, textContent, className: "primary" });
  };
  const order = (/** @type {string} */ move) => Object.keys(PROMOTIONS).indexOf(move.slice(-1));
  choices.replaceChildren(...moves.sort((one, other) => order(one) - order(other)).map(button));
  choices.hidden = moves.length === 0;
  if (moves.length > 0) choices.scrollIntoView({ block: "nearest" });
}

/** @param {string} move */
function sendMove(move) {
  const ply = /** @type {HTMLInputElement} */ (part(main, '[name="ply"]')).value;
  chosen = [];
  send(new URLSearchParams({ ply, move }));
}

/** @param {URLSearchParams} body */
function send(body) {
  sending = sending.then(async () => void (await load(location.pathname, { method: "POST", body })));
}

/**
 * Shows what the server answers, unless that is older than what is shown.
 * @param {string} address
 * @param {RequestInit} [request]
 * @returns {Promise<boolean>} whether it answered
 */
async function load(address, request) {
  try {
    const fresh = part(await fetchMarkup(address, request), "main");
    report("page");
    if (Number(fresh.dataset.revision) > Number(main.dataset.revision) || fresh.querySelector('[role="alert"]')) {
      patch(main, fresh);
      shownAt = performance.now();
      chosen = [];
      markPlaces();
      main.querySelector(".moves")?.scrollTo({ top: Number.MAX_SAFE_INTEGER });
    }
    return true;
  } catch (error) {
    // The page that then comes says why the game is gone.
    if (isNotFound(error)) location.reload();
    else report("page", SILENT);
    return false;
  }
}

/** Each request waits for a change, and shows the arbiter that the page is open. */
async function follow() {
  while (!isOver()) {
    const answered = await load(`${location.pathname}?after=${main.dataset.revision}`);
    await new Promise((resolve) => setTimeout(resolve, answered ? 20 : 1000));
  }
}

/**
 * Moves the focus from `place` to the nearest open place in a direction.
 * @param {Element} place
 * @param {[number, number]} direction
 */
function moveFocus(place, [dx, dy]) {
  const from = place.getBoundingClientRect();
  const distance = (/** @type {Element} */ other) => {
    const { x, y } = other.getBoundingClientRect();
    const [ahead, aside] = [(x - from.x) * dx + (y - from.y) * dy, (x - from.x) * dy + (y - from.y) * dx];
    return ahead > 1 ? ahead + 2 * Math.abs(aside) : Infinity;
  };
  const open = places().filter((other) => other.dataset.mark && distance(other) < Infinity);
  open.sort((one, other) => distance(one) - distance(other))[0]?.focus();
}

function showClock() {
  const clock = main.querySelector("[data-ms]");
  if (!(clock instanceof HTMLElement)) return;
  const seconds = Math.max(0, Math.floor((Number(clock.dataset.ms) - performance.now() + shownAt) / 1000));
  clock.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** @param {string} steps */
const walk = (steps) => send(new URLSearchParams({ steps }));
const isWalking = () => main.querySelector(".pad") !== null;

main.addEventListener("click", ({ target }) => {
  const place = target instanceof Element && target.closest("[data-place]");
  if (place instanceof SVGElement) choosePlace(place.dataset.place ?? "");
});

main.addEventListener("submit", (event) => {
  if (!(event.target instanceof HTMLFormElement) || event.target.hasAttribute("action")) return;
  event.preventDefault();
  const fields = [...new FormData(event.target, event.submitter)].map(([name, value]) => [name, String(value)]);
  send(new URLSearchParams(fields));
  event.target.reset();
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.altKey || event.ctrlKey || event.metaKey || target instanceof HTMLInputElement) return;
  usesKeyboard = true;
  const place = target instanceof SVGElement && target.dataset.mark ? target : undefined;
  if (isWalking() && key in STEPS) walk(STEPS[key]);
  else if (key === "Escape") choosePlace("");
  else if (place && (key === "Enter" || key === " ")) choosePlace(place.dataset.place ?? "");
  else if (place && key in ARROWS) moveFocus(place, ARROWS[key]);
  else if (key in ARROWS && !isOver()) focusChoice();
  else return;
  event.preventDefault();
});

main.addEventListener("pointerdown", (start) => {
  usesKeyboard = false;
  if (!(isWalking() && start.target instanceof Element && start.target.closest(".board"))) return;
  const swipe = (/** @type {PointerEvent} */ end) => {
    const [dx, dy] = [end.clientX - start.clientX, end.clientY - start.clientY];
    if (Math.hypot(dx, dy) < SWIPE) return;
    walk(Math.abs(dx) > Math.abs(dy) ? (dx > 0 ? "r" : "l") : dy > 0 ? "d" : "u");
  };
  document.addEventListener("pointerup", swipe, { once: true });
});

setInterval(showClock, 100);
markPlaces();
watchArbiter(() => !document.hidden && !isOver());
follow();
