import { byId, inputById, say } from "./dom.js";
import { stamp } from "./words.js";

/** Connects the buttons, their keys, the scrubber and the search. @param {import("./main.js").App} app */
export function connectControls(app) {
  const toStop = (/** @type {-1 | 1} */ direction) => {
    const moment = app.cursor?.stopMoment(direction), stop = moment === undefined ? undefined : app.cursor?.run.stops.at(moment);
    if (moment !== undefined) app.seek(moment);
    if (stop && stop.cause >= 0 && stop.cause < (app.treeView?.sight.tree.nodes.length ?? 0)) app.treeView?.reveal(stop.cause);
  };
  /** A button's ID, its keys, and what it does. @type {[string, string[], () => unknown][]} */
  const commands = [
    ["back", [",", "ArrowLeft"], () => app.cursor?.step(-1)],
    ["forward", [".", "ArrowRight"], () => app.cursor?.step(1)],
    ["play", [" "], () => app.cursor?.playOrPause()],
    ["latest", ["End"], () => app.cursor?.toEnd()],
    ["", ["Home"], () => app.seek(0)],
    ["previous-stop", ["p"], () => toStop(-1)],
    ["next-stop", ["n"], () => toStop(1)],
    ["zoom-in", ["+", "="], () => app.treeView?.zoomBy(1.3)],
    ["zoom-out", ["-"], () => app.treeView?.zoomBy(1 / 1.3)],
    ["fit", ["f"], () => app.treeView?.fit()],
    ["turn", ["r"], () => app.treeView?.turn()],
    ["unfold", ["u"], () => app.treeView?.unfoldAll()],
    ["theme", ["t"], () => switchTheme(app)],
    ["", ["/"], () => inputById("search").select()],
    ["", ["Escape"], () => app.select(-1)],
  ];
  const act = (/** @type {() => unknown} */ command) => () => {
    command();
    app.redraw();
  };
  for (const [id, , command] of commands) if (id) byId(id).onclick = act(command);
  document.onkeydown = (event) => {
    const target = /** @type {HTMLElement} */ (event.target), command = commands.find(([, keys]) => keys.includes(event.key))?.[2];
    if (event.key === "Escape" && target.matches("input")) byId("tree").focus();
    if (!command || event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.matches("input:not([type=range]), select") || (event.key === " " && target.matches("button"))) return;
    event.preventDefault();
    act(command)();
  };
  const scrubber = inputById("scrubber"), tick = inputById("tick");
  scrubber.oninput = act(() => app.cursor?.seek(app.cursor.run.momentAt(scrubber.valueAsNumber * 1e3 + 999)));
  tick.oninput = act(() => tick.value && app.cursor?.seek(app.cursor.run.momentOfTick(tick.valueAsNumber)));
  byId("span").onchange = () => app.redraw();
  connectSearch(app);
}

/** @param {import("./main.js").App} app */
function switchTheme(app) {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
  app.timeline.readColours();
}

/** Enter goes to the next match, and Shift-Enter to the one before. @param {import("./main.js").App} app */
function connectSearch(app) {
  const search = inputById("search");
  let place = 0;
  const show = () => {
    const query = search.value.trim().toLowerCase(), view = app.treeView;
    if (!view) return;
    const found = view.sight.tree.nodes.filter((node) => query && [node.label, node.type, node.endpoint].some((text) => text?.toLowerCase().includes(query)));
    place = found.length ? (place + found.length) % found.length : 0;
    view.matches = new Set(found.map((node) => node.id));
    say("found", !query ? "" : found.length ? `${place + 1} of ${found.length}` : "no match");
    app.select(found[place]?.id ?? -1);
  };
  search.oninput = () => {
    place = 0;
    show();
  };
  search.onkeydown = ({ key, shiftKey }) => {
    if (key !== "Enter") return;
    place += shiftKey ? -1 : 1;
    show();
  };
}

/** @param {import("./cursor.js").Cursor} cursor */
export function drawControls(cursor) {
  const { run, moment, mode } = cursor, scrubber = inputById("scrubber"), tick = inputById("tick");
  [scrubber.min, scrubber.max, scrubber.value] = [0, run.last, moment].map((m) => String(Math.floor(run.times[m] / 1e3)));
  scrubber.ariaValueText = `tick ${run.ticks[moment]}`;
  if (document.activeElement !== tick) tick.value = String(run.ticks[moment]);
  say("time", stamp(run.times[moment]));
  say("play", mode === "paused" ? "Play" : "Pause");
  say("latest", run.header.live ? "Live" : "End");
  inputById("latest").disabled = mode === "following";
  inputById("previous-stop").disabled = cursor.stopMoment(-1) === undefined;
  inputById("next-stop").disabled = cursor.stopMoment(1) === undefined;
}
