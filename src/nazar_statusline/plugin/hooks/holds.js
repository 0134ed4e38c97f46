// @ts-check
// Holds a prompt or a request for as long as the Python side says, or while that is silent and a limit is reached.
import { asInput, ask, facts, insist, PATIENCE_MS, state, timeHeard, TIMEOUT_MS } from "./bridge.js";
import { LAUNCHER } from "./launcher.js";
import { measure } from "./reports.js";
import { holdDespiteFault, notePass, reachedLimits, waitASecond } from "./unaided.js";

/** @typedef {import("./bridge.js").Engine} Engine */
/** @typedef {{ agentId?: string, work: string, text: string, wake: () => void }} Hold */

const LONGEST_WAIT_MS = 60_000;

/** A piece of work is a prompt with all that follows from it. A subagent belongs to the one that started it. */
let work = "start";
let isTypedAndUnsent = false;
/** @type {Map<string, string>} */
const workOfAgent = new Map();
/** @type {Set<Hold>} */
const holds = new Set();
/** Settles when the main conversation's latest response has ended. @type {Promise<void> | undefined} */
let responseEnded;

/** The sentence of a pause, while there is one. */
export function pauseText() {
  return [...holds][0]?.text;
}

/** Returns why the prompt is not sent, if it is not. @param {Engine} $ @param {import("claude-code").PromptSubmitInput} event */
export async function checkPrompt($, event) {
  const origin = event.origin.kind;
  if (origin === "task-notification") return; // it goes on with the work that began the task
  const isTyped = origin === "composer" || origin === "bridge";
  const newWork = isTyped || !event.turnId ? `${Date.now()}` : work;
  if (state.orders.asksOnPrompts) {
    const prompt = {
      origin,
      isCommand: Boolean(event.command),
      hasAttachments: Boolean(event.attachments?.length),
      isInATurn: Boolean(event.turnId),
    };
    const message = { ...(await facts($)), kind: "prompt", prompt, work: newWork };
    const answered = ask($, message, PATIENCE_MS);
    // A typed prompt into a warm cache goes out whatever the answer is, so it does not wait for it.
    const drop = isTyped && message.usage.promptCache?.isWarm ? undefined : (await answered).drop;
    if (drop) return drop;
  }
  work = newWork;
  isTypedAndUnsent = isTyped;
  // The request that is held was made without this text, so it must never go out.
  const isMainHeld = [...holds].some((hold) => !hold.agentId);
  if (isTyped && isMainHeld && event.turnId) await $.turn.abort({ turnId: event.turnId });
}

/** Returns why `/compact` is not run, if it is not. @param {Engine} $ @param {string} origin */
export async function checkCompaction($, origin) {
  work = `${Date.now()}`; // a key for an earlier turn is none for this
  isTypedAndUnsent = origin === "composer" || origin === "bridge";
  if (!state.orders.asksOnPrompts) return;
  const message = { ...(await facts($)), kind: "prompt", prompt: { origin, isCompaction: true } };
  return (await ask($, message, PATIENCE_MS)).drop;
}

/** Call it as the main conversation's request goes out. Returns the function to call once its response has ended. */
export function beginResponse() {
  let end = () => {};
  responseEnded = new Promise((resolve) => (end = resolve));
  return end;
}

/** Call it before each request. @param {Engine} $ @param {{ agentId?: string, isFirst: boolean }} request @param {AbortSignal} escape */
export async function waitIfPaused($, { agentId, isFirst }, escape) {
  const isFirstOfTypedPrompt = !agentId && isTypedAndUnsent;
  if (!agentId) isTypedAndUnsent = false;
  if (!state.orders.pauseAt) return;
  if (agentId && !workOfAgent.has(agentId)) workOfAgent.set(agentId, work);
  // The client starts a subagent a moment before it takes in the quota of the response that called for it.
  if (agentId && isFirst) await Promise.race([responseEnded, $.clock.sleep(PATIENCE_MS)]);
  if (!(await isWorthAsking($))) return;
  const hold = { agentId, work: workOfAgent.get(agentId ?? "") ?? work, text: "", wake: () => {} };
  await holdRequest($, hold, isFirstOfTypedPrompt, escape);
}

/** Spares a process for each request while no window is near its figure. @param {Engine} $ */
async function isWorthAsking($) {
  const usage = await $.session.usage();
  timeHeard(usage.rateLimits);
  return reachedLimits(usage).length > 0;
}

/** @param {Engine} $ @param {Hold} hold @param {boolean} isFirstOfTypedPrompt @param {AbortSignal} escape */
async function holdRequest($, hold, isFirstOfTypedPrompt, escape) {
  const message = { ...(await facts($).catch(() => undefined)), work: hold.work };
  try {
    while (!escape.aborted) {
      const isNew = !holds.has(hold);
      const woken = new Promise((resolve) => (hold.wake = () => resolve(true)));
      const question = { ...message, kind: "request", isFirstOfTypedPrompt };
      const { orders, pause } = message.usage ? await insist($, question, isNew ? PATIENCE_MS : TIMEOUT_MS) : {};
      if (orders) isFirstOfTypedPrompt = false;
      const text = orders ? pause?.text : await holdDespiteFault($, hold.work);
      if (!text) return;
      hold.text = text;
      holds.add(hold);
      $.ui.invalidate("ui.render");
      if (isNew && holds.size === 1) await measure($).catch(() => {}); // so that `sessions` lists a headless run
      await Promise.race([pause ? waitFor($, message, pause.until) : waitASecond($), woken]);
    }
  } finally {
    if (holds.delete(hold) && !holds.size) {
      $.ui.invalidate("ui.render");
      $.clock.after(0, () => void ask($, { sessionId: message.sessionId, kind: "go on" }));
    }
  }
}

/** Waits until the reason may be gone. A timer would spend the hook's budget, and waiting on a process does not.
 * @param {Engine} $ @param {object} message @param {number} until */
async function waitFor($, message, until) {
  const timeoutMs = Math.max(0, Math.min(LONGEST_WAIT_MS, 1000 * until - Date.now())) + TIMEOUT_MS;
  const waited = $.process.run(LAUNCHER, { stdin: asInput({ ...message, kind: "wait" }), timeoutMs });
  const hasWaited = await waited.then((result) => result.stdout.includes("hasWaited")).catch(() => false);
  if (!hasWaited) await waitASecond($).catch(() => {});
}

/** @param {Engine} $ @param {"turn" | "window"} span */
export async function goOnAnyway($, span) {
  const works = [...holds].map((hold) => hold.work);
  const known = await facts($);
  for (const passed of span === "turn" ? works : [undefined]) notePass(reachedLimits(known.usage), passed);
  await insist($, { ...known, kind: "go on anyway", span, works });
  for (const hold of holds) hold.wake();
}
