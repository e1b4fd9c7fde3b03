import { lastUpTo } from "./track.js";

/** The stretch of time that the timeline shows, and where each time lies in it. */
export class TimeScale {
  from = 0;
  span = 0;
  width = 1;
  /** The moments in view that belong to the tree that is shown. */
  first = 0;
  last = 0;

  /** Stays where it is while the moment is in view, so that a click does not move what was clicked.
   * @param {Sight} sight @param {number} longest is the span that was asked for. @param {number} width */
  cover({ run, moment }, longest, width) {
    const now = run.times[moment], start = run.times[0], end = run.times[run.last];
    // The margin keeps the last moment, which is often the stop, clear of the edge.
    const span = Math.min(longest, Math.max((end - start) / 0.98, run.header.live ? 5e6 : 1e3));
    if (span !== this.span || now < this.from || now > this.from + 0.98 * span) this.from = now - span / 2;
    this.from = Math.max(start, Math.min(this.from, end - 0.98 * span));
    [this.span, this.width] = [span, Math.max(1, width)];
    const trees = run.tracks.get("tree")?.moments ?? [], current = lastUpTo(trees, moment);
    this.first = Math.max(trees[current], lastUpTo(run.times, this.from - 1));
    this.last = Math.min(trees[current + 1] ?? run.last, run.momentAt(this.from + span) + 1);
  }

  /** @param {number} time */
  x(time) {
    return ((time - this.from) / this.span) * this.width;
  }

  /** @param {number} x */
  time(x) {
    return this.from + (Math.max(0, Math.min(this.width, x)) / this.width) * this.span;
  }

  /** Round times about 110 px apart, and the decimals that tell them apart.
   * @param {number} offset is added to a time to give that of the clock whose numbers are to be round. */
  ticks(offset) {
    const rough = (this.span / this.width) * 110, power = 10 ** Math.floor(Math.log10(rough));
    const steps = rough > 1e7
      ? [15, 30, 60, 120, 300, 600, 1800, 3600].map((seconds) => seconds * 1e6)
      : [1, 2, 5, 10].map((n) => n * power);
    const step = Math.max(1e3, steps.find((s) => s >= rough) ?? Math.ceil(rough / 3600e6) * 3600e6), times = [];
    for (let n = Math.ceil((this.from + offset) / step); n * step - offset <= this.from + this.span; n++) {
      times.push(n * step - offset);
    }
    return { times, digits: step >= 1e6 ? 0 : step >= 1e5 ? 1 : 3 };
  }
}
