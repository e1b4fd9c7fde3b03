import { byId, fill, html, say } from "./dom.js";
import { exportRun } from "./export.js";
import { duration, stamp } from "./words.js";

/** @typedef {import("./run.js").Run} Run */

/** Silence is counted in checks and not by the clock, so that a page that was busy or asleep blames nobody.
 * The server answers four times a second, and a running mission gives a frame at least once a second. */
const CHECK_MS = 250, CHECKS_TO_DOUBT = 6, CHECKS_TO_GIVE_UP = 20;
const KEPT_RUNS = 4;

/** @type {Record<string, string>} */
const PHASE_TONES = { RUNNING: "running", SUCCESS: "success", FAILURE: "failure", FAULT: "failure" };

/** The runs that this address has served, and whether the latest can still be believed. */
export class Connection {
  /** @type {"connecting" | "live" | "recording" | "exported" | "lost"} */ state = "connecting";
  /** Oldest first. @type {Run[]} */ runs = [];
  checksWithoutAnswer = 0;
  checksWithoutFrame = 0;
  request = new AbortController();

  /** @param {import("./main.js").App} app */
  constructor(app) {
    this.app = app;
    setInterval(() => this.check(), CHECK_MS);
    byId("export").onclick = (event) => {
      event.preventDefault();
      if (app.cursor) exportRun(app.cursor.run);
    };
    byId("notice").onclick = ({ target }) => {
      const id = /** @type {HTMLElement} */ (target).dataset.run;
      const run = this.runs.find(({ header }) => header.run === id);
      if (run) this.switchTo(run);
    };
  }

  /** Gives the signal that ends a request which stays silent. */
  watch() {
    return (this.request = new AbortController()).signal;
  }

  /** @param {boolean} frames tells frames from a bare answer. */
  hear(frames) {
    this.checksWithoutAnswer = 0;
    if (frames) this.checksWithoutFrame = 0;
  }

  lose() {
    this.state = "lost";
    this.judge();
  }

  /** @param {Run} run has grown, or is new. @param {Connection["state"]} state */
  take(run, state) {
    const shown = this.app.cursor?.run, place = this.runs.findIndex(({ header }) => header.run === run.header.run);
    const changed = state !== this.state || run.last !== run.told;
    [this.state, run.told] = [state, run.last];
    if (place >= 0) this.runs[place] = run;
    else {
      const before = this.runs.at(-1);
      if (before && !before.end) before.doubt = "lost";
      this.runs = [...this.runs.filter((old, i) => old === shown || i > this.runs.length - KEPT_RUNS), run];
    }
    // A run that broke off, or that somebody is reading, stays on the screen.
    const leaves = place < 0 && shown &&
      (!shown.tracks.has("tree") || (shown.end && this.app.cursor?.mode === "following"));
    if (leaves) this.switchTo(run);
    else if (changed && (!shown || shown.header.run === run.header.run)) this.app.show(run);
    else if (changed) this.app.redraw();
    this.judge();
  }

  /** @param {Run} run */
  switchTo(run) {
    [this.app.cursor, this.app.treeView, this.app.selected] = [undefined, undefined, -1];
    this.app.show(run);
  }

  check() {
    if (this.state === "recording" || this.state === "exported") return;
    this.checksWithoutFrame++;
    if (++this.checksWithoutAnswer % CHECKS_TO_GIVE_UP === 0) this.request.abort();
    this.judge();
  }

  judge() {
    const run = this.runs.at(-1), before = run?.doubt;
    if (run?.header.live) {
      const frozen = this.checksWithoutFrame >= CHECKS_TO_DOUBT && run.underWay(run.last);
      const stalled = this.checksWithoutAnswer >= CHECKS_TO_DOUBT;
      run.doubt = run.end ? "" : this.state === "lost" ? "lost" : stalled ? "stalled" : frozen ? "frozen" : "";
    }
    if (this.state === "lost" || before || run?.doubt) this.app.redraw();
  }

  draw() {
    const { cursor } = this.app, run = cursor?.run, moment = cursor?.moment ?? 0;
    const notes = [this.words(run), run?.header.live && !run.doubt && cursor?.mode !== "following" && "looking back"];
    say("connection", notes.filter(Boolean).join(" · "));
    byId("connection").className = run?.doubt || (!run && this.state === "lost") ? "lost" : "";
    byId("export").hidden = !run || this.state === "exported";
    if (!run) return;
    const phase = run.get("phase", moment) ?? "", unsure = run.doubtAt(moment) && run.underWay(moment);
    document.body.classList.toggle("unsure", Boolean(unsure));
    const expected = phase !== "RUNNING" && phase !== "SUCCESS" && run.passed;
    say("phase", unsure ? `UNKNOWN, was ${phase}` : phase);
    byId("phase").className = `pill ${expected ? "idle" : (!unsure && PHASE_TONES[phase]) || "halted"}`;
    const notices = this.notices(run);
    fill(byId("notice"), notices);
    byId("notice").hidden = !notices.length;
  }

  /** @param {Run | undefined} run */
  words(run) {
    if (!run?.header.live) return this.state === "lost" ? "disconnected; reconnecting" : this.state;
    if (run !== this.runs.at(-1)) return "an earlier run";
    if (run.end) return this.state === "lost" ? "ended; disconnected" : "ended";
    const silence = duration(run.silence);
    return {
      "": "live", lost: `disconnected, last heard ${silence} ago; reconnecting`,
      stalled: `stalled, last heard ${silence} ago`, frozen: `frozen, last heard ${silence} ago`,
    }[run.doubt];
  }

  /** @param {Run} run */
  notices(run) {
    const place = this.runs.indexOf(run), earlier = this.runs[place - 1], latest = this.runs.at(-1);
    const offer = (/** @type {string} */ text, /** @type {string} */ label, /** @type {Run} */ other) => {
      const button = html("button", "", label);
      button.dataset.run = other.header.run;
      return html("p", "", text, button);
    };
    const notices = (run.header.warnings ?? []).slice(0, 2).map((warning) => html("p", "", warning));
    if (run.lostStart) notices.push(html("p", "", `The run's first ${stamp(run.times[0], 1)} are no longer kept.`));
    if (latest && latest !== run) notices.push(offer("Another run has begun on this address. ", "Show it", latest));
    else if (earlier) notices.push(offer("The run before this one is kept until you reload. ", "Show it", earlier));
    return notices;
  }
}
