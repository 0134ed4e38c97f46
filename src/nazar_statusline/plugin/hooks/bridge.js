// @ts-check
// Asking the Python side, which has every rule. If it is missing, slow or failing, the answer is empty.
import { LAUNCHER } from "./launcher.js";

/** @typedef {import("claude-code").EngineInterface} Engine */
/** @typedef {{ text: string, color?: string, backgroundColor?: string, bold?: boolean, dimColor?: boolean }} Span */
/** @typedef {{ hotkey: string, label: string, arguments: string[], key?: string, example?: string }} Switch */
/** @typedef {{ text: string, until?: number, name?: string, choices?: string[], ends?: boolean }} Pause */
/**
 * What lets the module tell, without starting a process, that a prompt or a request is none of our business.
 * @typedef {{ asksOnPrompts?: boolean, pauseAt?: number | null, weeklyPauseAt?: number | null,
 *   reachedUntil?: number | null, isInSettings?: boolean, notice?: string | null, alertsAtPoints?: number | null,
 *   prompt?: { amount: number, isInDollars: boolean } | null,
 *   day?: { until: number, isInDollars: boolean, amount?: number | null, room?: number | null, from?: number | null } | null
 * }} Orders
 */
/**
 * @typedef {{ orders?: Orders, rows?: string[], alerts?: string[], askAgainIn?: number | null, drop?: string | null,
 *   pause?: Pause | null, room?: number | null, toldOf?: string[], line?: Span[][], argv?: string[], command?: string[],
 *   env?: Record<string, string>, switches?: Switch[] }} Answer
 */

export const TIMEOUT_MS = 2000;
export const PATIENCE_MS = 700; // for an answer that a prompt or a request is waiting for
export const SILENCE_AFTER_FAILURE_MS = 30_000;
const LONGEST_PAUSE_MS = "700000000"; // over a week

export const state = {
  isInteractive: false,
  hasSurface: false,
  wasInSettings: false,
  silentUntil: 0,
  hasHadOrders: false,
  ownDollars: 0, // what this process has spent
  /** Those that it has shown. @type {Set<string>} */
  sessionIds: new Set(),
  /** @type {Orders} */
  orders: {},
};

/** @param {object} message */
export function asInput(message) {
  const { isInteractive, hasSurface, wasInSettings } = state;
  return JSON.stringify({ isInteractive, hasSurface, wasInSettings, ...message });
}

/** Whether any limit is on that can hold a request. */
export function canHold(orders = state.orders) {
  return Boolean(orders.pauseAt || orders.prompt || orders.day);
}

/** Asks, unless the launcher has just failed: a slow one must not hold up every event.
 * @param {Engine} $ @param {object} message @returns {Promise<Answer>} */
export async function ask($, message, timeoutMs = TIMEOUT_MS) {
  return Date.now() < state.silentUntil ? {} : insist($, message, timeoutMs);
}

/** Asks whatever came of the last call. A protection uses this.
 * @param {Engine} $ @param {object} message @returns {Promise<Answer>} */
export async function insist($, message, timeoutMs = TIMEOUT_MS) {
  try {
    const { stdout } = await $.process.run(LAUNCHER, { stdin: asInput(message), timeoutMs });
    /** @type {Answer} */
    const answer = JSON.parse(stdout) ?? {};
    state.silentUntil = 0;
    if (answer.orders) await takeOrders($, answer.orders);
    state.hasHadOrders ||= Boolean(answer.orders);
    return answer;
  } catch (error) {
    // The end of a turn cancels the calls that it began, which says nothing of the launcher.
    if (!/abort/i.test(String(error))) state.silentUntil = Date.now() + SILENCE_AFTER_FAILURE_MS;
    return {};
  }
}

/** @param {Engine} $ @param {Orders} orders */
export async function takeOrders($, orders) {
  const beginsToPause = canHold(orders) && !canHold();
  if (orders.notice && orders.notice !== state.orders.notice) $.ui.log(orders.notice);
  state.orders = orders;
  state.wasInSettings ||= Boolean(orders.isInSettings);
  // The client gives up on a subagent that is silent for ten minutes.
  if (beginsToPause) await $.env.set("CLAUDE_ASYNC_AGENT_STALL_TIMEOUT_MS", LONGEST_PAUSE_MS);
}

let lastLimits = "";
let heardAt = 0;

/** When this process heard the quota that it has now. @param {readonly object[]} limits */
export function timeHeard(limits) {
  const written = JSON.stringify(limits);
  if (written !== lastLimits) heardAt = Date.now();
  lastLimits = written;
  return heardAt;
}

/** What every message says of the session. @param {Engine} $ @param {import("claude-code").SessionUsageArgs} [detail] */
export async function facts($, detail) {
  const [sessionId, info, usage, environment] = await Promise.all([
    $.session.id(),
    $.session.info(),
    $.session.usage(detail),
    $.process.hookEnv(),
  ]);
  const { gridRows, mcpTools, skills, agents, messageBreakdown, ...breakdown } = usage.context.breakdown ?? {};
  state.sessionIds.add(sessionId);
  return {
    sessionId,
    ownDollars: state.ownDollars,
    transcriptPath: info.transcriptPath,
    pid: environment.CLAUDE_PID,
    projectDir: environment.CLAUDE_PROJECT_DIR,
    heardAt: timeHeard(usage.rateLimits),
    usage: { ...usage, context: { ...usage.context, breakdown } },
  };
}

/** One line as the host's own elements. @param {Function} Text @param {Span[]} spans */
export function drawLine(Text, spans) {
  const children = spans.map(({ text, ...style }) => Text({ ...style, children: text }));
  return Text({ wrap: "truncate", children: spans.some((span) => span.text) ? children : " " });
}
