/** The place of the last item that is no greater than a value, in a sorted list, or -1.
 * @param {number[]} sorted @param {number} value */
export function lastUpTo(sorted, value) {
  let low = 0, high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** One value through time.
 * @template T */
export class Track {
  /** @type {number[]} */ moments = [];
  /** @type {T[]} */ values = [];

  /** @param {number} moment @param {T} value */
  add(moment, value) {
    this.moments.push(moment);
    this.values.push(value);
  }

  /** @param {number} place @param {number} moment @param {T} value */
  insert(place, moment, value) {
    this.moments.splice(place, 0, moment);
    this.values.splice(place, 0, value);
  }

  /** @param {number} moment @returns {T | undefined} */
  at(moment) {
    return this.values[lastUpTo(this.moments, moment)];
  }

  /** The latest values up to a moment, newest first.
   * @param {number} moment @param {number} count */
  recent(moment, count) {
    const end = lastUpTo(this.moments, moment) + 1;
    return this.values.slice(Math.max(0, end - count), end).reverse();
  }
}
