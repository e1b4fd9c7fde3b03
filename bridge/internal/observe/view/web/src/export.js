/** The page as it was served, before anything is drawn. */
const BLANK_PAGE = document.getElementById("data")?.textContent ? undefined
  : /** @type {HTMLElement} */ (document.documentElement.cloneNode(true));

/** Saves the run that is shown as one file, as View.Export does. It needs no server, which may have gone.
 * @param {import("./run.js").Run} run */
export async function exportRun(run) {
  if (!BLANK_PAGE) return;
  const { last } = run, lines = [JSON.stringify({ ...run.header, live: false }), ...run.lines];
  if (run.doubt) {
    lines.push(JSON.stringify({ t: run.times[last], w: run.worldTimes[last], k: run.ticks[last], s: { end: "cut" } }));
  }
  const packed = new Blob([lines.join("\n")]).stream().pipeThrough(new CompressionStream("gzip"));
  const reader = new FileReader();
  reader.readAsDataURL(await new Response(packed).blob());
  await new Promise((resolve) => (reader.onload = resolve));

  const page = /** @type {HTMLElement} */ (BLANK_PAGE.cloneNode(true)), policy = page.querySelector("meta[http-equiv]");
  page.querySelector("#data")?.append(String(reader.result).split(",")[1]);
  policy?.setAttribute("content",
    policy.getAttribute("content")?.replace("connect-src 'self'", "connect-src 'none'") ?? "");
  const link = document.createElement("a");
  // eslint-disable-next-line no-restricted-properties -- It is only read, and the run is in it as base64.
  link.href = URL.createObjectURL(new Blob(["<!doctype html>\n", page.outerHTML], { type: "text/html" }));
  link.download = exportName(run);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60e3);
}

/** The tree, the recording's name, and the local time of the run's start, or else of now.
 * @param {import("./run.js").Run} run */
function exportName(run) {
  const epoch = run.tracks.get("epoch")?.values[0], date = epoch ? new Date(epoch / 1e3) : new Date();
  const local = new Date(date.getTime() - date.getTimezoneOffset() * 60e3);
  const time = local.toISOString().slice(0, 19).replaceAll(":", "");
  const parts = [run.get("tree", run.last)?.id, run.header.title.replace(/\.ya?ml$/, ""), time];
  return `${parts.filter(Boolean).join("-").replace(/[^\p{L}\p{N}_-]+/gu, "_")}.html`;
}
