"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const HEIGHT = 190, SESSIONS_AT_ONCE = 6, RUN_OUTS_LISTED = 3, DAY = 86400;
const TRIGGERS = { manual: "M", auto: "A" };
const charts = [];

const colour = (name, alpha = "") => () =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim() + alpha;
const dated = (options) => (seconds) => new Date(seconds * 1000).toLocaleString([], options);
const day = dated({ month: "short", day: "numeric" });
const clock = dated({ hour: "numeric", minute: "2-digit" });
const moment = (seconds) => `${day(seconds)}, ${clock(seconds)}`;
const tokens = (count) => (count >= 1e6 ? `${+(count / 1e6).toFixed(1)}M` : count ? `${+(count / 1e3).toFixed(1)}k` : "0");
const dollars = (amount) => amount.toLocaleString("en-US", { style: "currency", currency: "USD" });
const percent = (share) => `${share}%`;
const known = (format) => (plot, value) => (value == null ? "–" : format(value));

// Names come from payloads, so they only ever go into textContent.
function append(parent, tag, className = "", text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

function card(parentId, title, subtitle) {
  const element = append(document.getElementById(parentId), "div", "card");
  append(element, "h3", "", title);
  append(element, "p", "muted", subtitle);
  return element;
}

function chart(parent, columns, { series, format, top, span, when = moment, leastStep, marks = () => {} }) {
  const holder = append(parent, "div");
  const axis = { stroke: colour("muted"), grid: { stroke: colour("rule"), width: 1 }, ticks: { show: false } };
  const tickLabels = (plot, ticks, index, space, step) => ticks.map(step < DAY && !leastStep ? clock : day);
  const plot = new uPlot({
    width: holder.clientWidth,
    height: HEIGHT,
    padding: [18, 24, 0, 0],
    cursor: { y: false, drag: { x: false } },
    scales: { x: { range: span }, y: { range: [0, top] } },
    axes: [
      { ...axis, grid: { show: false }, size: 28, space: 64, values: tickLabels, ...(leastStep && { incrs: leastStep }) },
      { ...axis, size: 56, values: (plot, ticks) => ticks.map(format) },
    ],
    series: [{ label: "Time", value: known(when) }, ...series.map((one) => ({ value: known(format), ...one }))],
    hooks: { draw: [marks] },
  }, columns, holder);
  new ResizeObserver(() => plot.setSize({ width: holder.clientWidth, height: HEIGHT })).observe(holder);
  charts.push(plot);
}

function rule(plot, seconds, stroke, label = "") {
  const { ctx, bbox } = plot, x = plot.valToPos(seconds, "x", true), scale = uPlot.pxRatio;
  ctx.save();
  Object.assign(ctx, { strokeStyle: stroke, fillStyle: stroke, lineWidth: scale, textAlign: "center", textBaseline: "bottom" });
  ctx.font = `${11 * scale}px system-ui, sans-serif`;
  ctx.setLineDash([2 * scale, 3 * scale]);
  ctx.stroke(new Path2D(`M${x} ${bbox.top}v${bbox.height}`));
  ctx.fillText(label, x, bbox.top - 2 * scale);
  ctx.restore();
}

function dot(plot, seconds, value) {
  const { ctx } = plot;
  ctx.save();
  ctx.fillStyle = colour("alarm")();
  ctx.beginPath();
  ctx.arc(plot.valToPos(seconds, "x", true), plot.valToPos(value, "y", true), 4 * uPlot.pxRatio, 0, 2 * Math.PI);
  ctx.fill();
  ctx.restore();
}

const curve = (label) => ({ label, stroke: colour("line"), fill: colour("line", "22"), width: 1.5, points: { space: 40 } });

function drawSession(session) {
  const { times, compactions } = session;
  const cost = session.cost == null ? null : dollars(session.cost);
  const facts = [session.id, session.model, day(times[0]), `${session.turns} turn${session.turns === 1 ? "" : "s"}`, cost];
  const moments = [...times, ...compactions.map(([seconds]) => seconds)];
  chart(card("sessions", session.project ?? "unknown", facts.filter(Boolean).join(" · ")), [times, session.tokens, session.windows], {
    series: [curve("Context"), { label: "Window", stroke: colour("muted"), dash: [6, 4], paths: uPlot.paths.stepped({ align: 1 }), points: { show: false } }],
    format: tokens,
    top: 1.05 * Math.max(...session.tokens, ...session.windows),
    span: [Math.min(...moments) - 30, Math.max(...moments) + 30],
    marks: (plot) => compactions.forEach(([seconds, trigger]) => rule(plot, seconds, colour("mark")(), "⟲" + (TRIGGERS[trigger] ?? ""))),
  });
}

function drawQuota(quota, account) {
  const points = quota.times.map((seconds, index) => [seconds, quota.percents[index]]);
  // A reading holds until the reset. After it the figure is unknown until the next one, so the curve breaks.
  for (const reset of quota.resets) {
    points.push([reset - 0.6, quota.percents[quota.times.findLastIndex((seconds) => seconds < reset)] ?? null], [reset - 0.3, null]);
  }
  points.sort((first, second) => first[0] - second[0]);
  const listed = quota.ranOut.slice(-RUN_OUTS_LISTED).map(([from, until]) => moment(from) + (until ? ` until ${moment(until)}` : ""));
  const earlier = quota.ranOut.length > listed.length ? `, and ${quota.ranOut.length - listed.length} earlier` : "";
  const title = `${quota.label} window` + (data.accounts.length > 1 ? `, account ${account + 1}` : "");
  const subtitle = listed.length ? `Ran out ${listed.join("; ")}${earlier}` : `Highest reading ${Math.max(...quota.percents)}%`;
  chart(card("quota", title, subtitle), [0, 1].map((column) => points.map((point) => point[column])), {
    series: [{ ...curve("Used"), paths: uPlot.paths.stepped({ align: 1 }) }],
    format: percent,
    top: Math.max(100, ...quota.percents),
    span: [points[0][0] - 30, Math.max(data.now, points.at(-1)[0])],
    marks(plot) {
      quota.resets.forEach((seconds) => rule(plot, seconds, colour("muted", quota.resets.length > 40 ? "33" : "")()));
      quota.ranOut.forEach(([seconds]) => dot(plot, seconds, 100));
    },
  });
}

function drawCostByDay() {
  const midnights = data.costByDay.map(([date]) => new Date(`${date}T00:00`) / 1000);
  const costs = data.costByDay.map(([, cost]) => cost);
  chart(document.getElementById("cost-by-day"), [midnights, costs], {
    series: [{ label: "Cost", fill: colour("line"), width: 0, paths: uPlot.paths.bars({ size: [0.7, 60] }), points: { show: false } }],
    format: (amount) => dollars(amount).replace(/\.00$/, ""),
    top: 1.05 * Math.max(...costs, 0.01),
    span: [midnights[0] - DAY / 2, midnights.at(-1) + DAY / 2],
    when: day,
    leastStep: [1, 2, 3, 7, 14, 30, 90, 365].map((days) => days * DAY),
  });
}

function showMoreSessions() {
  data.sessions.splice(0, SESSIONS_AT_ONCE).forEach(drawSession);
  document.getElementById("more").hidden = !data.sessions.length;
}

document.querySelectorAll("time").forEach((element) => (element.textContent = moment(element.dataset.seconds)));
if (data.totals.turns) {
  data.accounts.forEach((quotas, account) => quotas.forEach((quota) => drawQuota(quota, account)));
  showMoreSessions();
  document.getElementById("more").addEventListener("click", showMoreSessions);
  if (data.costByDay.length) drawCostByDay();
}
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => charts.forEach((plot) => plot.redraw(false, true)));
