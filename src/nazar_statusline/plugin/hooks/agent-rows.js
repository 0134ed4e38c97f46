// @ts-check
// The label of each subagent's row. The client draws the rest of the row.
import { ask, facts } from "./bridge.js";

/** @typedef {import("./bridge.js").Engine} Engine */

const INTERVAL_MS = 1000;

/** Each row's label, and the figures that it was drawn from. @type {Map<string, { figures: string, text?: string }>} */
const rows = new Map();
/** @type {Map<string, object>} */
const outdated = new Map();
let isDrawing = false;

/** Returns the latest label, and has a new one drawn if the figures have changed.
 * @param {Engine} $ @param {import("claude-code").RenderInput & { component: "AgentRow" }} event */
export function labelOf($, event) {
  const { id, type, label, model, tokenCount, contextWindowSize, tokenSamples, cost, columns, rowIds } = event.props;
  const shown = { type, label, model, tokenCount, contextWindowSize, tokenSamples, cost, columns };
  const figures = JSON.stringify(shown);
  const row = rows.get(id);
  if (row?.figures !== figures) {
    for (const known of rows.keys()) if (!rowIds.includes(known)) rows.delete(known);
    rows.set(id, { ...row, figures });
    outdated.set(id, shown);
    if (!isDrawing) void drawOutdated($).catch(() => {});
  }
  return row?.text;
}

/** One process draws all the rows whose figures have changed. @param {Engine} $ */
async function drawOutdated($) {
  isDrawing = true;
  try {
    while (outdated.size) {
      const batch = [...outdated];
      outdated.clear();
      const { usage } = await facts($, { breakdown: "summary" });
      const answer = await ask($, { usage, agents: batch.map(([, figures]) => figures) });
      batch.forEach(([id], place) => Object.assign(rows.get(id) ?? {}, { text: answer.rows?.[place] }));
      $.ui.invalidate("ui.render");
      await $.clock.sleep(INTERVAL_MS);
    }
  } finally {
    isDrawing = false;
  }
}
