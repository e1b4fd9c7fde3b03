// Every element is made here, and text only ever becomes a text node.

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
export function html(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {(Node | string)[]} children */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** A button that selects a node, goes to a moment or plots an entry: see `onGo`.
 * @param {{node?: number, moment?: number, plot?: string}} target
 * @param {string} className @param {(Node | string)[]} children */
export function goButton(target, className, ...children) {
  const button = html("button", className, ...children);
  Object.assign(button.dataset, target);
  return button;
}

/** @param {Actions} actions */
export function onGo(actions) {
  document.addEventListener("click", ({ target }) => {
    const { node, moment, plot } = (target instanceof Element && target.closest("button")?.dataset) || {};
    if (moment) actions.seek(Number(moment));
    if (node && node !== "-1") actions.select(Number(node));
    if (plot) actions.plot(plot);
  });
}

/** Gives a parent these children, and keeps the elements that it can, so that focus and clicks survive a redraw.
 * @param {Node} parent @param {(Node | string)[]} children */
export function fill(parent, children) {
  children.forEach((child, i) => {
    const old = parent.childNodes[i];
    const next = typeof child === "string" ? document.createTextNode(child) : child;
    if (!old) parent.appendChild(next);
    else if (old.isEqualNode(next)) return;
    else if (old instanceof Element && next instanceof Element && old.tagName === next.tagName) {
      for (const { name } of [...old.attributes]) if (!next.hasAttribute(name)) old.removeAttribute(name);
      for (const { name, value } of next.attributes) {
        if (old.getAttribute(name) !== value) old.setAttribute(name, value);
      }
      fill(old, [...next.childNodes]);
    } else old.replaceWith(next);
  });
  while (parent.childNodes.length > children.length) parent.lastChild?.remove();
}

/** @param {string} id @param {string} text */
export function say(id, text) {
  fill(byId(id), [text]);
}
