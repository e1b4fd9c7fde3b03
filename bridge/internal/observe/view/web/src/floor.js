import { byId, fill, say, svg } from "./dom.js";

/** Draws the simulated robot from above. @param {Sight} sight */
export function drawFloor({ run, moment }) {
  /** @type {World | undefined} */
  const world = run.get("world", moment);
  /** @type {Robot | undefined} */
  const robot = run.get("robot", moment);
  byId("floor-panel").hidden = !world || !robot;
  if (!world || !robot) return;

  const { x, y, yaw } = robot.pose, { radius } = world.robot, { walls = [], door, dock, obstacles = [] } = world;
  const hit = run.get("collision", moment);
  /** @type {Robot[]} */
  const trail = run.tracks.get("robot")?.recent(moment, 600) ?? [];
  /** @type {(from: Point, to: Point, kind: string) => SVGElement} */
  const line = (from, to, kind) => svg("line", { x1: from[0], y1: -from[1], x2: to[0], y2: -to[1], class: kind });
  const shapes = [svg("polyline",
    { class: "trail", points: trail.map(({ pose }) => `${pose.x},${-pose.y}`).join(" ") })];
  shapes.push(...walls.map(({ from, to }) => line(from, to, "wall")));
  if (door) shapes.push(line(door.from, door.to, robot.door_open ? "door open" : "door"));
  if (dock) shapes.push(svg("rect", { class: "dock", x: dock.x - 0.3, y: -dock.y - 0.3, width: 0.6, height: 0.6 }));
  for (const { name, at, radius: r, absent } of obstacles) {
    if (run.get(`o/${name}`, moment) ?? !absent) {
      shapes.push(svg("circle", { class: "obstacle", cx: at[0], cy: -at[1], r }));
    }
  }
  shapes.push(svg("circle", { class: `robot ${hit ? "failure" : "running"}`, cx: x, cy: -y, r: radius }));
  shapes.push(line([x, y], [x + radius * Math.cos(yaw), y + radius * Math.sin(yaw)], "heading"));

  const corners = walls.length ? walls.flatMap(({ from, to }) => [from, to]) : [[x - 4, y - 1], [x + 4, y + 1]];
  const xs = corners.map((p) => p[0]), ys = corners.map((p) => -p[1]), left = Math.min(...xs) - 0.1;
  const top = Math.min(...ys) - 0.1;
  byId("floor").setAttribute("viewBox",
    `${left} ${top} ${Math.max(...xs) + 0.1 - left} ${Math.max(...ys) + 0.1 - top}`);
  fill(byId("floor"), shapes);
  say("robot", [
    `x ${x.toFixed(2)}, y ${y.toFixed(2)}`, `${robot.speed.toFixed(2)} m/s`,
    door && (robot.door_open ? "door open" : "door closed"),
    dock && `battery ${Math.round(100 * robot.battery)}%`, robot.emergency_stop && "EMERGENCY STOP",
    !robot.primary_online && "primary silent",
    hit && `COLLISION with the ${hit}`,
  ].filter(Boolean).join(" · "));
}
