// @ts-check
// /nazar: the figures and the switches, or before that the offer to set up. Nothing here reaches the model.
import { ask, drawLine, facts, state } from "./bridge.js";
import { inTurn, listen, measure } from "./reports.js";

/** @typedef {import("./bridge.js").Engine} Engine */
/** @typedef {import("./bridge.js").Span} Span */

export const PANE = "nazar";
const COMMAND_TIMEOUT_MS = 120_000;
const PYTHONS = ["python3", "python"];
const PROGRESS_LINES = 14;
const OFFER = [
  "nazar-statusline is not set up on this machine yet.",
  "Setting up installs it into ~/.nazar with pip, and makes it your status line.",
  "A status line that you already have is kept, and so is a backup of your settings.",
];
const NO_PYTHON = [
  "No Python was found, and nothing was changed.",
  "Install Python 3.9 or later (from python.org, or with your package manager).",
  "Then start Claude Code again, and run /nazar.",
];

/** @type {Span[][]} */
let lines = [];
/** @type {{ label: string, hotkey?: string, autoFocus?: true, onPress: () => void }[]} */
let buttons = [];
/** The field in which a limit's figure is being changed. @type {import("claude-code").InputProps | undefined} */
let field;
let columns = 76;
let isSettingUp = false;

/** @param {Engine} $ @param {string[]} texts @param {typeof buttons} offered */
function say($, texts, offered = []) {
  lines = texts.map((text) => [{ text }]);
  buttons = offered;
  field = undefined;
  $.ui.invalidate("ui.render");
}

/** The installer lies beside the plugin only where that came from the repository. @param {Engine} $ */
export async function installerPath($) {
  const path = `${$.plugin.root}/install.py`;
  return (await $.fs.exists(path)) ? path : undefined;
}

/** @param {Engine} $ */
export async function openPane($) {
  if (!isSettingUp) say($, ["Reading…"]);
  const title = "· context and quota"; // the client puts the plugin's name before it
  // Above the prompt, the client gives a pane only a third of the window: six lines in a small terminal.
  await $.ui.open({ id: PANE, title, focus: true, closeOnEscape: true, placement: "full", rows: 28 });
  if (!isSettingUp) $.clock.after(0, () => void fillPane($));
}

/** @param {Engine} $ */
async function fillPane($) {
  try {
    state.silentUntil = 0;
    await measure($);
    await inTurn(async () => {});
    const { argv, env } = await offerSwitches($);
    if (!argv) return await offerToSetUp($);
    const stdin = JSON.stringify({ ...(await facts($)), columns });
    lines = JSON.parse((await $.process.run(argv, { env, stdin, timeoutMs: COMMAND_TIMEOUT_MS })).stdout);
    $.ui.invalidate("ui.render");
  } catch {
    say($, ["nazar-statusline did not answer. Run `nazar-statusline doctor` in a terminal."]);
  }
}

/** @param {Engine} $ */
async function offerSwitches($) {
  const answer = await ask($, { kind: "pane" });
  const run = (/** @type {string[]} */ argv) => void flip($, [...(answer.command ?? []), ...argv], answer.env).catch(() => {});
  const switches = answer.switches ?? [];
  field = undefined;
  buttons = switches.map((one) => ({ label: one.label, hotkey: one.hotkey, onPress: () => run(one.arguments) }));
  if (switches.length) buttons.push({ label: "change a figure", hotkey: "e", onPress: () => offerFigures($, switches, run) });
  $.ui.invalidate("ui.render");
  return answer;
}

/** Lets the next key choose a limit, and then takes its figure.
 * @param {Engine} $ @param {import("./bridge.js").Switch[]} switches @param {(argv: string[]) => void} run */
function offerFigures($, switches, run) {
  /** @param {string} key @param {string} [example] */
  function askFor(key, example) {
    const onSubmit = (/** @type {string} */ typed) => {
      if (!typed.trim()) return void offerSwitches($);
      run(typed.trim() === "off" ? ["config", "unset", key] : ["config", "set", "--", key, typed.trim()]);
    };
    field = { key: "figure", label: key, placeholder: `such as ${example}, or off`, autoFocus: true, onSubmit };
    $.ui.invalidate("ui.render");
    $.clock.after(0, () => void $.ui.focus({ requestId: PANE, key: "figure" }).catch(() => {}));
  }
  const limits = switches.filter((one) => one.key);
  buttons = limits.map((one) => ({ label: `${one.label}…`, hotkey: one.hotkey, onPress: () => askFor(one.key ?? "", one.example) }));
  buttons.push({ label: "back", hotkey: "e", onPress: () => void offerSwitches($) });
  $.ui.invalidate("ui.render");
}

/** @param {Engine} $ @param {string[]} argv @param {Record<string, string> | undefined} env */
async function flip($, argv, env) {
  const { exitCode, stderr } = await $.process.run(argv, { env, timeoutMs: COMMAND_TIMEOUT_MS });
  if (exitCode) lines = [[{ text: stderr.trim().split("\n")[0] ?? "" }], ...lines];
  await offerSwitches($);
  await listen($);
}

/** @param {Engine} $ */
async function offerToSetUp($) {
  const installer = await installerPath($);
  if (!installer) throw new Error("the launcher is gone");
  say($, OFFER, [{ label: "Set up (Enter)", autoFocus: true, onPress: () => void setUp($, installer) }]);
}

/** @param {Engine} $ */
async function findPython($) {
  for (const python of PYTHONS) {
    const check = [python, "-I", "-c", "import sys; sys.exit(sys.version_info < (3, 9))"];
    const result = await $.process.run(check, { timeoutMs: 20_000 }).catch(() => undefined);
    if (result?.exitCode === 0) return python;
  }
}

/** @param {Engine} $ @param {string} installer */
async function setUp($, installer) {
  if (isSettingUp) return;
  isSettingUp = true;
  let printed = "";
  const working = { label: "Setting up…", onPress: () => {} }; // a button that stays keeps the keyboard's focus
  const progress = () => printed.replace(/\x1b\[[0-9;]*m|[\x00-\x09\x0b-\x1f]/g, "").trimEnd().split("\n").slice(-PROGRESS_LINES);
  try {
    say($, [], [working]);
    const python = await findPython($);
    if (!python) return say($, NO_PYTHON);
    for await (const chunk of $.process.spawn({ argv: [python, "-u", installer, "--no-plugin"] })) {
      printed += chunk.text;
      say($, progress(), [working]);
    }
    state.silentUntil = 0;
    if (!(await ask($, { kind: "pane" })).argv) throw new Error("it does not answer");
    await listen($);
    say($, ["Set up. Esc closes this, and /nazar shows your figures from now on.", "", ...progress()]);
  } catch {
    const again = { label: "Try again (Enter)", onPress: () => void setUp($, installer) };
    say($, ["Setting up did not finish. Your settings are whole.", "", ...progress()], [{ ...again, autoFocus: true }]);
  } finally {
    isSettingUp = false;
  }
}

/** @param {Engine} $ @param {import("claude-code").RenderInput & { component: "Pane" }} event */
export function drawPane($, event) {
  const elements = $.ui.resolve(event);
  const { Box, Button, Text } = elements;
  columns = event.props.bodyColumns;
  const pressable = buttons.map((button) => Button({ ...button, key: button.hotkey ?? "go", ...(button.hotkey && { plain: true }) }));
  const row = Box({ flexDirection: "row", flexWrap: "wrap", columnGap: 2, children: pressable });
  return Box({ flexDirection: "column", children: [row, ...(field && "Input" in elements ? [elements.Input(field)] : []), ...lines.map((spans) => drawLine(Text, spans))] });
}
