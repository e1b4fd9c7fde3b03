import js from "@eslint/js";
import globals from "globals";

const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML"]
  .map((property) => ({ property, message: "Users' text must stay text." }));

export default [
  { ignores: ["bundle/"] },
  js.configs.recommended,
  { files: ["*.js"], languageOptions: { globals: globals.node } },
  {
    files: ["src/*.js"],
    languageOptions: { globals: { ...globals.browser, d3: "readonly", startUplot: "readonly" } },
    rules: {
      eqeqeq: "error", "prefer-const": "error", "no-restricted-properties": ["error", ...markup],
      "max-len": ["error", 120],
    },
  },
];
