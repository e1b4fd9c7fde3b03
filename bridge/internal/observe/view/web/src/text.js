// Labels are measured in the font that draws them, since fonts differ in width by a third.

/** @type {Map<string, number>} */
const textWidths = new Map();
/** A ruler for each font, since changing one's font is slow. @type {Record<string, CanvasRenderingContext2D>} */
const rulers = {};

/** A font of the page's family. @param {string} style is a weight and a size, such as "600 13px". */
export function pageFont(style) {
  return `${style} Inter, system-ui, sans-serif`;
}

/** @param {string} text @param {string} style */
export function textWidth(text, style) {
  const key = `${style} ${text}`;
  let width = textWidths.get(key);
  if (width === undefined) {
    rulers[style] ??= Object.assign(
      /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d")),
      { font: pageFont(style), textRendering: "geometricPrecision" });
    textWidths.set(key, (width = rulers[style].measureText(text).width));
  }
  return width;
}

/** The first of some wordings that fits in a width, or else as much of the last as does.
 * @param {string[]} wordings @param {string} style @param {number} width */
export function fitText(wordings, style, width) {
  const whole = wordings.find((text) => textWidth(text, style) <= width);
  if (whole !== undefined) return whole;
  const letters = [...(wordings.at(-1) ?? "")], cut = (/** @type {number} */ n) => `${letters.slice(0, n).join("")}…`;
  let low = 0, high = letters.length;
  while (high - low > 1) {
    const middle = (low + high) >>> 1;
    if (textWidth(cut(middle), style) <= width) low = middle;
    else high = middle;
  }
  return cut(low);
}
