// @ts-check
// What each prompt has spent, and whether a fuse may be near. The Python side says whether one has blown.
import { state } from "./bridge.js";

/** @typedef {Pick<import("claude-code").SessionUsage, "rateLimits" | "cost">} Usage */
/** @typedef {{ time: number, work: string, dollars: number, percent: number, resetsAt: number }} Spending */
/**
 * A piece of work is a prompt with all that follows from it. `rise` is the most points that it can have taken, and
 * `askAt` the rise or the dollars from which its fuse may have blown.
 * @typedef {{ work: string, dollars: number, rise: number, subagents: number, isFinished: boolean, isTold: boolean,
 *   askAt?: number, askAtIsFor?: string }} Prompt
 */

const MOST_SPENDINGS = 2000;
const MOST_PROMPTS = 50;

/** @type {Map<string, Prompt>} */
const prompts = new Map();
/** @type {Spending[]} */
const spendings = [];
/** A subagent belongs to the work that started it. @type {Map<string, string>} */
const workOfAgent = new Map();
let currentWork = "start";
/** @type {number | undefined} */
let lastCost;

/** @param {string} [agentId] */
export function workOf(agentId) {
  if (agentId && !workOfAgent.has(agentId)) {
    workOfAgent.set(agentId, currentWork);
    promptOf(currentWork).subagents += 1;
  }
  return workOfAgent.get(agentId ?? "") ?? currentWork;
}

/** @param {string} work */
export function beginWork(work) {
  currentWork = work;
}

/** @param {string} work @returns {Prompt} */
export function promptOf(work) {
  const prompt = prompts.get(work) ?? { work, dollars: 0, rise: 0, subagents: 0, isFinished: false, isTold: false };
  prompts.delete(work); // the one that was used last is forgotten last
  prompts.set(work, prompt);
  if (prompts.size > MOST_PROMPTS) prompts.delete([...prompts.keys()][0] ?? "");
  return prompt;
}

/** Puts on this work what the session has spent since the last call. @param {Usage} usage @param {string} work */
export function noteSpending(usage, work) {
  const cost = usage.cost?.usd ?? 0;
  const dollars = cost - (lastCost ?? cost);
  lastCost = cost;
  if (dollars <= 0) return;
  const prompt = promptOf(work);
  prompt.dollars += dollars;
  state.ownDollars += dollars;
  const limit = usage.rateLimits.find((one) => one.kind === "five_hour");
  if (!limit?.resetsAt) return;
  const earlier = spendings.at(-1);
  const spending = { time: Date.now() / 1000, work, dollars, percent: limit.percentUsed, resetsAt: Date.parse(limit.resetsAt) / 1000 };
  if (earlier) prompt.rise += riseFrom(earlier, spending);
  if (earlier && spendings.length === 1) promptOf(earlier.work).rise += firstRise(earlier, spending);
  spendings.push(spending);
  if (spendings.length > MOST_SPENDINGS) spendings.shift();
}

/** @param {Spending} earlier @param {Spending} later */
function riseFrom(earlier, later) {
  const hasReset = later.resetsAt > earlier.resetsAt + 60;
  return hasReset ? later.percent : Math.max(0, later.percent - earlier.percent);
}

/** A process's first response has no reading before it, so it is judged by its second.
 * @param {Spending} first @param {Spending} second */
function firstRise(first, second) {
  return Math.min(first.percent, (riseFrom(first, second) * first.dollars) / second.dollars);
}

/** A new conversation has another total. @param {Usage} usage */
export function beginCounting(usage) {
  lastCost = usage.cost?.usd ?? 0;
}

/** What the Python side needs to weigh these pieces of work. @param {string[]} works */
export function useOf(works) {
  return works.length ? { prompts: works.map(promptOf), spendings, sessionIds: [...state.sessionIds] } : {};
}

/** The pieces of work that may be worth the alert about one prompt. */
export function heavyWorks() {
  const from = state.orders.alertsAtPoints ?? Infinity;
  const isRecent = (/** @type {Prompt} */ prompt) => prompt.work === currentWork || prompt.work === spendings.at(-1)?.work;
  return [...prompts.values()].filter((one) => !one.isTold && one.rise >= from && isRecent(one)).map((one) => one.work);
}

/** @param {Prompt} prompt */
function takenBy(prompt) {
  return state.orders.prompt?.isInDollars ? prompt.dollars : prompt.rise;
}

/** Notes that a prompt's fuse cannot blow before it has taken so much more. @param {string} work @param {number} room */
export function noteRoom(work, room) {
  const prompt = promptOf(work);
  prompt.askAt = takenBy(prompt) + room;
  prompt.askAtIsFor = JSON.stringify(state.orders.prompt);
}

/** Returns in words the fuse that this process's own figures have reached, if there is one.
 * @param {Usage} usage @param {string} work */
export function reachedFuse(usage, work) {
  const { prompt: limit, day } = state.orders;
  const prompt = promptOf(work);
  const askAt = prompt.askAtIsFor === JSON.stringify(limit) ? prompt.askAt : limit?.amount;
  if (limit && takenBy(prompt) >= (askAt ?? 0) - 1e-6) return "this prompt may have reached pause_at_prompt";
  if (day?.room != null && Date.now() < 1000 * day.until && takenSince(day, usage) >= day.room - 1e-6) {
    return "today may have reached pause_at_day";
  }
}

/** Whether the orders for the day are too old to go by, or were given before this process had heard the quota.
 * @param {Usage} usage */
export function isDayUnknown(usage) {
  const { day } = state.orders;
  if (!day) return false;
  if (Date.now() >= 1000 * day.until) return true;
  // Other sessions spend too, and this one's dollars reach them only through a call.
  if (day.isInDollars) return takenSince(day, usage) >= (day.amount ?? Infinity) / 10;
  return day.from == null && weekOf(usage) !== undefined;
}

/** Grants the amounts again, for when the Python side cannot. @param {Usage} usage @param {string[]} works */
export function mendFuses(usage, works) {
  const { prompt, day } = state.orders;
  for (const work of prompt ? works : []) noteRoom(work, prompt?.amount ?? 0);
  if (day?.amount) day.room = takenSince(day, usage) + day.amount;
}

/** @param {NonNullable<import("./bridge.js").Orders["day"]>} day @param {Usage} usage */
function takenSince(day, usage) {
  const now = day.isInDollars ? state.ownDollars : weekOf(usage);
  return now === undefined || day.from == null ? 0 : Math.max(0, now - day.from);
}

/** @param {Usage} usage */
function weekOf(usage) {
  return usage.rateLimits.find((one) => one.kind === "seven_day")?.percentUsed;
}
