import { dateOf, timeOfDay } from "./clock.js";
import { byId, inputById, say } from "./dom.js";
import { connectKeys } from "./keys.js";
import { foldPane } from "./panes.js";
import { Search } from "./search.js";
import { stamp } from "./words.js";

/** Connects the buttons, their keys, the scrubber and the search. @param {import("./main.js").App} app */
export function connectControls(app) {
  const search = new Search(app), help = /** @type {HTMLDialogElement} */ (byId("help"));
  /** A button's ID, its keys, and what it does. @type {[string, string[], () => unknown][]} */
  const commands = [
    ["back", [",", "ArrowLeft"], () => app.cursor?.step(-1)],
    ["forward", [".", "ArrowRight"], () => app.cursor?.step(1)],
    ["play", [" "], () => app.cursor?.playOrPause()],
    ["latest", ["End"], () => app.cursor?.toEnd()],
    ["", ["Home"], () => app.seek(0)],
    ["previous-stop", ["p"], () => app.toStop(-1)],
    ["next-stop", ["n"], () => app.toStop(1)],
    ["zoom-in", ["+", "="], () => app.treeView?.zoomBy(1.3)],
    ["zoom-out", ["-"], () => app.treeView?.zoomBy(1 / 1.3)],
    ["fit", ["f"], () => app.treeView?.fit()],
    ["turn", ["r"], () => app.treeView?.turn()],
    ["unfold", ["u"], () => app.treeView?.unfoldAll()],
    ["theme", ["t"], () => app.theme.toggle()],
    ["clock", ["c"], () => app.switchClock()],
    ["fold-side", ["d"], () => foldPane("side")],
    ["fold-timeline", ["l"], () => foldPane("timeline")],
    ["show-help", ["?"], () => help.showModal()],
    ["", ["/"], () => search.field.select()],
    ["deselect", ["Escape"], () => search.clear()],
  ];
  const act = (/** @type {() => unknown} */ command) => () => {
    command();
    app.redraw();
  };
  for (const [id, , command] of commands) if (id) byId(id).onclick = act(command);
  connectKeys(new Map(commands.flatMap(([, keys, command]) => keys.map((key) => [key, act(command)]))));
  byId("close-help").onclick = () => help.close();
  const scrubber = inputById("scrubber"), tick = inputById("tick");
  scrubber.oninput = act(() => app.cursor?.seek(app.cursor.run.momentAt(scrubber.valueAsNumber * 1e3 + 999)));
  tick.oninput = act(() => tick.value && app.cursor?.seek(app.cursor.run.momentOfTick(tick.valueAsNumber)));
  byId("span").onchange = () => app.redraw();
}

/** @param {import("./cursor.js").Cursor} cursor @param {Sight} sight */
export function drawControls(cursor, { wallClock }) {
  const { run, moment, mode } = cursor, scrubber = inputById("scrubber"), tick = inputById("tick");
  const time = run.times[moment], date = dateOf(run, time), clock = byId("clock");
  const milliseconds = (/** @type {number} */ at) => String(Math.floor(run.times[at] / 1e3));
  [scrubber.min, scrubber.max, scrubber.value] = [0, run.last, moment].map(milliseconds);
  scrubber.ariaValueText = `tick ${run.ticks[moment]}`;
  if (document.activeElement !== tick) tick.value = String(run.ticks[moment]);
  say("time", stamp(time));
  say("clock", timeOfDay(run, time));
  [clock.hidden, clock.ariaPressed] = [!date, String(wallClock)];
  clock.title = `${date}\nUnix time ${(Number(date) / 1e3).toFixed(3)}\nUse this clock in the timeline and the log (C)`;
  say("play", mode === "paused" ? "Play" : "Pause");
  say("latest", run.header.live ? "Live" : "End");
  inputById("latest").disabled = mode === "following";
  inputById("previous-stop").disabled = cursor.stopMoment(-1) === undefined;
  inputById("next-stop").disabled = cursor.stopMoment(1) === undefined;
}
