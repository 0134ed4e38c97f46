// @ts-check
// Holds a prompt or a request for as long as the Python side says, or while that is silent and a limit is reached.
import { asInput, ask, canHold, facts, insist, PATIENCE_MS, state, timeHeard, TIMEOUT_MS } from "./bridge.js";
import { LAUNCHER } from "./launcher.js";
import { measure } from "./reports.js";
import { beginWork, isDayUnknown, mendFuses, noteRoom, noteSpending, promptOf, reachedFuse, useOf, workOf } from "./spending.js";
import { holdDespiteFault, notePass, reachedLimits, waitASecond } from "./unaided.js";

/** @typedef {import("./bridge.js").Engine} Engine */
/** @typedef {{ agentId?: string, work: string, pause?: import("./bridge.js").Pause, wake: () => void }} Hold */

const LONGEST_WAIT_MS = 60_000;

let isTypedAndUnsent = false;
/** @type {Set<Hold>} */
const holds = new Set();
/** Settles when the main conversation's latest response has ended. @type {Promise<void> | undefined} */
let responseEnded;

/** The pause to show, while there is one. */
export function shownPause() {
  return [...holds][0]?.pause;
}

/** Returns why the prompt is not sent, if it is not. @param {Engine} $ @param {import("claude-code").PromptSubmitInput} event */
export async function checkPrompt($, event) {
  const origin = event.origin.kind;
  if (origin === "task-notification") return; // it goes on with the work that began the task
  const isTyped = origin === "composer" || origin === "bridge";
  const newWork = isTyped || !event.turnId ? `${Date.now()}` : workOf();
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
  noteSpending(await $.session.usage(), workOf());
  beginWork(newWork);
  isTypedAndUnsent = isTyped;
  // The request that is held was made without this text, so it must never go out.
  const isMainHeld = [...holds].some((hold) => !hold.agentId);
  if (isTyped && isMainHeld && event.turnId) await $.turn.abort({ turnId: event.turnId });
}

/** Returns why `/compact` is not run, if it is not. @param {Engine} $ @param {string} origin */
export async function checkCompaction($, origin) {
  beginWork(`${Date.now()}`); // a key for an earlier turn is none for this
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

/** Call it before each request. Returns why the run ends, where a fuse has blown that nobody can answer.
 * @param {Engine} $ @param {{ agentId?: string, isFirst: boolean }} request @param {AbortSignal} escape */
export async function waitIfPaused($, { agentId, isFirst }, escape) {
  const isFirstOfTypedPrompt = !agentId && isTypedAndUnsent;
  if (!agentId) isTypedAndUnsent = false;
  const work = workOf(agentId);
  promptOf(work).isFinished = false;
  // The client starts a subagent a moment before it takes in the quota of the response that called for it.
  if (canHold() && agentId && isFirst) await Promise.race([responseEnded, $.clock.sleep(PATIENCE_MS)]);
  const usage = await $.session.usage();
  noteSpending(usage, work);
  timeHeard(usage.rateLimits);
  if (isDayUnknown(usage) && !state.hasSurface) await measure($).catch(() => {});
  // This spares a process for each request while no limit is near.
  if (!reachedLimits(usage).length && !reachedFuse(usage, work) && !isDayUnknown(usage)) return;
  return holdRequest($, { agentId, work, wake: () => {} }, isFirstOfTypedPrompt, escape);
}

/** @param {Engine} $ @param {Hold} hold @param {boolean} isFirstOfTypedPrompt @param {AbortSignal} escape */
async function holdRequest($, hold, isFirstOfTypedPrompt, escape) {
  let sessionId;
  try {
    while (!escape.aborted) {
      const known = await facts($).catch(() => undefined);
      const message = { ...known, ...useOf([hold.work]), work: hold.work };
      const isNew = !holds.has(hold);
      const woken = new Promise((resolve) => (hold.wake = () => resolve(true)));
      const question = { ...message, kind: "request", isFirstOfTypedPrompt };
      const answer = known ? await insist($, question, isNew ? PATIENCE_MS : TIMEOUT_MS) : {};
      const pause = answer.orders ? answer.pause : await holdDespiteFault($, hold.work);
      sessionId = known?.sessionId;
      if (answer.orders) isFirstOfTypedPrompt = false;
      if (answer.room) noteRoom(hold.work, answer.room);
      if (!pause || pause.ends) return pause?.text;
      hold.pause = pause;
      holds.add(hold);
      $.ui.invalidate("ui.render");
      if (isNew && holds.size === 1) await measure($).catch(() => {}); // so that `sessions` lists a headless run
      await Promise.race([pause.until ? waitFor($, { ...message, reason: pause.name }, pause.until) : waitASecond($), woken]);
    }
  } finally {
    if (holds.delete(hold)) $.ui.invalidate("ui.render");
    if (hold.pause && !holds.size) {
      const ended = { sessionId, kind: "go on" };
      $.clock.after(0, () => void ask($, ended));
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

/** Answers the pause that is shown. @param {Engine} $ @param {"turn" | "window"} span */
export async function goOnAnyway($, span) {
  const reason = shownPause()?.name;
  const works = [...new Set([...holds].map((hold) => hold.work))];
  const known = await facts($);
  const isFuse = reason === "prompt" || reason === "day";
  for (const passed of span === "turn" ? works : [undefined]) notePass(isFuse ? [] : reachedLimits(known.usage), passed);
  if (isFuse) mendFuses(known.usage, works.filter((work) => reachedFuse(known.usage, work)));
  await insist($, { ...known, ...useOf(works), kind: "go on anyway", span, works, reason });
  for (const hold of holds) hold.wake();
}
