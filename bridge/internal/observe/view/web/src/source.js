import { byId } from "./dom.js";
import { Run } from "./run.js";

/** A live page starts afresh after so many bytes, so that it stays bounded as the server's history does. */
const MOST_BYTES = 16 << 20;

/** Reads the run that is inside the page, or else follows the server's, and reconnects for as long as it takes.
 * @param {import("./connection.js").Connection} connection */
export async function follow(connection) {
  const packed = byId("data").textContent;
  if (packed) {
    const binary = atob(packed), bytes = new Uint8Array(binary.length);
    for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
    const text = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
    return connection.take(extend(undefined, text.split("\n").filter(Boolean)), "exported");
  }
  /** @type {Run | undefined} */
  let run;
  for (let first = 0, offset = 0; !run || run.header.live; ) {
    const from = offset - first < MOST_BYTES ? offset : "";
    try {
      const { ok, body } = await fetch(`stream?run=${run?.header.run ?? ""}&from=${from}`,
        { signal: connection.watch() });
      if (ok && body && await readBatches(body, connection, (lines, next) => {
        const before = run;
        [run, offset] = [extend(run, lines), next];
        if (run !== before) first = next;
        connection.take(run, run.header.live ? "live" : "recording");
      })) continue;
    } catch (error) {
      // That is how fetch reports the network, and a request that was given up.
      if (!(error instanceof TypeError || error instanceof DOMException)) throw error;
    }
    connection.lose();
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
}

/** Adds lines to a run, or makes a new one if they begin with a header.
 * @param {Run | undefined} run @param {string[]} lines */
function extend(run, lines) {
  const fresh = !run || lines[0]?.startsWith('{"version"');
  const extended = fresh ? new Run(JSON.parse(lines.shift() ?? "")) : /** @type {Run} */ (run);
  for (const line of lines) extended.add(line);
  if (fresh) extended.placeFailures();
  return extended;
}

/** Hands on only whole batches, each of which ends with the offset of the next, and tells whether there was one.
 * @param {ReadableStream<Uint8Array<ArrayBuffer>>} stream @param {import("./connection.js").Connection} connection
 * @param {(lines: string[], next: number) => void} take */
async function readBatches(stream, connection, take) {
  const reader = stream.pipeThrough(new TextDecoderStream()).getReader();
  /** @type {string[]} */
  let batch = [];
  let rest = "", any = false;
  for (let read; !(read = await reader.read()).done; ) {
    connection.hear(/[^\d\n]/.test(read.value));
    const lines = read.value.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    for (const line of lines) {
      if (line.startsWith("{")) batch.push(line);
      else {
        take(batch, Number(line));
        [batch, any] = [[], true];
      }
    }
  }
  return any;
}
