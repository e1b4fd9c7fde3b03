import { lastUpTo } from "./track.js";

/** Which moment of a run is shown: the latest, a fixed one, or one that plays on in real time. */
export class Cursor {
  moment = 0;
  /** @type {"following" | "paused" | "playing"} */ mode = "following";
  /** While playing, the run's time less the page's. */
  offset = 0;

  /** @param {import("./run.js").Run} run */
  constructor(run) {
    this.run = run;
    if (!run.header.live) this.seek(run.opening());
  }

  /** Goes on with a run that was read anew, at the same time if that is the same run.
   * @param {import("./run.js").Run} run */
  carryOver(run) {
    const time = this.run.times[this.moment], moment = run.momentAt(time);
    if (run.times[moment] !== time) this.mode = "following";
    [this.run, this.moment] = [run, moment];
  }

  /** @param {number} moment */
  seek(moment) {
    [this.moment, this.mode] = [Math.max(0, Math.min(this.run.last, moment)), "paused"];
  }

  /** @param {number} ticks */
  step(ticks) {
    const tick = this.run.ticks[this.moment], between = ticks < 0 && this.run.momentOfTick(tick) < this.moment;
    this.seek(this.run.momentOfTick(tick + ticks + Number(between)));
  }

  /** The moment of the previous or the next stop. @param {-1 | 1} direction @returns {number | undefined} */
  stopMoment(direction) {
    const { moments } = this.run.stops;
    return moments[direction < 0 ? lastUpTo(moments, this.moment - 1) : lastUpTo(moments, this.moment) + 1];
  }

  toEnd() {
    this.seek(this.run.last);
    if (this.run.header.live) this.mode = "following";
  }

  playOrPause() {
    if (this.mode !== "paused") return this.seek(this.moment);
    if (this.moment === this.run.last && !this.run.header.live) this.moment = 0;
    [this.mode, this.offset] = ["playing", this.run.times[this.moment] - performance.now() * 1e3];
  }

  advance() {
    if (this.mode === "playing") this.moment = this.run.momentAt(this.offset + performance.now() * 1e3);
    if (this.mode === "following" || (this.mode === "playing" && this.moment === this.run.last)) this.toEnd();
  }
}
