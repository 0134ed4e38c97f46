// The charts of quota, cost and tokens, and the start of the page.

const RUN_OUTS_NAMED = 3;

// Windows that overlap are those of two logins, and each gets a lane of its own.
function lanesOf(windows) {
  const lanes = [];
  for (const { readings, resetsAt } of windows) {
    const end = Math.max(readings.at(-1)[0], Math.min(resetsAt ?? 0, data.until));
    const lane = lanes.find((points) => points.at(-1)[0] <= readings[0][0]) ?? lanes[lanes.push([]) - 1];
    // A reading holds until the reset. After it the figure is unknown until the next one, so the curve breaks.
    lane.push(...readings, [end - 0.6, readings.at(-1)[1]], [end - 0.3, null]);
    lane.sort((first, second) => first[0] - second[0]);
  }
  return lanes;
}

function drawQuota(quota) {
  const card = append(document.getElementById("quota"), "div", "card"), lanes = lanesOf(quota.windows);
  const readings = quota.windows.flatMap((window) => window.readings);
  const highest = Math.max(...readings.map(([, used]) => used));
  const until = (reset) => (reset ? moment(reset) : "an unknown time");
  const runOuts = quota.ranOut.map(([from, reset]) => `${moment(from)} until ${until(reset)}`);
  const named = runOuts.length > RUN_OUTS_NAMED ? `${runOuts.length} times, last ${runOuts.at(-1)}` : runOuts.join("; ");
  append(card, "h3", "", `${quota.label} window, ${quota.account}`);
  append(card, "p", "muted", `Highest reading ${highest}%` + (runOuts.length ? `. Ran out ${named}` : ""));
  const times = [...new Set(lanes.flat().map(([seconds]) => seconds))].sort((first, second) => first - second);
  const held = (points) => {
    const at = new Map(points);
    let last = null;
    return times.map((seconds) => (last = at.has(seconds) ? at.get(seconds) : last));
  };
  const margin = Math.max(120, (times.at(-1) - times[0]) / 100);
  chart(card, [times, ...lanes.map(held)], {
    series: lanes.map((lane, place) => curve(place ? `Login ${place + 1}` : "Used", place ? "mark" : "line")),
    format: percent,
    top: Math.max(100, highest),
    span: [times[0] - margin, times.at(-1) + margin],
    marks: (plot) => quota.ranOut.forEach(([seconds]) => dot(plot, Math.max(seconds, times[0]), 100)),
  });
  if (runOuts.length > RUN_OUTS_NAMED) {
    figures(card, "Every time that it ran out", ["From", "Until"], () => quota.ranOut.map(([from, reset]) => [from, until(reset)]));
  }
  figures(card, "This chart as a table", ["When", "Used", "Reset"], () =>
    quota.windows.flatMap((window) => window.readings.map(([seconds, used]) => [seconds, percent(used), until(window.resetsAt)])));
}

// Each row is a date and its amounts. The bar is their sum.
function drawDays(id, rows, label, format, parts) {
  const card = document.getElementById(id), midnights = rows.map(([date]) => new Date(`${date}T00:00`) / 1000);
  const sums = rows.map(([, ...amounts]) => amounts.reduce((sum, amount) => sum + amount));
  chart(card, [midnights, sums], {
    series: [{ label, fill: colour("line"), width: 0, paths: uPlot.paths.bars({ size: [0.7, 60] }), points: { show: false } }],
    format: (amount) => format(amount).replace(/\.00$/, ""),
    top: 1.05 * Math.max(...sums, 0.1),
    span: [midnights[0] - DAY / 2, midnights.at(-1) + DAY / 2],
    when: day,
    axis: DAY_AXIS,
  });
  figures(card, "This chart as a table", ["Day", ...parts], () =>
    rows.map(([, ...amounts], place) => [day(midnights[place]), ...amounts.map(format)]));
}

document.querySelectorAll("time").forEach((element) => fillTime(element, +element.dataset.seconds));
if (document.getElementById("quota")) {
  data.quotas.forEach(drawQuota);
  if (data.sessions.length) setUpSessions();
  if (data.costByDay.length) drawDays("cost-by-day", data.costByDay, "Cost", dollars, ["Cost"]);
  if (data.tokensByDay.length) drawDays("tokens-by-day", data.tokensByDay, "Tokens", tokens, ["Input", "Output", "Cache writes", "Cache reads"]);
}
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => charts.forEach((plot) => plot.redraw(false, true)));
