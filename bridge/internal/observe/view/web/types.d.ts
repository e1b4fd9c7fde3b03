// The stream's types, as frame.go, outline.go and stop.go write them. Times are in microseconds.

declare const d3: Pick<typeof import("d3-hierarchy"), "cluster" | "hierarchy" | "tree"> &
  Pick<typeof import("d3-selection"), "select"> &
  Pick<typeof import("d3-zoom"), "zoom" | "zoomIdentity">;
declare function startUplot(): typeof import("uplot");

interface Header {
  version: number; title: string; run: string; live: boolean; trimmed: boolean;
  verdict?: { failures?: Stop[] }; warnings?: string[];
}
interface Frame {
  t: number; w: number; k: number; q?: number[]; m?: number[]; s?: Record<string, unknown>; e?: LogEvent[]; p?: Frame[];
}
interface LogEvent { text: string; level: number; node: number; goal?: GoalStep; outside?: boolean }
interface GoalStep {
  id: number; step: string; leaf: string; endpoint: string; detail: string; took: number; stream?: boolean;
  early?: boolean;
}
interface Reading { truth: number; why?: string }
/** Its words, and when it came, if that is known. A guard's measures follow. */
type ShownSample = [string, number | null];
interface Wait { text: string; guard: number }
interface Stop {
  t: number; tick: number; text: string; level: number; node: number; cause: number; goal?: number; chain?: ChainLink[];
  kind?: "invariant" | "expectation" | "recording"; advice?: string;
}
interface ChainLink { node: number; label: string; text: string }

interface Outline { id: string; files: string[]; nodes: OutlineNode[] }
interface OutlineNode {
  parent: number; kind: string; type: string; name?: string; file?: number; line: number;
  attributes?: [string, string][]; endpoint?: string; guard?: Guard;
}
interface Guard {
  topic: number; when: string; maxAge: number; explains?: boolean; picks?: boolean;
  measures?: { text: string; op: string }[];
}

type Point = [number, number];
interface Pose { x: number; y: number; yaw: number }
interface World {
  robot: { radius: number }; walls?: { from: Point; to: Point }[]; door?: { from: Point; to: Point };
  obstacles?: { name: string; at: Point; radius: number; absent: boolean }[]; dock?: Pose;
}
interface Robot {
  pose: Pose; speed: number; door_open: boolean; primary_online: boolean; emergency_stop: boolean; battery: number;
}

// The page's own types.

interface TreeNode extends OutlineNode { id: number; label: string; children: TreeNode[]; size: number }
interface Tree {
  id: string; files: string[]; nodes: TreeNode[]; leaves: TreeNode[]; guards: TreeNode[]; flags: Set<string>;
}
interface Goal { id: number; node: number; steps: (GoalStep & { moment: number })[] }

/** What each part of the page may ask of the whole. */
interface Actions {
  selected: number;
  seek(moment: number): void;
  select(node: number): void;
  plot(key: string): void;
  redraw(): void;
}

/** One moment of a run, as it is drawn. */
interface Sight {
  run: import("./src/run.js").Run; tree: Tree; moment: number; selected: number; actions: Actions;
  /** The plotted entries of the blackboard, whether times are those of the day, and the theme's colours. */
  plots: string[]; wallClock: boolean; colours: Record<string, string>;
}
