// Which lanes the timeline has, and what each holds. Nothing here draws.
import { twinKey } from "./panels.js";
import { blackboardSeries, guardSeries } from "./series.js";
import { lastUpTo } from "./track.js";
import { RESULTS, TRUTHS, readMark } from "./words.js";

/** How a stretch of a lane is drawn. An outcome is only a word after a bar. A grave one shows however short it is.
 * One that lies over others has their words follow it.
 * @typedef {{tone: string, sign: string, word: string, outcome?: boolean, grave?: boolean, over?: boolean}} Look */
/** Visits a stretch between two moments.
 * @typedef {(from: number, to: number, look: Look) => void} Visit */
/** A lane has either bars or a series.
 * @typedef {{key: string, label: string, node?: number, entry?: string, series?: import("./series.js").Series,
 *   bars?: (first: number, last: number, visit: Visit) => void}} Lane */

export const MOST_LANES = 40;

/** @type {Record<string, Look>} */
const LOOKS = {
  open: { tone: "running", sign: "○", word: "open" },
  shut: { tone: "idle", sign: "●", word: "shut", grave: true },
  streaming: { tone: "running", sign: "≋", word: "streaming" },
  stopping: { tone: "halted", sign: "■", word: "stopping", grave: true, over: true },
  refused: { tone: "failure", sign: "!", word: "cancel refused", grave: true, over: true },
};

/** Chooses the lanes of one tree in one run. */
export class LaneChoice {
  /** The run's last moment when the leaves were chosen. */
  scanned = -1;
  /** @type {TreeNode[]} */ chosen = [];

  /** @param {import("./run.js").Run} run @param {Tree} tree */
  constructor(run, tree) {
    this.run = run;
    this.tree = tree;
  }

  /** Guards, and leaves that reach ROS or take time. One that only ever returns at once would show nothing. */
  leaves() {
    const { run, tree } = this;
    if (this.scanned === run.last) return this.chosen;
    const leaves = tree.leaves.filter((node) => !node.guard && (node.endpoint || run.lasting.has(node.id)));
    const visited = leaves.filter(({ id }) => run.marks[id]), unvisited = leaves.filter(({ id }) => !run.marks[id]);
    [this.scanned, this.chosen] = [run.last, [...tree.guards, ...visited, ...unvisited]];
    return this.chosen;
  }

  /** @param {Sight} sight @param {number[]} first are the nodes whose lanes lead. @returns {Lane[]} */
  lanes({ selected, plots }, first) {
    const { run, tree } = this, nodes = (/** @type {number[]} */ ids) => ids.flatMap((id) => tree.nodes[id] ?? []);
    /** @type {Map<unknown, TreeNode>} */
    const distinct = new Map();
    const add = (/** @type {TreeNode} */ node) => distinct.has(twinKey(node)) || distinct.set(twinKey(node), node);
    nodes(first).forEach(add);
    const leading = distinct.size;
    for (const node of this.leaves()) if (distinct.size < MOST_LANES) add(node);
    nodes([selected]).forEach(add);
    const groups = [...distinct.values()].map((node) => lanesOfNode(run, node));
    return [
      ...groups.slice(0, leading).flat(),
      ...plots.flatMap((entry) =>
        blackboardSeries(run, tree, entry).map((series) => ({ key: entry, label: series.label, entry, series }))),
      ...groups.slice(leading).flat(),
      ...[...run.tracks.keys()].filter((key) => key.startsWith("l/")).map((key) => lockLane(run, key)),
    ];
  }
}

/** @param {import("./run.js").Run} run @param {TreeNode} node @returns {Lane[]} */
function lanesOfNode(run, node) {
  const lane = { key: `n/${node.id}`, label: node.label, node: node.id };
  if (!node.guard) return [{ ...lane, bars: (first, last, visit) => leafBars(run, node.id, first, last, visit) }];
  const truths = TRUTHS.map((truth) => ({ ...truth, grave: truth.word !== "true" }));
  const readings = run.tracks.get(`c/${node.id}`), lookOf = (/** @type {Reading} */ reading) => truths[reading?.truth];
  return [
    { ...lane, bars: (first, last, visit) => eachStretch(readings, first, last, lookOf, visit) },
    ...guardSeries(run, node).map((series, i) => ({ ...lane, key: `v/${node.id}/${i}`, label: series.label, series })),
  ];
}

/** @param {import("./run.js").Run} run @param {string} key @returns {Lane} */
function lockLane(run, key) {
  const lookOf = (/** @type {boolean | null} */ open) => (open === null ? undefined : open ? LOOKS.open : LOOKS.shut);
  return {
    key, label: `lock ${key.slice("l/".length)}`,
    bars: (first, last, visit) => eachStretch(run.tracks.get(key), first, last, lookOf, visit),
  };
}

/** A leaf's results, and over them the time from each halt until its goal had ended.
 * @param {import("./run.js").Run} run @param {number} node
 * @param {number} first @param {number} last @param {Visit} visit */
function leafBars(run, node, first, last, visit) {
  const goals = run.goals.values.filter((goal) => goal.node === node);
  const streams = goals.some(({ steps }) => steps[0].stream);
  const looks = Array.from({ length: 32 }, (_, mark) => {
    const result = RESULTS[mark & 7];
    if (!(mark & 7) || !result) return undefined;
    if (readMark(mark).running) return streams ? LOOKS.streaming : result;
    return { ...result, outcome: readMark(mark).visit !== "fresh", grave: ["failure", "halted"].includes(result.word) };
  });
  eachStretch(run.marks[node], first, last, (mark) => looks[mark], visit);
  for (const { steps } of goals) {
    const halt = steps.find(({ step }) => step === "halted");
    const end = steps.findLast(({ step }) => ["stopped", "succeeded", "failed", "watched"].includes(step));
    const to = Math.min(last, end?.moment ?? last), refused = steps.some(({ step }) => step === "refused");
    if (!halt || halt.moment > last || to < first) continue;
    visit(Math.max(first, halt.moment), to, refused ? LOOKS.refused : LOOKS.stopping);
  }
}

/** @template T @param {import("./track.js").Track<T> | undefined} track @param {number} first @param {number} last
 * @param {(value: T) => Look | undefined} lookOf @param {Visit} visit */
function eachStretch(track, first, last, lookOf, visit) {
  const { moments = [], values = [] } = track ?? {};
  for (let i = Math.max(0, lastUpTo(moments, first)); i < moments.length && moments[i] <= last; ) {
    const look = lookOf(values[i]), from = Math.max(first, moments[i]);
    do i++; while (i < moments.length && moments[i] <= last && lookOf(values[i]) === look);
    if (look) visit(from, Math.min(last, moments[i] ?? last), look);
  }
}
