// What the browser remembers between visits. One that refuses to store anything still shows the page.

/** @param {string} name */
export function recall(name) {
  try {
    return localStorage.getItem(`espalier.${name}`) ?? "";
  } catch {
    return "";
  }
}

/** @param {string} name @param {string} value */
export function remember(name, value) {
  try {
    localStorage.setItem(`espalier.${name}`, value);
  } catch {
    // The choice then lasts until the page is closed.
  }
}
