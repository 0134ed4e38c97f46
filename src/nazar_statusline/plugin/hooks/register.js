// @ts-check
// Connects the client's events to the modules beside this one. Whatever fails there, the event goes on.
import { labelOf } from "./agent-rows.js";
import { ask, canHold, drawLine, state } from "./bridge.js";
import { beginResponse, checkCompaction, checkPrompt, goOnAnyway, shownPause, waitIfPaused } from "./holds.js";
import { drawPane, installerPath, openPane, PANE } from "./pane.js";
import { inTurn, lineFor, listen, measure, noteOpening } from "./reports.js";
import { beginCounting, heavyWorks, noteSpending, promptOf, workOf } from "./spending.js";
import { isInSettings, readLimits } from "./unaided.js";

const ignore = () => undefined;
let mainTurnId = "";

/** Hooks the moment before each request. It also passes every piece of the response, which takes some 25 ms.
 * @param {import("claude-code").On} on */
function guardEachRequest(on) {
  on("turn.step", async function* ($, event, next) {
    const whyItEnds = await waitIfPaused($, { agentId: event.agentId, isFirst: event.index === 0 }, next.signal).catch(ignore);
    if (whyItEnds) {
      // This stands in for the model's answer, and no request goes out.
      yield { kind: "text", index: 0, text: whyItEnds };
      yield { kind: "stop", stopReason: "end_turn", usage: null };
      return { turnId: event.turnId, index: event.index, answer: whyItEnds, toolUses: [], stopReason: "end_turn", usage: null };
    }
    const work = workOf(event.agentId);
    const endResponse = event.agentId ? ignore : beginResponse();
    try {
      return yield* next(event);
    } finally {
      await $.session.usage().then((usage) => noteSpending(usage, work), ignore);
      endResponse();
    }
  });
}

/** Waits, or ends the turn. @param {import("./bridge.js").Engine} $ @param {{ agentId?: string, isFirst: boolean }} request @param {AbortSignal} escape */
async function guard($, request, escape) {
  const whyItEnds = await waitIfPaused($, request, escape);
  if (!whyItEnds) return;
  $.ui.log(whyItEnds);
  await $.turn.abort({ turnId: mainTurnId });
}

/** Hooks what comes before nearly every request, at little cost, for a pause that is switched on in mid-session.
 * @param {import("claude-code").On} on */
function guardBetweenRequests(on) {
  on("turn.start", async ($, event, next) => {
    if (!event.agentId) mainTurnId = event.turnId;
    await guard($, { agentId: event.agentId, isFirst: true }, next.signal).catch(ignore);
    return next(event);
  });
  // A subagent waits for `turn.start` for three seconds at most.
  on("agent.spawn", async ($, event, next) => {
    await guard($, { isFirst: false }, next.signal).catch(ignore);
    return next(event);
  });
  on("classic.PostToolBatch", async ($, event, next) => {
    await guard($, { agentId: event.agent_id, isFirst: false }, next.signal).catch(ignore);
    return next(event);
  });
}

/** @param {import("claude-code").On} on */
export function register(on) {
  on("session.start", async ($, event, next) => {
    state.isInteractive = event.isInteractive;
    state.hasSurface = event.isInteractive || event.surface !== null;
    try {
      const description = "Context, cache and quota, and what used them";
      await $.command.register({ name: PANE, description, immediate: true });
      await noteOpening($);
      beginCounting(await $.session.usage());
      const { orders } = await ask($, { kind: "prompt" });
      state.wasInSettings ||= await isInSettings($).catch(() => false);
      await readLimits($);
      // The client takes new hooks only until this one returns.
      if (canHold()) guardEachRequest(on);
      else guardBetweenRequests(on);
      if (state.hasSurface) inTurn(() => listen($));
      if (state.hasSurface && !orders && (await installerPath($))) $.ui.log("Run /nazar to set up the status line.");
    } catch {}
    return next(event);
  });

  on("session.attach", ($, event, next) => {
    state.hasSurface = true;
    inTurn(() => listen($));
    return next(event);
  });

  on("session.measure", async ($, event, next) => {
    await measure($).catch(ignore);
    return next(event);
  });

  on("turn.complete", async ($, event, next) => {
    if (!event.agentId) promptOf(workOf()).isFinished = true;
    if (!event.agentId && heavyWorks().length) inTurn(() => listen($));
    return next(event);
  });

  // `/clear` and `/resume` bring another conversation's total.
  on("classic.SessionStart", async ($, event, next) => {
    if (event.source !== "compact") await $.session.usage().then(beginCounting, ignore);
    return next(event);
  });

  on("session.end", async ($, event, next) => {
    const caughtUp = inTurn(() => ask($, { kind: "end" }));
    if (event.reason !== "clear" && event.reason !== "resume") await caughtUp; // after those, the process goes on
    return next(event);
  });

  // A compaction is a request too, and no step of a turn.
  on("session.compact", async ($, event, next) => {
    await waitIfPaused($, { agentId: event.agentId, isFirst: false }, next.signal).catch(ignore);
    return next(event);
  });

  on("prompt.submit", async ($, event, next) => {
    const reason = await checkPrompt($, event).catch(ignore);
    return reason ? { drop: reason } : next(event);
  });

  on("command.run", { command: "compact" }, async ($, event, next) => {
    const reason = await checkCompaction($, event.origin.kind).catch(ignore);
    if (!reason) return next(event);
    $.ui.log(reason);
    $.clock.after(0, () => void $.prompt.fill({ text: `/compact ${event.args}`.trimEnd() }).catch(ignore));
    return {};
  });

  on("command.run", { command: PANE }, async ($) => {
    await openPane($);
    return {}; // any text here would go to the model with the next prompt
  });

  on("ui.render", { component: "Pane" }, ($, event, next) => {
    return event.requestId === PANE ? drawPane($, event) : next(event);
  });

  on("ui.render", { component: "AbovePrompt" }, async ($, event, next) => {
    const { Box, Button, Text } = $.ui.resolve(event);
    // The terminal has the status line itself.
    const line = event.surface === "terminal" ? [] : await lineFor($, event.props.bodyColumns);
    const children = line.map((spans) => drawLine(Text, spans));
    const pause = shownPause();
    if (pause && !event.props.hasSurvey) {
      const choices = (pause.choices ?? []).map((label, place) => {
        return Button({ label, hotkey: `${place + 1}`, plain: true, onPress: () => goOnAnyway($, place ? "window" : "turn") });
      });
      children.push(Text({ color: "warning", children: pause.text }), Box({ columnGap: 3, children: choices }));
    }
    return children.length ? Box({ flexDirection: "column", children }) : next(event);
  });

  on("ui.render", { component: "AgentRow" }, ($, event, next) => {
    const label = labelOf($, event);
    return next(label ? { ...event, props: { ...event.props, label } } : event);
  });
}
