// @ts-check
// Forwards what the client measures to the launcher, and draws what that answers. Every rule is on the Python side.
// No hook waits for the launcher, so one that is missing, slow or failing changes nothing in the client.
import { LAUNCHER } from "./launcher.js";

/** @typedef {import("claude-code").EngineInterface} Engine */
/** @typedef {{ rows?: string[], alerts?: string[], askAgainIn?: number | null }} Answer */

const TIMEOUT_MS = 2000;
const PAUSE_AFTER_FAILURE_MS = 30_000;
const ROW_INTERVAL_MS = 1000;

let pausedUntil = 0;
let isInteractive = false;
/** @type {{ sessionId: string, tokens?: number, cost?: number } | undefined} */
let opening;
/** @type {string | undefined} */
let reportedSession;
/** Reports leave in the order in which they were measured. @type {Promise<unknown>} */
let queue = Promise.resolve();
let isAlarmSet = false;
/** Each row's text, and the figures that it was drawn from. @type {Map<string, { figures: string, body?: string }>} */
const rows = new Map();
/** @type {Map<string, object>} */
const outdatedRows = new Map();
let isDrawing = false;

/** @param {Engine} $ @param {object} message @returns {Promise<Answer>} */
async function ask($, message) {
  if (Date.now() < pausedUntil) return {};
  try {
    const result = await $.process.run(LAUNCHER, { stdin: JSON.stringify(message), timeoutMs: TIMEOUT_MS });
    return JSON.parse(result.stdout) ?? {};
  } catch {
    pausedUntil = Date.now() + PAUSE_AFTER_FAILURE_MS;
    return {};
  }
}

/** @param {Engine} $ */
async function measurement($) {
  const [sessionId, turns, info, usage, environment] = await Promise.all([
    $.session.id(),
    $.session.turns(),
    $.session.info(),
    $.session.usage({ breakdown: "summary" }),
    $.process.hookEnv(),
  ]);
  const { gridRows, memoryFiles, mcpTools, skills, agents, messageBreakdown, ...breakdown } = usage.context.breakdown ?? {};
  const isFirst = sessionId !== reportedSession;
  reportedSession = sessionId;
  return {
    ...{ sessionId, turns, isInteractive, isFirst, transcriptPath: info.transcriptPath },
    ...{ pid: environment.CLAUDE_PID, projectDir: environment.CLAUDE_PROJECT_DIR },
    opening: opening?.sessionId === sessionId ? opening : undefined,
    usage: { ...usage, context: { ...usage.context, breakdown } },
  };
}

/** @param {Engine} $ @param {object} message */
async function report($, message) {
  const answer = await ask($, message);
  if (answer.askAgainIn && isInteractive && !isAlarmSet) void reportAgain($, answer.askAgainIn).catch(() => {});
  for (const alert of answer.alerts ?? []) await $.ui.notify(alert, { title: "Claude Code quota" });
}

/** An idle session has no event at a reset. Short sleeps stay right when the machine is suspended meanwhile.
 * @param {Engine} $ @param {number} seconds */
async function reportAgain($, seconds) {
  const due = Date.now() + 1000 * (seconds + 1);
  isAlarmSet = true;
  try {
    while (Date.now() < due) await $.clock.sleep(Math.min(60_000, due - Date.now()));
  } finally {
    isAlarmSet = false;
  }
  await report($, {});
}

/** One process draws all the rows whose figures have changed. @param {Engine} $ */
async function drawRows($) {
  isDrawing = true;
  try {
    while (outdatedRows.size) {
      const batch = [...outdatedRows];
      outdatedRows.clear();
      const answer = await ask($, { agents: batch.map(([, figures]) => figures) });
      batch.forEach(([id], index) => Object.assign(rows.get(id) ?? {}, { body: answer.rows?.[index] }));
      $.ui.invalidate("ui.render");
      await $.clock.sleep(ROW_INTERVAL_MS);
    }
  } finally {
    isDrawing = false;
  }
}

/** @param {import("claude-code").On} on */
export function register(on) {
  on("session.start", async ($, event, next) => {
    isInteractive = event.isInteractive;
    try {
      const usage = await $.session.usage();
      opening = { sessionId: await $.session.id(), tokens: usage.context.tokens, cost: usage.cost?.usd };
    } catch {}
    return next(event);
  });

  on("session.measure", async ($, event, next) => {
    try {
      const message = await measurement($);
      queue = queue.then(() => report($, message)).catch(() => {});
      $.session.waitUntil(queue);
    } catch {}
    return next(event);
  });

  on("ui.render", { component: "AgentRow" }, ($, event, next) => {
    const { id, label, description, model, tokenCount, contextWindowSize, tokenSamples, cost, columns, rowIds } = event.props;
    const shown = { label, description, model, tokenCount, contextWindowSize, tokenSamples, cost, columns };
    const figures = JSON.stringify(shown), row = rows.get(id);
    if (row?.figures !== figures) {
      for (const known of rows.keys()) if (!rowIds.includes(known)) rows.delete(known);
      rows.set(id, { ...row, figures });
      outdatedRows.set(id, shown);
      if (!isDrawing) void drawRows($).catch(() => {});
    }
    return next(row?.body ? { ...event, props: { ...event.props, body: row.body } } : event);
  });
}
