import { byId } from "./dom.js";
import { recall, remember } from "./settings.js";

/** Light or dark. It also resolves the colours of the style sheet, which a canvas cannot do. */
export class Theme {
  /** @type {Record<string, string>} */ colours = {};
  system = matchMedia("(prefers-color-scheme: dark)");

  /** @param {() => void} changed */
  constructor(changed) {
    this.system.onchange = () => {
      this.apply(document.documentElement.dataset.theme ?? "");
      changed();
    };
    this.apply(recall("theme"));
  }

  toggle() {
    const chosen = document.documentElement.dataset.theme, dark = chosen ? chosen === "dark" : this.system.matches;
    remember("theme", dark ? "light" : "dark");
    this.apply(dark ? "light" : "dark");
  }

  /** @param {string} theme is empty for the system's. */
  apply(theme) {
    const probe = byId("palette");
    document.documentElement.dataset.theme = theme;
    this.colours = {};
    for (const name of ["running", "success", "failure", "halted", "ink", "soft", "line", "card"]) {
      probe.style.color = `var(--${name})`;
      this.colours[name] = getComputedStyle(probe).color;
    }
  }
}
