// @ts-check
// Forwards what the client measures to the launcher, and does what that answers. Every rule is on the Python side.
// With a launcher that is missing, slow or failing, nothing is held and the client is as without us.

import { LAUNCHER } from "./launcher.js";

/** @typedef {import("claude-code").EngineInterface} Engine */
/** @typedef {{ asksOnPrompts?: boolean, pauseAt?: number | null, reachedUntil?: number | null }} Orders */
/** @typedef {{ text: string, color?: string, bold?: boolean, dimColor?: boolean }} Span */
/** @typedef {{ orders?: Orders, rows?: string[], alerts?: string[], askAgainIn?: number | null, drop?: string | null,
 *   pause?: { until: number, text: string } | null, argv?: string[], env?: Record<string, string> }} Answer */

const TIMEOUT_MS = 2000;
const PATIENCE_MS = 700; // for an answer that a prompt or a request is waiting for
const PAUSE_AFTER_FAILURE_MS = 30_000;
const ROW_INTERVAL_MS = 1000;
const PANE = "nazar";
/** @type {Answer} */
const NO_ANSWER = {};

// ---- Asking the launcher

let silentUntil = 0;
let isInteractive = false;
let hasSurface = false;
/** @type {Orders} */
let orders = {};
/** @type {Promise<unknown> | undefined} */
let firstOrders;

/** @param {Engine} $ @param {object} message @returns {Promise<Answer>} */
async function ask($, message, timeoutMs = TIMEOUT_MS) {
  if (Date.now() < silentUntil) return {};
  try {
    const stdin = JSON.stringify({ isInteractive, hasSurface, ...message });
    /** @type {Answer} */
    const answer = JSON.parse((await $.process.run(LAUNCHER, { stdin, timeoutMs })).stdout) ?? {};
    if (answer.orders) await takeOrders($, answer.orders);
    return answer;
  } catch {
    silentUntil = Date.now() + PAUSE_AFTER_FAILURE_MS;
    return {};
  }
}

/** The client gives up on a subagent that is silent for ten minutes, and a pause can last five hours.
 * @param {Engine} $ @param {Orders} latest */
async function takeOrders($, latest) {
  const beginsToPause = latest.pauseAt && !orders.pauseAt;
  orders = latest;
  if (beginsToPause) await $.env.set("CLAUDE_ASYNC_AGENT_STALL_TIMEOUT_MS", "20000000");
}

/** @param {Engine} $ @param {import("claude-code").SessionUsageArgs} [detail] */
async function facts($, detail) {
  const [sessionId, info, usage, environment] = await Promise.all([
    $.session.id(),
    $.session.info(),
    $.session.usage(detail),
    $.process.hookEnv(),
  ]);
  const { gridRows, mcpTools, skills, agents, messageBreakdown, ...breakdown } = usage.context.breakdown ?? {};
  return {
    ...{ sessionId, transcriptPath: info.transcriptPath },
    ...{ pid: environment.CLAUDE_PID, projectDir: environment.CLAUDE_PROJECT_DIR },
    usage: { ...usage, context: { ...usage.context, breakdown } },
  };
}

// ---- Measurements and alerts

/** @type {{ sessionId: string, tokens?: number, cost?: number } | undefined} */
let opening;
/** @type {string | undefined} */
let reportedSession;
/** Reports leave in the order in which they were measured. @type {Promise<unknown>} */
let queue = Promise.resolve();
/** @type {import("claude-code").Timer | undefined} */
let alarm;

/** @param {Engine} $ */
async function measure($) {
  const [measured, turns] = await Promise.all([facts($, { breakdown: "summary" }), $.session.turns()]);
  const isFirst = measured.sessionId !== reportedSession;
  reportedSession = measured.sessionId;
  const message = { ...measured, turns, isFirst, opening: opening?.sessionId === measured.sessionId ? opening : undefined };
  queue = queue.then(() => report($, message)).catch(() => {});
  $.session.waitUntil(queue);
}

/** @param {Engine} $ @param {object} message */
async function report($, message) {
  const answer = await ask($, message);
  if (answer.askAgainIn && isInteractive) {
    // An idle session has no event at a reset, nor when another session runs the quota short.
    alarm?.cancel();
    alarm = $.clock.after(1000 * (answer.askAgainIn + 1), () => void report($, {}).catch(() => {}));
  }
  for (const alert of answer.alerts ?? []) {
    const result = await $.ui.notify(alert, { title: "Claude Code quota" }).catch(() => undefined);
    if (!result?.isSent || result.channel === "terminal_bell") $.ui.log(alert);
  }
}

// ---- The check before a cold prompt, and the pause before the limit

/** Until when the main conversation's work, and each subagent's, was asked for although the figure was reached.
 * @type {Map<string | undefined, number>} */
const exemptUntil = new Map();
/** @type {Set<() => void>} */
const holds = new Set();
let isTypedAndUnsent = false;
/** Settles when the main conversation's latest response has ended. @type {Promise<void> | undefined} */
let responseEnded;

/** @param {number | null | undefined} seconds */
function isAhead(seconds) {
  return Date.now() < 1000 * (seconds ?? 0);
}

/** Why the prompt is not sent, if it is not. @param {Engine} $ @param {import("claude-code").PromptSubmitInput} event */
async function checkPrompt($, event) {
  const origin = event.origin.kind;
  if (origin === "task-notification") return; // it goes on with the work that began the task
  const prompt = {
    origin,
    isCommand: Boolean(event.command),
    hasAttachments: Boolean(event.attachments?.length),
    isInATurn: Boolean(event.turnId),
  };
  const isTyped = origin === "composer" || origin === "bridge";
  await firstOrders;
  const message = orders.asksOnPrompts ? { ...(await facts($)), kind: "prompt", prompt } : undefined;
  const answered = message ? ask($, message, PATIENCE_MS) : Promise.resolve(NO_ANSWER);
  // A typed prompt into a warm cache goes out whatever the answer is, so it does not wait for it.
  const { drop } = isTyped && message?.usage.promptCache?.isWarm ? NO_ANSWER : await answered;
  if (drop) return drop;
  isTypedAndUnsent = isTyped;
  if (isTyped || !event.turnId) exemptUntil.set(undefined, isTyped ? await reachedUntil($) : 0);
  void answered.then((answer) => {
    // Another session may have reached the figure since this one last heard.
    if (isTyped && answer.orders?.reachedUntil) exemptUntil.set(undefined, answer.orders.reachedUntil);
    for (const wake of holds) wake();
  });
}

/** The reset of a window that is at the figure, else 0. It starts no process. @param {Engine} $ */
async function reachedUntil($) {
  if (!orders.pauseAt) return 0;
  const own = (await $.session.usage()).rateLimits.find((limit) => limit.kind === "five_hour");
  const ownReset = own && own.percentUsed >= orders.pauseAt ? Date.parse(own.resetsAt ?? "") / 1000 : 0;
  return [ownReset, orders.reachedUntil].find(isAhead) ?? 0;
}

/** @param {Engine} $ @param {import("claude-code").TurnStepInput} step */
async function mayHaveToWait($, { agentId, index }) {
  // The client starts a subagent a moment before it takes in the quota of the response that called for it.
  if (orders.pauseAt && agentId && index === 0) await Promise.race([responseEnded, $.clock.sleep(PATIENCE_MS)]);
  const until = await reachedUntil($);
  if (!agentId && isTypedAndUnsent) {
    // A figure that is learnt before a prompt's first request was already reached when the prompt was typed.
    if (index === 0 && until) exemptUntil.set(undefined, until);
    isTypedAndUnsent = false;
  }
  if (!exemptUntil.has(agentId)) exemptUntil.set(agentId, exemptUntil.get(undefined) ?? 0);
  return until > 0 && !isAhead(exemptUntil.get(agentId));
}

/** A timer would spend the hook's budget, and waiting on a process does not.
 * @param {Engine} $ @param {string | undefined} agentId @param {AbortSignal} escape */
async function holdRequest($, agentId, escape) {
  const message = await facts($);
  let wake = () => {};
  const hold = () => wake();
  try {
    // A wait can fail once by no fault of its own, as when it times out over a laptop's sleep.
    for (let failures = 0; failures < 3 && !escape.aborted && !isAhead(exemptUntil.get(agentId)); ) {
      const { pause } = await ask($, { ...message, kind: "request" }, holds.has(hold) ? TIMEOUT_MS : PATIENCE_MS);
      if (!pause) return;
      if (!holds.size) await measure($); // so that `sessions` lists one that has had no response yet
      holds.add(hold);
      if (hasSurface) $.ui.status(pause.text);
      const timeoutMs = Math.max(0, Math.min(60_000, 1000 * pause.until - Date.now())) + TIMEOUT_MS;
      const waited = $.process.run(LAUNCHER, { stdin: JSON.stringify({ ...message, kind: "wait" }), timeoutMs });
      const woken = new Promise((resolve) => (wake = () => resolve(true)));
      const hasWaited = waited.then((result) => result.stdout.includes("hasWaited")).catch(() => false);
      failures = (await Promise.race([hasWaited, woken])) ? 0 : failures + 1;
    }
  } finally {
    if (holds.delete(hold) && !holds.size) {
      if (hasSurface) $.ui.status(undefined);
      $.clock.after(0, () => void ask($, { sessionId: message.sessionId, kind: "go on" }));
    }
  }
}

// ---- /nazar

/** @type {Span[][]} */
let paneLines = [];
let paneColumns = 76;

/** @param {Engine} $ */
async function fillPane($) {
  try {
    await measure($);
    await queue;
    const { argv = [], env } = await ask($, { kind: "pane" });
    const stdin = JSON.stringify({ ...(await facts($)), columns: paneColumns });
    paneLines = JSON.parse((await $.process.run(argv, { env, stdin, timeoutMs: 120_000 })).stdout);
  } catch {
    paneLines = [[{ text: "nazar-statusline did not answer. Run `nazar-statusline doctor` in a terminal." }]];
  }
  $.ui.invalidate("ui.render");
}

// ---- Subagents' rows

/** Each row's label, and the figures that it was drawn from. The client draws the rest of the row.
 * @type {Map<string, { figures: string, text?: string }>} */
const rows = new Map();
/** @type {Map<string, object>} */
const outdatedRows = new Map();
let isDrawing = false;

/** One process draws all the rows whose figures have changed. @param {Engine} $ */
async function drawRows($) {
  isDrawing = true;
  try {
    while (outdatedRows.size) {
      const batch = [...outdatedRows];
      outdatedRows.clear();
      const { usage } = await facts($, { breakdown: "summary" });
      const answer = await ask($, { usage, agents: batch.map(([, figures]) => figures) });
      batch.forEach(([id], index) => Object.assign(rows.get(id) ?? {}, { text: answer.rows?.[index] }));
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
    hasSurface = isInteractive || event.surface !== null;
    try {
      firstOrders = ask($, { kind: "prompt" }, PATIENCE_MS);
      queue = firstOrders.then(() => (hasSurface ? report($, {}) : undefined)).catch(() => {});
      const usage = await $.session.usage();
      opening = { sessionId: await $.session.id(), tokens: usage.context.tokens, cost: usage.cost?.usd };
      const description = "Context, cache and quota, and what used them";
      await $.command.register({ name: PANE, description, immediate: true, isTerminalOnly: true });
    } catch {}
    return next(event);
  });

  on("session.measure", async ($, event, next) => {
    await measure($).catch(() => {});
    return next(event);
  });

  on("session.end", async ($, event, next) => {
    const caughtUp = queue.then(() => ask($, { kind: "end" }));
    if (event.reason !== "clear" && event.reason !== "resume") await caughtUp; // after those, the process goes on
    return next(event);
  });

  on("prompt.submit", async ($, event, next) => {
    const reason = await checkPrompt($, event).catch(() => undefined);
    return reason ? { drop: reason } : next(event);
  });

  on("turn.step", async function* ($, event, next) {
    try {
      if (await mayHaveToWait($, event)) await holdRequest($, event.agentId, next.signal);
    } catch {}
    let end = () => {};
    if (!event.agentId) responseEnded = new Promise((resolve) => (end = resolve));
    try {
      return yield* next(event);
    } finally {
      end();
    }
  });

  on("command.run", { command: PANE }, async ($) => {
    paneLines = [[{ text: "Reading…", dimColor: true }]];
    const title = "· context and quota"; // the client puts the plugin's name before it
    // Above the prompt, the client gives a pane only a third of the window: six lines in a small terminal.
    await $.ui.open({ id: PANE, title, focus: true, closeOnEscape: true, placement: "full", rows: 26 });
    $.clock.after(0, () => void fillPane($));
    return {}; // any text here would go to the model with the next prompt
  });

  on("ui.render", { component: "Pane" }, ($, event, next) => {
    if (event.requestId !== PANE) return next(event);
    const { Box, Text } = $.ui.resolve(event);
    paneColumns = event.props.bodyColumns;
    const drawn = paneLines.map((spans) => {
      const children = spans.map(({ text, ...style }) => Text({ ...style, children: text }));
      return Text({ wrap: "truncate", children: spans.some((span) => span.text) ? children : " " });
    });
    return Box({ flexDirection: "column", children: drawn });
  });

  on("ui.render", { component: "AgentRow" }, ($, event, next) => {
    const { id, type, label, model, tokenCount, contextWindowSize, tokenSamples, cost, columns, rowIds } = event.props;
    const shown = { type, label, model, tokenCount, contextWindowSize, tokenSamples, cost, columns };
    const figures = JSON.stringify(shown), row = rows.get(id);
    if (row?.figures !== figures) {
      for (const known of rows.keys()) if (!rowIds.includes(known)) rows.delete(known);
      rows.set(id, { ...row, figures });
      outdatedRows.set(id, shown);
      if (!isDrawing) void drawRows($).catch(() => {});
    }
    return next(row?.text ? { ...event, props: { ...event.props, label: row.text } } : event);
  });
}
