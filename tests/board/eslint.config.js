import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["tests/board/test-results/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["src/board/*.js", "tests/integration/plain_page.js"], languageOptions: { globals: globals.browser } },
  { files: ["tests/integration/connect-es/*.js"], languageOptions: { globals: globals.node } },
  // Tests also hold functions that run in the page.
  { files: ["tests/board/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
