import { goButton } from "./dom.js";
import { asNumber } from "./series.js";
import { lastUpTo } from "./track.js";

/** @type {ReturnType<typeof startUplot> | undefined} */
let plotLibrary;

/** A number through time, with its limit dashed and the side on which its guard fails shaded. */
export class SeriesPlot {
  /** @type {Record<string, string>} */ colours = {};
  op = "";

  /** @param {HTMLElement} holder */
  constructor(holder) {
    const Plot = (plotLibrary ??= startUplot());
    const stepped = Plot.paths.stepped?.({ align: 1 }), linear = Plot.paths.linear?.();
    /** A value holds until the next. With several to a pixel that cannot be seen, and lines are thinned out faster.
     * @type {import("uplot").Series.PathBuilder} */
    const paths = (plot, series, from, to) =>
      (to - from > 2 * plot.width ? linear : stepped)?.(plot, series, from, to) ?? null;
    this.holder = holder;
    this.plot = new Plot({
      width: 1, height: holder.clientHeight, padding: [2, 0, 2, 0], legend: { show: false }, cursor: { show: false },
      axes: [{ show: false }, { show: false }],
      scales: { x: { time: false }, y: { range: (_, least, most) => plotRange(least, most) } },
      series: [
        {},
        {
          paths, points: { show: false }, dash: [4, 3], stroke: () => this.colours.failure,
          fill: () => `color-mix(in srgb, ${this.colours.failure} ${/[<>]/.test(this.op) ? 9 : 0}%, transparent)`,
          fillTo: ({ scales: { y } }) => (this.op.includes("<") ? y.max : y.min) ?? 0,
        },
        { paths, points: { show: false }, width: 1.5, stroke: () => this.colours.ink },
      ],
    }, [[], [], []], holder);
  }

  /** @param {import("./series.js").Series} series @param {import("./scale.js").TimeScale} scale @param {Sight} sight
   * @returns {number[]} the greatest and the least number in view, if there is any. */
  draw(series, scale, { run, colours }) {
    const { plot } = this, { first, last, from, span, width } = scale;
    const inView = series.changes.flatMap((all) => all.slice(lastUpTo(all, first) + 1, lastUpTo(all, last) + 1));
    const moments = [first, ...inView.sort((a, b) => a - b), last];
    /** @type {[number[], (number | null)[], (number | null)[]]} */
    const [times, limits, values] = [[], [], []];
    /** @type {(moment: number, value: number | null, limit: number | null) => void} */
    const add = (moment, value, limit) => {
      // A value from before the window is in force at its edge.
      times.push(Math.max(from, Math.min(from + span, run.times[moment])));
      limits.push(limit);
      values.push(value);
    };
    for (const moment of moments) {
      const [value, limit] = series.at(moment), before = values.at(-1) ?? null;
      // A value lasts up to the start of a gap.
      if (value === null && before !== null) add(moment, before, limits.at(-1) ?? null);
      add(moment, value, limit);
    }
    [this.colours, this.op] = [colours, series.op ?? ""];
    plot.batch(() => {
      plot.setSize({ width, height: this.holder.clientHeight });
      plot.setData([times, limits, values], false);
      plot.setScale("x", { min: from, max: from + span });
    });
    const numbers = [...values, ...limits].filter((number) => number !== null);
    return numbers.length ? [numbers.reduce((a, b) => Math.max(a, b)), numbers.reduce((a, b) => Math.min(a, b))] : [];
  }
}

/** Ends the row of a number on the blackboard with a button that plots it.
 * @param {HTMLElement} row @param {string} key @param {Sight} sight */
export function withPlotButton(row, key, { run, moment, plots }) {
  if (asNumber(run.get(key, moment)) === null) return row;
  const button = goButton({ plot: key }, "", "plot");
  button.ariaPressed = String(plots.includes(key));
  row.append(button);
  return row;
}

/** @param {number | null} least @param {number | null} most @returns {[number, number]} */
function plotRange(least, most) {
  if (least === null || most === null) return [0, 1];
  const margin = (most - least || Math.abs(most) || 1) * 0.16;
  return [least - margin, most + margin];
}
