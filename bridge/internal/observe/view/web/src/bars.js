import { pageFont, textWidth } from "./text.js";

const BAR_FONT = "500 11px";

/** Draws a lane of states. Where many fall in one pixel, it shows the gravest.
 * @param {HTMLCanvasElement} canvas @param {NonNullable<import("./lanes.js").Lane["bars"]>} bars
 * @param {import("./scale.js").TimeScale} scale @param {Sight} sight
 * @returns {number[]} the moments at which a bar begins. */
export function drawBars(canvas, bars, scale, { run, colours }) {
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d")), height = canvas.clientHeight;
  [canvas.width, canvas.height] = [scale.width * devicePixelRatio, height * devicePixelRatio];
  pen.scale(devicePixelRatio, devicePixelRatio);
  [pen.font, pen.textBaseline] = [pageFont(BAR_FONT), "middle"];
  /** @typedef {{x: number, end: number, moment: number, look: import("./lanes.js").Look}} Stretch */
  /** @type {Stretch[]} */
  const wide = [];
  /** The gravest stretch that begins in each pixel. @type {Map<number, Stretch>} */
  const starts = new Map();
  bars(scale.first, scale.last, (moment, to, look) => {
    const x = Math.max(0, Math.round(scale.x(run.times[moment])));
    const stretch = { x, end: Math.min(scale.width, Math.round(scale.x(run.times[to]))), moment, look };
    if (stretch.end > x) wide.push(stretch);
    if (!look.outcome && !starts.get(x)?.look.grave) starts.set(x, stretch);
  });
  const above = wide.filter(({ look }) => look.over);
  for (const { x, end, look } of wide) {
    const cover = look.over ? undefined : above.findLast((other) => other.x <= x && x < other.end);
    const left = cover?.end ?? x;
    const words = [`${look.sign} ${look.word}`, look.sign].find((text) => textWidth(text, BAR_FONT) + 9 < end - left);
    pen.fillStyle = colours[look.tone] ?? colours.soft;
    if (!look.outcome) {
      pen.globalAlpha = 0.18;
      pen.fillRect(left, 2, Math.max(0, end - left), height - 4);
      pen.globalAlpha = 1;
    }
    if (words) pen.fillText(words, left + 6, height / 2 + 0.5);
  }
  for (const grave of [false, true]) {
    for (const { x, look } of starts.values()) {
      pen.fillStyle = colours[look.tone] ?? colours.soft;
      if (Boolean(look.grave) === grave) pen.fillRect(x, 2, grave ? 2 : 1, height - 4);
    }
  }
  return [...starts.values()].map(({ moment }) => moment);
}
