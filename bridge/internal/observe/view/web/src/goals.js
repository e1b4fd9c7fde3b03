import { duration } from "./words.js";

/** How a halted goal ended, if the run shows that, even later than the moment that is drawn. @param {Goal} goal */
export function fateOf({ steps }) {
  const end = steps.find(({ step }) => step === "stopped"), refused = steps.some(({ step }) => step === "refused");
  const finished = end?.detail === "SUCCEEDED", after = end && `${duration(end.took)} after cancel`;
  const how = finished ? "ran to its end," : end?.detail === "ABORTED" ? "was aborted" : "stopped";
  const ending = end && `${how} ${after}`;
  const { endpoint } = steps[0], late = steps.some(({ step }) => step === "unconfirmed");
  let trouble = "";
  if (refused) trouble = `But ${endpoint} refused the cancel${ending ? `, and the goal ${ending}` : ""}.`;
  else if (finished && !end.stream) trouble = `But ${endpoint} did not stop: the goal ${ending}.`;
  else if (late) {
    trouble = `${endpoint} did not confirm the stop within cancel_timeout${ending ? `; the goal ${ending}` : ""}.`;
  }
  return { refused, ending, trouble };
}

/** Where a goal stands. @param {Goal} goal @param {Sight} sight */
export function goalState(goal, { run, moment }) {
  const steps = goal.steps.filter((step) => step.moment <= moment), last = steps.at(-1) ?? goal.steps[0];
  const cancel = steps.find((step) => step.step === "halted"), { refused, ending, trouble } = fateOf(goal);
  const since = cancel && !cancel.early ? run.times[moment] - run.times[cancel.moment] : 0;
  const sequel = ending ? `; then ${ending}` : since ? ` for ${duration(since)}` : "";
  /** @type {Record<string, string[]>} */
  const states = {
    sent: ["running", last.stream ? "▸ streaming" : "▸ sent"],
    accepted: ["running", "▸ active"],
    succeeded: ["success", "✓ succeeded"],
    failed: ["failure", `✕ ${last.detail}`],
    replaced: ["idle", "↷ replaced"],
    halted: ["halted", last.stream ? "■ sending its stop" : `■ cancelling${sequel}`],
    refused: ["failure", `! cancel refused${sequel}`],
    stopped: trouble ? ["failure", `! ${refused ? "cancel refused; " : ""}${ending}`]
      : ["halted", `■ ${last.stream ? "stop sent" : ending}`],
    unconfirmed: ["failure", `! stop unconfirmed${sequel}`],
    watched: ["halted", `? presumed ended: ${last.detail}`],
    resurfaced: ["failure", "! active after all"],
  };
  const [tone, text] = states[cancel && last.step === "accepted" ? "halted" : last.step];
  if (run.doubtAt(moment) && isOpen(last)) return { tone: "halted", text: `? unknown, was ${text.slice(2)}`, steps };
  return { tone, text, steps };
}

/** Tells whether a goal goes on after a step. @param {GoalStep} step */
export function isOpen({ step }) {
  return !["succeeded", "failed", "replaced", "stopped", "watched"].includes(step);
}
