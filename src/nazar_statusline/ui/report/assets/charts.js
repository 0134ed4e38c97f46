// How figures are written, and the parts that every chart shares.

const data = JSON.parse(document.getElementById("data").textContent);
const HEIGHT = 200, HOUR = 3600, DAY = 86400;
const charts = new Set();

const yearOf = (seconds) => new Date(seconds * 1000).getFullYear();
const needsYear = yearOf(data.since) !== yearOf(data.until) || yearOf(data.until) !== new Date().getFullYear();
const dated = (options) => {
  const format = new Intl.DateTimeFormat([], options);
  return (seconds) => format.format(seconds * 1000);
};
const day = dated({ month: "short", day: "numeric", ...(needsYear && { year: "numeric" }) });
const clock = dated({ hour: "numeric", minute: "2-digit" });
const moment = (seconds) => `${day(seconds)}, ${clock(seconds)}`;
const dollars = (amount) => (amount == null ? "–" : amount.toLocaleString("en-US", { style: "currency", currency: "USD" }));
const percent = (used) => `${Math.floor(used + 1e-9)}%`; // 99.96 is not yet 100
const share = (part) => (part > 0 && part < 0.005 ? "<1%" : `~${Math.round(100 * part)}%`);
const known = (format) => (plot, value) => (value == null ? "–" : format(value));
const colour = (name, alpha = "") => () =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim() + alpha;

function tokens(count) {
  const [size, unit] = [[1e9, "B"], [1e6, "M"], [1e3, "k"]].find(([least]) => count >= least) ?? [1, ""];
  return `${+(count / size).toFixed(count / size < 100 ? 1 : 0)}${unit}`;
}

// Names come from payloads, so they only ever go into textContent.
function append(parent, tag, className = "", text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

// A reload keeps what was typed or chosen. A browser may refuse the storage, and then it does not.
function remember(field) {
  const key = `${location.pathname} ${data.until} ${field.id}`;
  try {
    const kept = sessionStorage.getItem(key);
    if (kept !== null) field.value = kept;
    field.addEventListener("input", () => sessionStorage.setItem(key, field.value));
  } catch {}
}

// A time may break between its day and its clock, and nowhere else.
function fillTime(element, seconds) {
  append(element, "span", "", `${day(seconds)},`);
  element.append(" ");
  append(element, "span", "", clock(seconds));
}

// The date stands under the first tick and wherever it changes, so no two labels are the same.
function timeLabels(ticks, showsClock) {
  return ticks.map((seconds, index) => {
    if (seconds == null) return "";
    const isNewDay = !index || ticks[index - 1] == null || day(seconds) !== day(ticks[index - 1]);
    return showsClock(seconds, index) + (isNewDay ? `\n${day(seconds)}` : "");
  });
}

const TIME_AXIS = {
  incrs: [60, 300, 900, 1800, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, ...[1, 2, 3, 7, 14, 30, 90, 180, 365].map((days) => days * DAY)],
  values: (plot, ticks, index, space, step) => (step >= DAY ? ticks.map(day) : timeLabels(ticks, clock)),
};
const DAY_AXIS = { incrs: TIME_AXIS.incrs.filter((step) => step >= DAY), values: (plot, ticks) => ticks.map(day) };

// Two fingers zoom and move the chart: the times that they first touched stay under them.
function zoomByTouch(plot, [least, most]) {
  const fractions = ({ touches }) => {
    const { left, width } = plot.over.getBoundingClientRect();
    return [...touches].map((touch) => (touch.clientX - left) / width).sort((first, second) => first - second);
  };
  let touched = [];
  plot.over.addEventListener("touchstart", (event) => {
    const { min, max } = plot.scales.x;
    touched = fractions(event).map((fraction) => min + fraction * (max - min));
  });
  plot.over.addEventListener("touchmove", (event) => {
    const [left, right] = fractions(event);
    if (touched.length !== 2 || !(right > left) || touched[0] === touched[1]) return;
    event.preventDefault();
    const width = (touched[1] - touched[0]) / (right - left), min = touched[0] - left * width;
    plot.setScale("x", { min: Math.max(least, min), max: Math.min(most, min + width) });
  }, { passive: false });
}

// Dragging or pinching zooms in, and a double click zooms out.
function chart(parent, columns, { series, format, top, span, when = moment, axis = TIME_AXIS, isTime = true, marks = () => {} }) {
  const holder = append(parent, "div");
  const look = { stroke: colour("muted"), grid: { stroke: colour("rule"), width: 1 }, ticks: { show: false } };
  const isWhole = (least, most) => least <= columns[0][0] && most >= columns[0].at(-1);
  const plot = new uPlot({
    width: holder.clientWidth,
    height: HEIGHT,
    padding: [20, needsYear ? 40 : 28, 0, 0],
    cursor: { y: false },
    scales: { x: { time: isTime, range: (plot, least, most) => (isWhole(least, most) ? span : [least, most]) }, y: { range: [0, top] } },
    axes: [
      { ...look, grid: { show: false }, size: 44, space: needsYear ? 96 : 72, ...axis },
      { ...look, size: 56, values: (plot, ticks) => ticks.map(format) },
    ],
    series: [{ label: "Time", value: known(when) }, ...series.map((one) => ({ value: known(format), ...one }))],
    hooks: { draw: [marks] },
  }, columns, holder);
  zoomByTouch(plot, span);
  const resizing = new ResizeObserver(() => holder.clientWidth && plot.setSize({ width: holder.clientWidth, height: HEIGHT }));
  resizing.observe(holder);
  charts.add(plot);
  return () => (resizing.disconnect(), charts.delete(plot), plot.destroy());
}

const inView = (plot, x) => x >= plot.scales.x.min && x <= plot.scales.x.max;

function rule(plot, x, stroke) {
  const { ctx, bbox } = plot, scale = uPlot.pxRatio;
  if (!inView(plot, x)) return;
  ctx.save();
  Object.assign(ctx, { strokeStyle: stroke, lineWidth: scale });
  ctx.setLineDash([2 * scale, 3 * scale]);
  ctx.stroke(new Path2D(`M${plot.valToPos(x, "x", true)} ${bbox.top}v${bbox.height}`));
  ctx.restore();
}

function dot(plot, x, value) {
  const { ctx } = plot;
  if (!inView(plot, x)) return;
  ctx.save();
  ctx.fillStyle = colour("alarm")();
  ctx.beginPath();
  ctx.arc(plot.valToPos(x, "x", true), plot.valToPos(value, "y", true), 4 * uPlot.pxRatio, 0, 2 * Math.PI);
  ctx.fill();
  ctx.restore();
}

const STEPPED = uPlot.paths.stepped({ align: 1 });
const curve = (label, name = "line") => ({ label, stroke: colour(name), fill: colour(name, "22"), width: 1.5, paths: STEPPED, points: { space: 40 } });
