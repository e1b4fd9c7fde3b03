import { clockTime } from "./clock.js";
import { byId, fill, goButton, html } from "./dom.js";
import { lastUpTo } from "./track.js";
import { LEVEL_TONES } from "./words.js";

/** So many lines are in the page at once. */
const LOG_LINES = 40;

/** The log, in order. Lines after the moment are faint, and a line that is clicked stays where it is. */
export class LogView {
  element = byId("log");
  first = 0;
  /** The last line up to the moment, when it was last drawn. */
  current = NaN;
  /** The moment of the line that was just clicked. */
  clicked = -1;
  /** @type {unknown[]} */ drawn = [];

  /** @param {() => void} redraw */
  constructor(redraw) {
    this.element.onclick = ({ target }) => {
      const { moment, turn } = /** @type {Element} */ (target).closest("button")?.dataset ?? {};
      this.clicked = Number(moment ?? -1);
      if (!turn) return;
      this.first = Math.max(0, this.first + Number(turn) * LOG_LINES);
      this.element.scrollTop = Number(turn) > 0 ? 0 : this.element.scrollHeight;
      redraw();
    };
    new ResizeObserver(() => this.scrollToCurrent()).observe(this.element);
  }

  /** @param {Sight} sight */
  draw(sight) {
    const { run, moment } = sight, { moments, values } = run.log, current = lastUpTo(moments, moment);
    const moved = (current !== this.current || run !== this.drawn[0]) && moment !== this.clicked;
    if (moved && (current < this.first || current + 5 >= this.first + LOG_LINES)) {
      this.first = Math.max(0, current - LOG_LINES / 2);
    }
    [this.current, this.clicked] = [current, -1];
    const end = Math.min(values.length, this.first + LOG_LINES);
    const state = [run, this.first, current, values.length, sight.wallClock];
    if (state.some((value, i) => value !== this.drawn[i])) {
      const lines = values.slice(this.first, end).map((event) => logLine(event, moments[current] ?? -1, sight));
      if (this.first) lines.unshift(logTurn(-1, `${this.first} earlier`));
      if (end < values.length) lines.push(logTurn(1, `${values.length - end} later`));
      fill(this.element, lines.length ? lines : [html("p", "soft", "none")]);
    }
    this.drawn = state;
    if (moved) this.scrollToCurrent();
  }

  /** Unlike scrollIntoView, this leaves the page where it is. */
  scrollToCurrent() {
    const lines = /** @type {HTMLElement[]} */ ([...this.element.querySelectorAll(".current")]), last = lines.at(-1);
    const end = last ? last.offsetTop + last.offsetHeight : 0;
    this.element.scrollTop = Math.min(lines[0]?.offsetTop ?? 0, end - 0.7 * this.element.clientHeight);
  }
}

/** @param {LogEvent & {moment: number}} event @param {number} latest is the moment of the last line so far.
 * @param {Sight} sight */
function logLine({ moment, level, text }, latest, sight) {
  return goButton({ moment }, `item${moment > latest ? " later" : moment === latest ? " current" : ""}`,
    html("span", "row",
      html("span", "key soft", clockTime(sight, sight.run.times[moment])), html("span", LEVEL_TONES[level], text)));
}

/** @param {-1 | 1} direction @param {string} text */
function logTurn(direction, text) {
  const button = html("button", "item turn", text);
  button.dataset.turn = String(direction);
  return button;
}
