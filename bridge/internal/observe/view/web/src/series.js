// The numbers of a run that can be plotted.

/** A number through time. It changes only at the moments of its tracks, and is null while it is not known.
 * @typedef {{label: string, op?: string, changes: number[][],
 *   at(moment: number): [value: number | null, limit: number | null]}} Series */

/** One for each comparison of numbers in a guard that has had a sample.
 * @param {import("./run.js").Run} run @param {TreeNode} node
 * @returns {Series[]} */
export function guardSeries(run, node) {
  const truths = run.tracks.get(`c/${node.id}`);
  return (node.guard?.measures ?? []).flatMap(({ text, op }, i) => {
    const track = run.tracks.get(`v/${node.id}/${i}`);
    if (!track) return [];
    return {
      label: text, op, changes: [track.moments, truths?.moments ?? []],
      at(moment) {
        const [value = null, limit = null] = track.at(moment) ?? [];
        // The last sample of a guard that has gone stale says nothing of the present.
        return [truths?.at(moment)?.truth ? value : null, limit];
      },
    };
  });
}

/** A value of the blackboard as a number, or null. @param {unknown} value */
export function asNumber(value) {
  return typeof value === "string" && /^-?\d+(\.\d+)?(e[-+]?\d+)?$/.test(value) ? Number(value) : null;
}

/** @param {import("./run.js").Run} run @param {Tree} tree @param {string} key @returns {Series[]} */
export function blackboardSeries(run, tree, key) {
  const track = run.tracks.get(key), slash = key.indexOf("/", 2), subtree = tree.nodes[Number(key.slice(2, slash))];
  if (!track) return [];
  const label = (subtree ? `${subtree.label}/` : "") + key.slice(slash + 1);
  return [{ label, changes: [track.moments], at: (moment) => [asNumber(track.at(moment)), null] }];
}

/** A number in few digits, but in enough to tell it from its limit.
 * @param {number} value @param {number | null} limit */
export function brief(value, limit = null) {
  const rounded = (/** @type {number} */ n) => (Math.abs(n) >= 100 ? Math.round(n) : Number(n.toPrecision(3)));
  return String(limit !== null && rounded(value) === rounded(limit) ? value : rounded(value));
}
