// @ts-check
// Sends what the client measures, and shows the alerts and the line that come back.
import { ask, facts, SILENCE_AFTER_FAILURE_MS, state } from "./bridge.js";
import { heavyWorks, noteSpending, promptOf, useOf, workOf } from "./spending.js";
import { readLimits } from "./unaided.js";

/** @typedef {import("./bridge.js").Engine} Engine */

const LINE_INTERVAL_MS = 30_000;

/** @type {{ sessionId: string, time: number, tokens?: number, cost?: number } | undefined} */
let opening;
/** @type {string | undefined} */
let reportedSession;
/** Reports leave in the order in which they were measured. @type {Promise<unknown>} */
let queue = Promise.resolve();
/** @type {import("claude-code").Timer | undefined} */
let alarm;
/** Our line for a surface that has no status line, by the width that it was drawn for.
 * @type {Map<number, import("./bridge.js").Span[][]>} */
const lines = new Map();
/** @type {import("claude-code").Timer | undefined} */
let lineTimer;

/** @param {() => Promise<unknown>} job */
export function inTurn(job) {
  queue = queue.then(job).catch(() => {});
  return queue;
}

/** Notes the totals that a resumed process brings along. @param {Engine} $ */
export async function noteOpening($) {
  const usage = await $.session.usage();
  opening = { sessionId: await $.session.id(), time: Date.now() / 1000, tokens: usage.context.tokens, cost: usage.cost?.usd };
}

/** @param {Engine} $ */
export async function measure($) {
  noteSpending(await $.session.usage(), workOf());
  const [measured, turns] = await Promise.all([facts($, { breakdown: "summary" }), $.session.turns()]);
  const isFirst = measured.sessionId !== reportedSession;
  reportedSession = measured.sessionId;
  const ownOpening = opening?.sessionId === measured.sessionId ? opening : undefined;
  inTurn(() => report($, { ...measured, turns, isFirst, opening: ownOpening }));
  $.session.waitUntil(inTurn(() => redrawLines($)));
}

/** An idle session has no event at a reset, nor when another session runs the quota short. @param {Engine} $ */
export async function listen($) {
  await report($, { ...(await facts($)), kind: "listen" });
}

/** @param {Engine} $ @param {object} message */
async function report($, message) {
  const answer = await ask($, { ...message, ...useOf(heavyWorks()) });
  for (const work of answer.toldOf ?? []) promptOf(work).isTold = true;
  await readLimits($);
  const seconds = answer.orders ? answer.askAgainIn : SILENCE_AFTER_FAILURE_MS / 1000;
  if (seconds && state.hasSurface) {
    alarm?.cancel();
    alarm = $.clock.after(1000 * (seconds + 1), () => void listen($).catch(() => {}));
  }
  for (const alert of answer.alerts ?? []) {
    const result = await $.ui.notify(alert, { title: "Claude Code quota" }).catch(() => undefined);
    if (!result?.isSent || result.channel === "terminal_bell") $.ui.log(alert);
  }
}

/** @param {Engine} $ @param {number} columns */
export async function lineFor($, columns) {
  if (!lines.has(columns)) {
    if (lines.size > 3) lines.clear(); // a window that is being resized asks for many
    await inTurn(() => fetchLine($, columns));
    lineTimer ??= $.clock.every(LINE_INTERVAL_MS, () => void inTurn(() => redrawLines($)));
  }
  return lines.get(columns) ?? [];
}

/** @param {Engine} $ @param {number} columns */
async function fetchLine($, columns) {
  const answer = await ask($, { ...(await facts($, { breakdown: "summary" })), kind: "line", columns });
  lines.set(columns, answer.line ?? []);
}

/** @param {Engine} $ */
async function redrawLines($) {
  for (const columns of [...lines.keys()]) await fetchLine($, columns);
  if (lines.size) $.ui.invalidate("ui.render");
}
