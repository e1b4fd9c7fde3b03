import { byId } from "./dom.js";
import { Run } from "./run.js";

/** @typedef {{show(run: Run): void, connection(state: "live" | "recording" | "exported" | "lost"): void}} Listener */

/** Reads the run that is inside the page, or else follows the server's, and reconnects for as long as it takes.
 * @param {Listener} listener */
export async function follow(listener) {
  const packed = byId("data").textContent;
  if (packed) {
    const binary = atob(packed), bytes = new Uint8Array(binary.length);
    for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
    const run = await readRun(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")), () => {});
    if (run) listener.show(run);
    return listener.connection("exported");
  }
  for (;;) {
    try {
      const { ok, body } = await fetch("stream");
      const run = ok && body && await readRun(body, (caughtUp) => {
        listener.show(caughtUp);
        listener.connection(caughtUp.header.live ? "live" : "recording");
      });
      if (run && !run.header.live) return;
      // A stream that ends cleanly is usually only starting afresh.
      if (run) continue;
    } catch (error) {
      if (!(error instanceof TypeError)) throw error; // That is how fetch reports the network.
    }
    listener.connection("lost");
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
}

/** @param {ReadableStream<Uint8Array<ArrayBuffer>>} stream @param {(run: Run) => void} caughtUp follows each batch. */
async function readRun(stream, caughtUp) {
  const reader = stream.pipeThrough(new TextDecoderStream()).getReader();
  let run, rest = "";
  for (let read; !(read = await reader.read()).done; ) {
    const lines = read.value.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    for (const line of lines) {
      if (!run) run = new Run(JSON.parse(line));
      else if (line) run.add(JSON.parse(line));
      else caughtUp(run);
    }
  }
  return run;
}
