// Light or dark. This runs before the page is drawn, so that a chosen theme never flashes the other.
{
  const root = document.documentElement;

  try {
    root.dataset.theme = localStorage.getItem("fairply-theme") ?? "";
  } catch {
    // Storage is switched off, so the system's theme holds.
  }

  document.addEventListener("DOMContentLoaded", () => {
    const button = /** @type {HTMLButtonElement} */ (document.getElementById("theme"));
    button.hidden = false;
    button.addEventListener("click", () => {
      const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
      const chosen = (root.dataset.theme || system) === "dark" ? "light" : "dark";
      // Choosing the system's own theme goes back to following the system.
      root.dataset.theme = chosen === system ? "" : chosen;
      try {
        localStorage.setItem("fairply-theme", root.dataset.theme);
      } catch {
        // The choice then lasts for this page alone.
      }
    });
  });
}
