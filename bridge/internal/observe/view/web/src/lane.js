import { drawBars } from "./bars.js";
import { fill, goButton, html } from "./dom.js";
import { SeriesPlot } from "./plot.js";
import { brief } from "./series.js";

/** One row of the timeline: its name, and its bars or its plot. */
export class LaneRow {
  name = html("div", "lane-name");
  track = html("div", "lane-track");
  range = html("div", "lane-range");
  /** @type {SeriesPlot | undefined} */ plot;
  /** The moments that a click snaps to. @type {number[]} */ edges = [];
  /** What the track was last drawn for. */
  drawn = "";

  /** @param {import("./lanes.js").Lane} lane */
  constructor({ series }) {
    this.element = html("div", series ? "lane plotted" : "lane", this.name, this.track);
    if (series) this.element.append(this.range);
    else this.track.append(html("canvas", ""));
  }

  /** @param {import("./lanes.js").Lane} lane @param {Sight} sight */
  drawName({ label, node = -1, entry, series }, { moment, selected }) {
    const button = goButton(entry ? { plot: entry } : { node }, "");
    button.title = entry ? `${label}: click to remove this plot` : label;
    button.append(html("span", "", entry ? `✕ ${label}` : label));
    if (series) {
      const [value, limit] = series.at(moment), need = limit === null ? "" : ` needs ${series.op} ${brief(limit)}`;
      button.append(html("span", "", html("b", "", value === null ? "–" : brief(value, limit)), need));
    }
    fill(this.name, [button]);
    this.element.classList.toggle("selected", node >= 0 && node === selected);
  }

  /** @param {import("./lanes.js").Lane} lane @param {import("./scale.js").TimeScale} scale @param {Sight} sight */
  drawTrack({ bars, series }, scale, sight) {
    const state = [...Object.values(scale), sight.colours.ink, devicePixelRatio].join();
    if (state === this.drawn) return;
    this.drawn = state;
    if (series) {
      const ends = (this.plot ??= new SeriesPlot(this.track)).draw(series, scale, sight);
      fill(this.range, [...new Set(ends)].map((end) => html("span", "", brief(end))));
    }
    if (bars) this.edges = drawBars(/** @type {HTMLCanvasElement} */ (this.track.firstChild), bars, scale, sight);
  }

  remove() {
    this.plot?.plot.destroy();
    this.element.remove();
  }
}
