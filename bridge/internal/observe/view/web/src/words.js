// Each state has a sign and a word beside its colour.

export const RESULTS = [
  { tone: "idle", sign: "", word: "idle" },
  { tone: "running", sign: "▸", word: "running" },
  { tone: "success", sign: "✓", word: "success" },
  { tone: "failure", sign: "✕", word: "failure" },
  { tone: "idle", sign: "↷", word: "precondition skip" },
  { tone: "halted", sign: "■", word: "halted" },
];

export const TRUTHS = [
  { tone: "halted", sign: "?", word: "unknown" },
  { tone: "failure", sign: "✕", word: "false" },
  { tone: "success", sign: "✓", word: "true" },
];

export const LEVEL_TONES = ["idle", "idle", "halted", "failure"];

/** Takes a mark apart: see marks.go. @param {number} mark */
export function readMark(mark) {
  const result = RESULTS[mark & 7], visit = mark & 8 ? "fresh" : mark & 16 ? "held" : "past";
  const running = result.word === "running" && visit !== "past";
  const prefix = visit === "past" && mark ? "last: " : "";
  const suffix = visit === "held" ? (running ? ", not ticked" : ", remembered") : "";
  const tone = visit === "past" && result.word !== "halted" ? "idle" : result.tone;
  return { tone, visit, running, text: `${prefix}${result.sign} ${result.word}${suffix}`.trim() };
}

/** @param {number} micros */
export function duration(micros) {
  if (micros < 1e4) return `${(micros / 1e3).toFixed(1)} ms`;
  if (micros < 1e6) return `${Math.round(micros / 1e3)} ms`;
  return micros < 120e6 ? `${(micros / 1e6).toFixed(1)} s` : `${Math.round(micros / 60e6)} min`;
}

/** A time since the start. @param {number} micros */
export function stamp(micros, digits = 3) {
  const seconds = Number((micros / 1e6).toFixed(digits));
  if (seconds < 60) return `${seconds.toFixed(digits)} s`;
  return `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0")}`;
}
