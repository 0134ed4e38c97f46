// @ts-check
// What the module can tell by itself: whether a limit is near, and whether to hold while the Python side has a fault.
import { state, takeOrders } from "./bridge.js";
import { INSTALLED_IN, LAUNCHER } from "./launcher.js";
import { reachedFuse } from "./spending.js";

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

/** Returns the pause that a fault of ours must not lift, if there is one.
 * @param {Engine} $ @param {string} work @returns {Promise<import("./bridge.js").Pause | undefined>} */
export async function holdDespiteFault($, work) {
  if (state.wasInSettings && !(await isInSettings($))) {
    await takeOrders($, {}); // it was uninstalled
    return;
  }
  const usage = await $.session.usage();
  const fault = "and nazar-statusline does not answer (run `nazar-statusline doctor`)";
  const fuse = reachedFuse(usage, work);
  if (fuse && !state.hasSurface) return { ends: true, text: `Stopped: ${fuse}, ${fault}.` };
  if (fuse) return { name: "prompt", text: `Paused: ${fuse}, ${fault}. Esc stops.`, choices: ["Go on anyway"] };
  const reached = reachedLimits(usage).find((one) => !isPassed(one, work));
  return reached && { text: `Paused: ${reached.why}, ${fault}. Esc stops.`, choices: ["Go on anyway, for this turn", "For this window"] };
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
  const valueOf = (/** @type {string} */ key) => options.match(new RegExp(`^\\s*${key}\\s*=\\s*["']?(\\$?)([\\d.]*)`, "m"));
  const [fiveHour, sevenDay, prompt, day] = ["5h", "7d", "prompt", "day"].map((name) => valueOf(`pause_at_${name}`));
  /** @type {import("./bridge.js").Orders} */
  const orders = {};
  if (Number(fiveHour?.[2]) || Number(sevenDay?.[2])) {
    orders.pauseAt = Number(fiveHour?.[2]) || 100;
    orders.weeklyPauseAt = Number(sevenDay?.[2]) || 100;
  }
  if (Number(prompt?.[2])) orders.prompt = { amount: Number(prompt?.[2]), isInDollars: Boolean(prompt?.[1]) };
  if (day && !state.orders.day) {
    // Its orders are out of date from the start, so each request asks again.
    orders.day = { until: 0, isInDollars: Boolean(day[1]) };
    orders.notice = "pause_at_day is off while nazar-statusline does not answer. Run `nazar-statusline doctor`.";
  }
  await takeOrders($, { ...state.orders, ...orders });
}

/** Waits without our launcher. A timer would spend the hook's budget, and waiting on a process does not. @param {Engine} $ */
export async function waitASecond($) {
  await $.process.run(ONE_SECOND, { timeoutMs: 20_000 }).catch(() => $.clock.sleep(1000));
}
