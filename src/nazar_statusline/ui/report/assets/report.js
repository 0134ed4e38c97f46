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

// Where the week would stand if it were spread evenly over the work days.
function evenPaceAt(windows, seconds) {
  const points = windows.findLast(({ evenPace }) => evenPace?.[0][0] <= seconds && seconds < evenPace.at(-1)[0] - 0.5)?.evenPace;
  if (!points) return null;
  const next = points.findIndex(([time]) => time > seconds), [from, low] = points[next - 1], [until, high] = points[next];
  return low + ((high - low) * (seconds - from)) / (until - from);
}

function drawQuota(quota) {
  const card = append(document.getElementById("quota"), "div", "card"), lanes = lanesOf(quota.windows);
  const readings = quota.windows.flatMap((window) => window.readings);
  const highest = Math.max(...readings.map(([, used]) => used));
  const until = (reset) => (reset ? moment(reset) : "an unknown time");
  const runOuts = quota.ranOut.map(([from, reset]) => `${moment(from)} until ${until(reset)}`);
  const named = runOuts.length > RUN_OUTS_NAMED ? `${runOuts.length} times, last ${runOuts.at(-1)}` : runOuts.join("; ");
  append(card, "h3", "", `${quota.label} window, ${quota.account}`);
  append(card, "p", "muted", `Highest reading ${percent(highest)}` + (runOuts.length ? `. Ran out ${named}` : ""));
  const paced = quota.windows.flatMap((window) => window.evenPace ?? []).filter(([seconds]) => seconds >= data.since && seconds <= data.until);
  const hasPace = quota.windows.some((window) => window.evenPace);
  if (hasPace) append(card, "p", "muted", "The dashed line is the even pace. Above it, the week will not last.");
  const times = [...new Set([...lanes.flat(), ...paced].map(([seconds]) => seconds))].sort((first, second) => first - second);
  const pace = { label: "Even pace", stroke: colour("muted"), width: 1.5, dash: [5, 4], points: { show: false } };
  const held = (points) => {
    const at = new Map(points);
    let last = null;
    return times.map((seconds) => (last = at.has(seconds) ? at.get(seconds) : last));
  };
  const margin = Math.max(120, (times.at(-1) - times[0]) / 100);
  const used = lanes.map((lane, place) => curve(place ? `Login ${place + 1}` : "Used", place ? "mark" : "line"));
  chart(card, [times, ...lanes.map(held), ...(hasPace ? [times.map((seconds) => evenPaceAt(quota.windows, seconds))] : [])], {
    series: hasPace ? [...used, pace] : used,
    format: percent,
    top: Math.max(100, highest),
    span: [times[0] - margin, times.at(-1) + margin],
    marks: (plot) => quota.ranOut.forEach(([seconds]) => dot(plot, Math.max(seconds, times[0]), 100)),
  });
  if (runOuts.length > RUN_OUTS_NAMED) {
    figures(card, "Every time that it ran out", [timeColumn("From", ([from]) => from), timeColumn("Until", ([, reset]) => reset)], () => quota.ranOut);
  }
  figures(card, "This chart as a table", [
    timeColumn("When", ([seconds]) => seconds),
    numberColumn("Used", ([, used]) => used, percent),
    timeColumn("Reset", ([, , reset]) => reset),
  ], () => quota.windows.flatMap((window) => window.readings.map((reading) => [...reading, window.resetsAt])));
}

// Each row is a date and its amounts. The bar is their sum, and is pale for a day that the period holds only in part.
function drawDays(id, rows, label, format, parts) {
  const card = document.getElementById(id), midnightOf = (date) => new Date(`${date}T00:00`) / 1000;
  const midnights = rows.map(([date]) => midnightOf(date)), partial = data.partialDays.map(midnightOf);
  const sumOf = ([, ...amounts]) => amounts.reduce((sum, amount) => sum + amount), sums = rows.map(sumOf);
  const named = (midnight) => day(midnight) + (partial.includes(midnight) ? " (partial)" : "");
  const fills = { unit: 3, values: () => midnights.map((midnight) => colour("line", partial.includes(midnight) ? "66" : "")()) };
  const shownInPart = midnights.filter((midnight) => partial.includes(midnight));
  if (shownInPart.length) append(card, "p", "muted", `Pale: only a part of ${shownInPart.map(day).join(" and ")} is in the period.`);
  chart(card, [midnights, sums], {
    series: [{ label, width: 0, paths: uPlot.paths.bars({ size: [0.7, 60], disp: { fill: fills, stroke: fills } }), points: { show: false } }],
    format: (amount) => format(amount).replace(/\.00$/, ""),
    top: 1.05 * Math.max(...sums, 0.1),
    span: [midnights[0] - DAY / 2, midnights.at(-1) + DAY / 2],
    when: named,
    axis: DAY_AXIS,
  });
  figures(card, "This chart as a table", [
    { title: "Day", value: ([date]) => midnightOf(date), format: named },
    ...parts.map((part, place) => numberColumn(part, (row) => row[place + 1], format, { hasTotal: true, kind: "roomy" })),
    numberColumn(label, sumOf, format, { hasTotal: true }),
  ], () => rows);
}

function setUpBreakdown(choice) {
  remember(choice);
  choice.oninput = () => {
    for (const card of document.querySelectorAll("#breakdown .card")) card.hidden = card.id !== `cost-by-${choice.value}`;
  };
  choice.oninput();
}

document.querySelectorAll("#breakdown-choice").forEach(setUpBreakdown);
document.querySelectorAll("time").forEach((element) => fillTime(element, +element.dataset.seconds));
data.quotas.forEach(drawQuota);
if (data.fiveHourWindows.length || data.weeks.length) setUpWindows();
drawSizes();
if (data.sessions.length) setUpSessions();
listTurns("heaviest", ["when", "session", "project", "added", "cause", "cost"]);
listTurns("costliest", ["when", "session", "project", "tokens", "subagents", "cost"]);
if (data.costByDay.length) drawDays("cost-by-day", data.costByDay, "Cost", dollars, []);
if (data.tokensByDay.length) drawDays("tokens-by-day", data.tokensByDay, "Tokens", tokens, ["Input", "Output", "Cache writes", "Cache reads"]);
if (data.sessions.length) openAddressedSession();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => charts.forEach((plot) => plot.redraw(true, true)));
