// Stepping through a finished game or a solution, with frames that the server draws.

import { fetchMarkup, part, patch } from "./patch.js";

/** Frames are fetched in runs that start at a multiple of this, so that going back finds them fetched too. */
const RUN = 64;
const MOST_FRAMES_KEPT = 2048;

/** The frames of one game, fetched as they are needed. */
class Frames {
  /** @type {Map<number, Element>} */
  #known = new Map();
  /** One fetch at a time, so that a held key asks for each run once. */
  #queue = Promise.resolve();
  #id;

  /** @param {string} id */
  constructor(id) {
    this.#id = id;
  }

  /**
   * @param {number} ply
   * @param {() => boolean} isStillWanted
   * @returns {Promise<Element | undefined>} nothing if it cannot be had, or is no longer wanted
   */
  async at(ply, isStillWanted) {
    // The server cuts a run of large frames short, so the second try starts at the frame itself.
    for (const from of [ply - (ply % RUN), ply]) {
      if (this.#known.has(ply)) break;
      const load = () => (this.#known.has(ply) || !isStillWanted() ? undefined : this.#load(from));
      this.#queue = this.#queue.then(load).catch(() => {});
      await this.#queue;
    }
    return this.#known.get(ply);
  }

  /** @param {number} from */
  async #load(from) {
    const run = await fetchMarkup(`/parts/frames/${this.#id}?from=${from}`);
    if (this.#known.size > MOST_FRAMES_KEPT) this.#known.clear();
    for (const frame of run.querySelectorAll(".frame")) this.#known.set(Number(frame.getAttribute("data-ply")), frame);
  }
}

/**
 * Moves the marks in the move list and the charts.
 * @param {number} ply
 */
function mark(ply) {
  document.querySelector(".moves [aria-current]")?.removeAttribute("aria-current");
  const move = document.querySelector(`.moves [data-ply="${ply}"]`);
  if (move instanceof HTMLElement) {
    move.setAttribute("aria-current", "step");
    const list = part(document, ".moves");
    list.scrollTop = move.offsetTop - list.clientHeight / 2;
  }
  for (const chart of document.querySelectorAll("[data-plies]")) {
    const at = `${(100 * ply) / Number(chart.getAttribute("data-plies"))}%`;
    for (const end of ["x1", "x2"]) chart.querySelector(".cursor")?.setAttribute(end, at);
  }
}

/** @param {HTMLElement} controls */
function start(controls) {
  const frames = new Frames(controls.dataset.replay ?? "");
  const slider = /** @type {HTMLInputElement} */ (part(controls, "input"));
  const playButton = part(controls, "button");
  const last = Number(slider.max);
  /** The plies that have a frame, if not all do. */
  const stops = controls.dataset.stops?.split(" ").map(Number) ?? [];
  let ply = slider.valueAsNumber;
  let [timer, addressTimer] = [0, 0];

  const back = () => stops.filter((stop) => stop < ply).pop() ?? ply - 1;
  /** @type {Record<string, () => number>} */
  const targets = { first: () => 0, back, forward: () => ply + 1, last: () => last };
  /** @type {Record<string, string>} */
  const keys = { Home: "first", ArrowLeft: "back", ArrowRight: "forward", End: "last" };

  /** @param {number} target */
  async function show(target) {
    const wanted = (ply = Math.max(0, Math.min(last, stops.find((stop) => stop >= target) ?? target)));
    slider.valueAsNumber = wanted;
    const frame = await frames.at(wanted, () => ply === wanted);
    if (ply !== wanted) return;
    if (!frame) {
      ply = slider.valueAsNumber = Number(part(document, ".frame").dataset.ply);
      part(document, ".note p").textContent = "The arbiter does not answer. Try again.";
      return pause();
    }
    patch(part(document, ".frame"), frame);
    mark(wanted);
    // Browsers limit how often the address may change.
    clearTimeout(addressTimer);
    addressTimer = window.setTimeout(() => history.replaceState(null, "", `?ply=${wanted}`), 400);
  }

  function pause() {
    clearTimeout(timer);
    timer = 0;
    playButton.textContent = "Play";
  }

  /** @param {number} target */
  async function play(target) {
    playButton.textContent = "Pause";
    const shown = show(target);
    const own = (timer = window.setTimeout(async () => {
      await shown;
      if (timer === own) play(ply + 1);
    }, Number(controls.dataset.pace)));
    if (ply === last) pause();
  }

  /** @param {number} target */
  function go(target) {
    pause();
    show(target);
  }

  const toggle = () => (timer ? pause() : play(ply === last ? 0 : ply + 1));

  playButton.addEventListener("click", toggle);
  slider.addEventListener("input", () => go(slider.valueAsNumber));
  document.addEventListener("click", (event) => {
    const clicked = event.target instanceof Element && event.target.closest("a[data-go], a[data-ply], [data-plies]");
    if (!(clicked instanceof HTMLElement || clicked instanceof SVGElement) || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const { go: name, ply: move, plies } = clicked.dataset;
    const { left, width } = clicked.getBoundingClientRect();
    if (name) go(targets[name]());
    else go(move ? Number(move) : Math.ceil(((event.clientX - left) / width) * Number(plies)));
  });
  document.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (event.key in keys) go(targets[keys[event.key]]());
    else if (event.key === " " && !(event.target instanceof HTMLButtonElement)) toggle();
    else return;
    event.preventDefault();
  });

  playButton.hidden = slider.hidden = false;
  mark(ply);
  if ("autoplay" in controls.dataset && !matchMedia("(prefers-reduced-motion: reduce)").matches) play(ply);
}

const controls = document.querySelector("[data-replay]");
if (controls instanceof HTMLElement) start(controls);
