// The wall of live boards. A game keeps its place until it ends, and a new one takes a place that has come free.

import { fetchMarkup, part, patch } from "./patch.js";

/**
 * @param {ParentNode} parent
 * @returns {Map<string | null, Element>} its cards, by their games' addresses
 */
function cardsOf(parent) {
  return new Map([...parent.children].map((card) => [card.getAttribute("href"), card]));
}

/**
 * Leaves a gap, as the boards after it would otherwise move under the reader's pointer.
 * @param {Element} card
 */
function vacate(card) {
  card.removeAttribute("href");
  card.classList.add("vacant");
}

/** @param {HTMLElement} section */
export async function redrawBoards(section) {
  const fresh = part(await fetchMarkup(section.dataset.boards ?? ""), "div");
  const wanted = cardsOf(part(fresh, ".wall"));
  const lingering = cardsOf(/** @type {HTMLTemplateElement} */ (part(fresh, "template")).content);
  const wall = part(section, ".wall");
  const shown = cardsOf(wall);
  const arriving = [...wanted].filter(([game]) => !shown.has(game)).map(([, card]) => card);

  for (const card of [...wall.children]) {
    const game = card.getAttribute("href");
    const next = wanted.get(game) ?? lingering.get(game) ?? arriving.shift();
    if (next) patch(card, next);
    else vacate(card);
  }
  wall.append(...arriving.slice(0, Math.max(0, wanted.size - wall.children.length)));
  while (wall.lastElementChild?.classList.contains("vacant")) wall.lastElementChild.remove();
  patch(part(section, "h2"), part(fresh, "h2"));
  part(section, "div").hidden = wall.children.length === 0;
}
