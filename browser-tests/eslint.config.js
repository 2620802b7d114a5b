// For all the project's JavaScript. Paths are from the repository's root, where `check` runs the linter.

import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/", "**/.venv/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": ["error", { destructuring: "all" }] } },
  { files: ["server/assets/**", "browser-tests/*.test.js"], languageOptions: { globals: globals.browser } },
  { ignores: ["server/assets/**"], languageOptions: { globals: globals.node } },
];
