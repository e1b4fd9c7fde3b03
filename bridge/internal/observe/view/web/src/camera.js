import { isStacked } from "./panes.js";

/** The smallest scale bounds how many nodes are ever drawn, whatever the size of the tree. */
const SMALLEST_SCALE = 0.25, STAGE_MARGIN = { x: 8, y: 16 };

/** The window onto the tree, which pans and zooms. */
export class Camera {
  transform = d3.zoomIdentity;

  /** @param {HTMLElement} element @param {(byUser: boolean) => void} moved */
  constructor(element, moved) {
    this.element = element;
    this.zoom = /** @type {import("d3-zoom").ZoomBehavior<HTMLElement, unknown>} */ (d3.zoom())
      .scaleExtent([SMALLEST_SCALE, 2.5]).clickDistance(4).filter(movesTree)
      .on("zoom", ({ transform, sourceEvent }) => {
        this.transform = transform;
        moved(Boolean(sourceEvent));
      });
    this.selection = d3.select(element).call(this.zoom).on("dblclick.zoom", null);
  }

  /** The size of the window inside its margin. */
  room() {
    const { width, height } = this.element.getBoundingClientRect();
    return { width: Math.max(1, width - 2 * STAGE_MARGIN.x), height: Math.max(1, height - 2 * STAGE_MARGIN.y) };
  }

  /** What the window shows of the tree's plane. @returns {import("./layout.js").Bounds} */
  bounds() {
    const { width, height } = this.element.getBoundingClientRect(), [left, top] = this.transform.invert([0, 0]);
    return { left, top, width: width / this.transform.k, height: height / this.transform.k };
  }

  /** @param {import("./layout.js").Bounds} part */
  shows(part) {
    const { left, top, width, height } = this.bounds();
    return part.left >= left && part.left + part.width <= left + width &&
      part.top >= top && part.top + part.height <= top + height;
  }

  /** @param {number} x @param {number} y @param {number} scale */
  centre(x, y, scale) {
    const { width, height } = this.element.getBoundingClientRect();
    const to = d3.zoomIdentity.translate(width / 2, height / 2).scale(scale).translate(-x, -y);
    this.zoom.transform(this.selection, to);
  }

  /** @param {number} x @param {number} y */
  panBy(x, y) {
    this.zoom.translateBy(this.selection, x, y);
  }

  /** @param {number} factor */
  zoomBy(factor) {
    this.zoom.scaleBy(this.selection, factor);
  }
}

/** Where the page scrolls, one finger and the plain wheel are left to it. @param {MouseEvent | TouchEvent} event */
function movesTree(event) {
  if ("touches" in event) return !isStacked() || event.touches.length > 1;
  return event.type === "wheel" ? !isStacked() || event.ctrlKey : !event.button && !event.ctrlKey;
}
