// @ts-check
// What the module can tell by itself: whether a limit is near, and whether to hold while the Python side has a fault.
import { state, takeOrders } from "./bridge.js";
import { INSTALLED_IN, LAUNCHER } from "./launcher.js";

/** @typedef {import("./bridge.js").Engine} Engine */
/** @typedef {Pick<import("claude-code").SessionUsage, "rateLimits" | "cost">} Usage */
/** @typedef {{ name: string, until: number, isUsedUp: boolean, why: string }} Reached */

const WINDOWS = { five_hour: "5h", seven_day: "7d" };
const ONE_SECOND = LAUNCHER[0] === "/bin/sh" ? ["/bin/sh", "-c", "sleep 1"] : ["powershell", "-NoProfile", "-Command", "sleep 1"];

/** The keys that were pressed, for when the Python side cannot say. @type {(Reached & { work?: string })[]} */
const passes = [];

/** The limits that this process's own figures have reached. @param {Usage} usage */
export function reachedLimits(usage) {
  const { pauseAt, weeklyPauseAt, reachedUntil } = state.orders;
  /** @type {Reached[]} */
  const reached = [];
  for (const [kind, name] of Object.entries(WINDOWS)) {
    const figure = kind === "five_hour" ? pauseAt : weeklyPauseAt;
    const limit = usage.rateLimits.find((one) => one.kind === kind);
    if (!figure || !limit || limit.percentUsed < figure) continue;
    const why = `the ${name} quota is ${Math.floor(limit.percentUsed)}% used`;
    reached.push({ name, until: Date.parse(limit.resetsAt ?? ""), isUsedUp: limit.percentUsed >= 100, why });
  }
  if (reachedUntil && !reached.length) {
    reached.push({ name: "shared", until: 1000 * reachedUntil, isUsedUp: false, why: "a limit of yours is reached" });
  }
  return reached.filter((one) => Date.now() < one.until);
}

/** Notes that a key has let this work go on, or with none all work. @param {Reached[]} reached @param {string} [work] */
export function notePass(reached, work) {
  passes.push(...reached.map((one) => ({ ...one, work })));
}

/** Returns the sentence of a hold that a fault of ours must not lift, if there is one.
 * @param {Engine} $ @param {string} work */
export async function holdDespiteFault($, work) {
  if (state.wasInSettings && !(await isInSettings($))) {
    await takeOrders($, {}); // it was uninstalled
    return;
  }
  const reached = reachedLimits(await $.session.usage()).find((one) => !isPassed(one, work));
  if (!reached) return;
  return `Paused: ${reached.why}, and nazar-statusline does not answer (run \`nazar-statusline doctor\`). Esc stops.`;
}

/** @param {Reached} reached @param {string} work */
function isPassed(reached, work) {
  const holding = passes.filter((pass) => pass.name === reached.name && Date.now() < pass.until);
  return holding.some((pass) => (pass.work ?? work) === work && (pass.isUsedUp || !reached.isUsedUp));
}

/** @param {Engine} $ */
export async function isInSettings($) {
  const enabled = Object.entries((await $.settings.read({ key: "enabledPlugins" })) ?? {});
  return enabled.some(([id, isOn]) => id.startsWith("nazar-statusline@") && isOn === true);
}

/** Takes the limits from the options file, in a process that the Python side has never answered. @param {Engine} $ */
export async function readLimits($) {
  if (state.hasHadOrders) return;
  const home = (await $.env.get("NAZAR_HOME")) || INSTALLED_IN || `${await $.env.get("HOME")}/.nazar`;
  const options = await $.fs.read(`${home}/statusline.toml`).catch(() => "");
  const figureOf = (/** @type {string} */ key) => Number(options.match(new RegExp(`^\\s*${key}\\s*=\\s*["']?([\\d.]+)`, "m"))?.[1]);
  const [fiveHour, sevenDay] = [figureOf("pause_at_5h"), figureOf("pause_at_7d")];
  if (fiveHour || sevenDay) await takeOrders($, { pauseAt: fiveHour || 100, weeklyPauseAt: sevenDay || 100 });
}

/** Waits without our launcher. A timer would spend the hook's budget, and waiting on a process does not. @param {Engine} $ */
export async function waitASecond($) {
  await $.process.run(ONE_SECOND, { timeoutMs: 20_000 }).catch(() => $.clock.sleep(1000));
}
