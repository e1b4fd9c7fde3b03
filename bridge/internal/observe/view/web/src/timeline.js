import { byId, inputById } from "./dom.js";
import { twinKey } from "./panels.js";
import { lastUpTo } from "./track.js";
import { RESULTS, TRUTHS, shorten, stamp } from "./words.js";

const LANE = 19, AXIS = 23, MAX_LANES = 8;

/** The leaves and guards through time. Its work grows with its width, not with the length of the run. */
export class Timeline {
  canvas = /** @type {HTMLCanvasElement} */ (byId("timeline"));
  pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
  left = 0;
  width = 1;
  from = 0;
  span = 1;
  dragging = false;
  /** @type {Record<string, string>} */ colours = {};

  /** @param {(time: number) => void} seek */
  constructor(seek) {
    const point = (/** @type {PointerEvent} */ event) => {
      if (this.dragging) seek(this.from + ((event.offsetX - this.left) / this.width) * this.span);
    };
    this.canvas.onpointerdown = (event) => {
      this.dragging = true;
      this.canvas.setPointerCapture(event.pointerId);
      point(event);
    };
    this.canvas.onpointermove = point;
    this.canvas.onlostpointercapture = () => (this.dragging = false);
  }

  /** Resolves the theme's colours, which a canvas cannot do. */
  readColours() {
    for (const name of ["running", "success", "failure", "halted", "ink", "soft", "line", "card"]) {
      this.canvas.style.color = `var(--${name})`;
      this.colours[name] = getComputedStyle(this.canvas).color;
    }
  }

  /** @param {number} time */
  x(time) {
    return this.left + ((time - this.from) / this.span) * this.width;
  }

  /** @param {Sight} sight */
  draw(sight) {
    const { run, moment } = sight, { canvas, pen, colours } = this;
    const now = run.times[moment], start = run.times[0], end = run.times[run.last];
    if (!this.dragging) {
      this.span = Math.min(Number(inputById("span").value) * 1e6, Math.max(end - start, run.header.live ? 5e6 : 1e3));
      this.from = Math.max(start, Math.min(now - this.span / 2, end - this.span));
    }
    const lanes = lanesOf(sight, run.momentAt(this.from)), height = AXIS + lanes.length * LANE + 2, full = canvas.clientWidth;
    [this.left, this.width] = full < 600 ? [100, full - 106] : [170, full - 176];
    canvas.style.height = `${height}px`;
    [canvas.width, canvas.height] = [full * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px Inter, system-ui, sans-serif";
    pen.textBaseline = "middle";
    this.drawAxis(height);
    lanes.forEach((node, i) => this.drawLane(node, AXIS + i * LANE, sight));
    pen.fillStyle = colours.ink;
    this.eachSpan(run.stops, sight, (_, x) => x > this.left && pen.fillText("▼", x - 4.5, AXIS - 5));
    pen.fillRect(this.x(now) - 1, AXIS - 4, 2, height);
  }

  /** @param {number} height */
  drawAxis(height) {
    const rough = (this.span / this.width) * 90, power = 10 ** Math.floor(Math.log10(rough));
    const steps = rough > 2e7 ? [30e6, 60e6, 120e6, 300e6, 600e6, 1800e6, 3600e6] : [1, 2, 5, 10].map((n) => n * power);
    const step = steps.find((s) => s >= rough) ?? rough;
    for (let time = Math.ceil(this.from / step) * step; time <= this.from + this.span; time += step) {
      this.pen.fillStyle = this.colours.line;
      this.pen.fillRect(this.x(time), 0, 1, height);
      this.pen.fillStyle = this.colours.soft;
      if (this.x(time) + 50 < this.left + this.width) this.pen.fillText(stamp(time, step >= 1e6 ? 0 : step >= 1e5 ? 1 : 3), this.x(time) + 7, 6);
    }
  }

  /** Visits the values of a track that are in view, at most two for each pixel.
   * @template T @param {import("./track.js").Track<T> | undefined} track @param {Sight} sight @param {(value: T, x: number, width: number) => unknown} visit */
  eachSpan(track, { run, moment }, visit) {
    const trees = run.tracks.get("tree")?.moments ?? [], current = lastUpTo(trees, moment);
    const first = Math.max(trees[current], run.momentAt(this.from)), last = trees[current + 1] ?? run.last;
    const right = Math.min(this.left + this.width, this.x(run.times[last]));
    for (let i = Math.max(0, lastUpTo(track?.moments ?? [], first)); track && i < track.moments.length; ) {
      const time = run.times[Math.max(first, track.moments[i])], x = Math.max(this.left, this.x(time));
      if (x > right) break;
      visit(track.values[i], x, Math.min(right, this.x(run.times[track.moments[i + 1] ?? last])) - x);
      const crowded = lastUpTo(track.moments, run.momentAt(time + this.span / this.width));
      i = crowded > i + 4 ? crowded : i + 1;
    }
  }

  /** @param {TreeNode} node @param {number} y @param {Sight} sight */
  drawLane(node, y, sight) {
    const { pen, colours } = this;
    /** @type {(state: typeof TRUTHS[0], x: number, width: number) => void} */
    const bar = ({ tone, sign, word }, x, width) => {
      const colour = colours[tone] ?? colours.soft, text = [`${sign} ${word}`, sign].find((t) => pen.measureText(t).width + 8 < width);
      [pen.fillStyle, pen.globalAlpha] = [colour, 0.22];
      pen.fillRect(x, y + 1, width, LANE - 3);
      pen.globalAlpha = 1;
      pen.fillRect(x, y + 1, 2, LANE - 3);
      if (text) pen.fillText(text, x + 6, y + LANE / 2);
    };
    pen.fillStyle = node.id === sight.selected ? colours.ink : colours.soft;
    pen.fillText(shorten(node.label, this.left / 6.5), 0, y + LANE / 2);
    if (node.guard) return this.eachSpan(sight.run.tracks.get(`c/${node.id}`), sight, (reading, x, width) => bar(TRUTHS[reading.truth], x, width));
    let before = 0;
    this.eachSpan(sight.run.marks[node.id], sight, (mark, x, width) => {
      const result = RESULTS[mark & 7];
      if (mark & 8 || (mark & 16 && result.word === "running")) bar(result, x, width);
      else if (mark && before & 8 && x > this.left) {
        pen.fillStyle = colours[result.tone] ?? colours.soft;
        if (width > 12) pen.fillText(width > 70 ? `${result.sign} ${result.word}` : result.sign, x + 5, y + LANE / 2);
      }
      before = mark;
    });
  }
}

/** Of many leaves, those of the last stop get a lane first, then the bound ones, then those that changed last.
 * @param {Sight} sight @param {number} first is the first moment in view. */
function lanesOf({ run, tree, moment, selected }, first) {
  const stop = run.get("stop", moment), seen = new Set();
  const rank = (/** @type {TreeNode} */ node) => {
    if (node.id === selected || node.id === stop?.node || node.id === stop?.cause) return 4 * run.times.length;
    const track = run.marks[node.id], place = lastUpTo(track?.moments ?? [], moment);
    const changed = place < 0 ? -1 : (track.values[place] & 7) === 1 ? moment + 1 : track.moments[place];
    return changed + (node.endpoint && (node.guard || changed >= first) ? run.times.length : 0);
  };
  const lanes = [], candidates = tree.nodes[selected]?.children.length ? [tree.nodes[selected], ...tree.leaves] : tree.leaves;
  for (const { node } of candidates.map((node) => ({ node, rank: rank(node) })).sort((a, b) => b.rank - a.rank)) {
    if (seen.size < seen.add(twinKey(node)).size && lanes.push(node) === MAX_LANES) break;
  }
  return lanes.sort((a, b) => Number(!a.guard) - Number(!b.guard) || a.id - b.id);
}
