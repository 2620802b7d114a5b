// Fetching what the server has drawn, and changing the page in place to match it. Focus, scrolling, selections and
// open menus survive, as they would not if the markup were replaced.

/**
 * @param {string} address
 * @param {RequestInit} [request]
 * @returns {Promise<Document>}
 */
export async function fetchMarkup(address, request) {
  const response = await fetch(address, { signal: AbortSignal.timeout(30_000), ...request });
  if (!response.ok) throw new Error(`${address} answered ${response.status}`, { cause: response.status });
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/**
 * Whether `fetchMarkup` failed because there is no such page.
 * @param {unknown} error
 */
export const isNotFound = (error) => error instanceof Error && error.cause === 404;

/**
 * Makes `shown` look like `wanted`, which is left as it is.
 * @param {ChildNode} shown
 * @param {ChildNode} wanted
 */
export function patch(shown, wanted) {
  if (shown.nodeName !== wanted.nodeName) {
    shown.replaceWith(wanted.cloneNode(true));
  } else if (!(shown instanceof Element && wanted instanceof Element)) {
    if (shown.nodeValue !== wanted.nodeValue) shown.nodeValue = wanted.nodeValue;
  } else if (!(shown.hasAttribute("data-boards") && wanted.hasAttribute("data-boards"))) {
    // The wall of boards is left out: it follows the feed at its own pace.
    patchAttributes(shown, wanted);
    const [had, wants] = [[...shown.childNodes], [...wanted.childNodes]];
    wants.forEach((child, index) => (had[index] ? patch(had[index], child) : shown.append(child.cloneNode(true))));
    had.slice(wants.length).forEach((child) => child.remove());
  }
}

/**
 * @param {Element} shown
 * @param {Element} wanted
 */
function patchAttributes(shown, wanted) {
  for (const name of new Set([...shown.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    // What is unfolded is the reader's choice.
    if (name === "open" || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
}

/**
 * The element that the server always writes at `selector`.
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {HTMLElement}
 */
export function part(parent, selector) {
  const found = parent.querySelector(selector);
  if (!(found instanceof HTMLElement)) throw new Error(`the page has no ${selector}`);
  return found;
}
