import { byId, fill, goButton, html } from "./dom.js";
import { goalState } from "./goals.js";
import { withPlotButton } from "./plot.js";
import { TRUTHS, duration, readMark, stamp } from "./words.js";

const MAX_ROWS = 60;

/** @type {Record<string, string>} */
const STEP_WORDS = { halted: "cancel sent", stopped: "ended" };

/** @param {Sight} sight */
export function drawPanels(sight) {
  const { run, tree, moment, selected } = sight;
  byId("node-panel").hidden = selected < 0;
  if (selected >= 0) fill(byId("node"), nodeRows(tree.nodes[selected], sight));
  list("conditions", distinctGuards(sight), (twins) => conditionRow(twins, sight));
  list("goals", run.goals.recent(moment, 6), (goal) => goalRow(goal, sight));
  list("blackboard", entriesOf(sight), ([name, value, key]) => withPlotButton(pair(name, value), key, sight));
}

/** @template T @param {string} id @param {T[]} items @param {(item: T) => Node} row */
function list(id, items, row) {
  const rows = items.slice(0, MAX_ROWS).map(row);
  if (items.length > MAX_ROWS) {
    rows.push(html("p", "soft", `and ${items.length - MAX_ROWS} more: select a node to see its own`));
  }
  fill(byId(id), rows.length ? rows : [html("p", "soft", "none")]);
}

/** @param {string} key @param {string} value */
function pair(key, value) {
  return html("div", "row", html("span", "key soft", key), html("code", "", value));
}

/** Leaves that read the same thing, together. @param {TreeNode} node */
export function twinKey(node) {
  return node.guard ? JSON.stringify([node.type, node.label, node.attributes]) : node.id;
}

/** @param {Sight} sight */
function distinctGuards({ run, tree, moment }) {
  /** @type {Map<string, TreeNode[]>} */
  const groups = new Map();
  for (const node of tree.guards) {
    const own = (/** @type {string} */ kind) => run.get(`${kind}/${node.id}`, moment);
    const key = [twinKey(node), own("c")?.truth, own("p"), own("t")].join();
    if (!groups.get(key)?.push(node)) groups.set(key, [node]);
  }
  return [...groups.values()];
}

/** @param {TreeNode[]} twins @param {Sight} sight */
function conditionRow(twins, sight) {
  const { run, moment } = sight;
  const visited = twins.find(({ id }) => readMark(run.mark(id, moment)).visit === "fresh"), node = visited ?? twins[0];
  /** @type {Reading} */
  const reading = run.get(`c/${node.id}`, moment) ?? { truth: 0 };
  const truth = TRUTHS[reading.truth], result = readMark(run.mark(node.id, moment));
  const decided = run.get(`p/${node.id}`, moment);
  const stoodIn = visited && !decided && !reading.truth && ["success", "failure"].includes(result.tone);
  // The tree and this row must show one state, so what decides in place of the topic comes first.
  const [tone, state] = decided || stoodIn ? [result.tone, result.text] : [truth.tone, `${truth.sign} ${truth.word}`];
  const reason = decided ? `Its ${decided} decides. The topic's value, ${truth.word}, is not read.`
    : stoodIn ? `Its on_unknown decides: ${reading.why}` : reading.why;
  const [grounds, receivedAt] = shownSample(node, sight);
  const notes = [topicOf(node, sight)[1], ageOf(node, receivedAt, sight), !visited && "not read this tick"];
  return goButton({ node: node.id }, "item",
    html("span", "row", html("b", "", node.label), html("span", `pill ${tone}`, state)),
    html("span", "", reason ?? ""),
    html("span", "soft", notes.filter(Boolean).join(" · ")),
    html("code", node.guard?.explains ? "" : "message", grounds ?? ""));
}

/** The values that decide a guard, or else its message, with the time of that sample.
 * @param {TreeNode} node @param {Sight} sight @returns {ShownSample | []} */
function shownSample(node, sight) {
  const own = node.guard?.explains || node.guard?.picks;
  return own ? sight.run.get(`x/${node.id}`, sight.moment) ?? [] : shownMessage(node, sight);
}

/** @param {TreeNode} node @param {Sight} sight @returns {ShownSample | []} */
function shownMessage(node, sight) {
  const { run, moment } = sight, [topic] = topicOf(node, sight);
  return run.get(`r/${topic}`, moment) === undefined ? [] : run.get(`m/${topic}`, moment) ?? [];
}

/** The number and the name of a guard's topic, which its entries may choose.
 * @param {TreeNode} node @param {Sight} sight @returns {[number, string]} */
function topicOf({ id, guard, endpoint }, { run, moment }) {
  return run.get(`t/${id}`, moment) ?? [guard?.topic, endpoint];
}

/** Not every sample is kept, so the one that is shown may be older than the newest.
 * Where a guard picks among its topic's samples, the newest says nothing of it.
 * @param {TreeNode} node @param {number | null | undefined} shownAt @param {Sight} sight */
function ageOf(node, shownAt, sight) {
  const { run, moment } = sight, { guard } = node, newest = run.get(`r/${topicOf(node, sight)[0]}`, moment);
  if (newest === undefined) return "no sample";
  const age = (/** @type {number} */ at) => duration(Math.max(0, run.worldTimes[moment] - at));
  const ages = [shownAt === null && "a sample of unknown age", typeof shownAt === "number" && `${age(shownAt)} old`];
  if (!guard?.picks && shownAt !== newest) ages.push(`the newest ${age(newest)} old`);
  else if (shownAt === undefined) ages.push("no sample that counts");
  const limit = guard?.maxAge ? ` (max ${duration(guard.maxAge)})` : "";
  return ages.filter(Boolean).join(", ") + limit + (run.doubtAt(moment) ? " when last heard" : "");
}

/** @param {Goal} goal @param {Sight} sight */
function goalRow(goal, sight) {
  const { tone, text, steps } = goalState(goal, sight), [first] = goal.steps;
  const life = steps.map(({ step, moment, stream, early }) =>
    `${(!stream && STEP_WORDS[step]) || step} ${early ? "before " : ""}${stamp(sight.run.times[moment], 2)}`);
  const row = goButton({ moment: steps.at(-1)?.moment }, "item",
    html("span", "row", html("span", "", html("b", "", first.leaf), ` #${goal.id}`),
      html("span", `pill ${tone}`, text)),
    html("span", "soft", life.join(" → ")));
  row.title = `${first.endpoint} ${first.detail}`;
  return row;
}

/** The entries of the selected node's subtree come first. @param {Sight} sight */
function entriesOf({ run, tree, moment, selected }) {
  let home = selected;
  while (home >= 0 && tree.nodes[home].kind !== "SubTree") home = tree.nodes[home].parent;
  /** @type {string[][][]} */
  const [own, others] = [[], []];
  for (const key of run.entryKeys) {
    const text = run.get(key, moment), slash = key.indexOf("/", 2), subtree = tree.nodes[Number(key.slice(2, slash))];
    const value = tree.flags.has(key.slice(slash + 1)) && (text === "0" || text === "1") ? String(text === "1") : text;
    const name = (subtree ? `${subtree.label}/` : "") + key.slice(slash + 1);
    if (value !== undefined) ((subtree?.id ?? -1) === home ? own : others).push([name, value, key]);
  }
  return own.concat(others);
}

/** @param {TreeNode} node @param {Sight} sight */
function nodeRows(node, sight) {
  const { tone, text } = readMark(sight.run.mark(node.id, sight.moment));
  const goal = sight.run.goals.recent(sight.moment, 1000).find((g) => g.node === node.id)?.steps[0];
  const [message, at] = node.guard?.explains ? shownMessage(node, sight) : [];
  const facts = [
    ["type", node.type], ["source", `${sight.tree.files[node.file ?? 0]}:${node.line}`],
    ["bound to", node.endpoint], ["when", node.guard?.when],
    ...(node.attributes ?? []),
    [goal?.stream ? "first message" : "last goal", goal?.step === "sent" ? goal.detail : ""],
    [typeof at === "number" ? `a message, ${duration(sight.run.worldTimes[sight.moment] - at)} old` : "a message",
      message],
  ];
  return [
    node.guard ? conditionRow([node], sight)
      : html("div", "row", html("b", "", node.label), html("span", `pill ${tone}`, text)),
    ...facts.flatMap(([key, value]) => (key && value ? [pair(key, value)] : [])),
  ];
}
