// The list of sessions, the chart of the chosen one, and the heaviest turns.

const TRIGGERS = { manual: ["⟲M", "manual"], auto: ["⟲A", "automatic"], recorded: ["⟲", "recorded"], inferred: ["⟲", "inferred"] };
const ROWS_AT_ONCE = 300, MARK_WIDTH = 22;
const sessionsById = new Map(data.sessions.map((session) => [session.id, session]));
const titleOf = (session) => session.name ?? session.id.slice(0, 8);
const order = { key: "start", isDescending: true };
let chosen, removeChart = () => {};

function link(parent, session, turn) {
  const anchor = Object.assign(append(parent, "a", "", titleOf(session)), { href: "#session" });
  anchor.addEventListener("click", () => showSession(session, turn));
}

function listSessions() {
  const [words, project, account] = ["search", "project", "account"].map((id) => document.getElementById(id).value);
  const searched = (session) => [session.name, session.id, session.project, session.branch, session.model].join(" ").toLowerCase();
  const found = data.sessions.filter((session) =>
    (!project || session.project === project) && (!account || session.account === account)
    && words.toLowerCase().split(/\s+/).every((word) => searched(session).includes(word)));
  const value = (session) => (order.key === "name" ? titleOf(session) : session[order.key] ?? -1);
  const compare = (first, second) => (typeof first === "string" ? first.localeCompare(second) : first - second);
  found.sort((first, second) => compare(value(first), value(second)) * (order.isDescending ? -1 : 1));
  document.getElementById("found").textContent = `${found.length} of ${data.sessions.length} sessions. Choose one to see its context.`;
  for (const button of document.querySelectorAll("#sessions th button")) {
    button.parentNode.ariaSort = button.dataset.key === order.key ? (order.isDescending ? "descending" : "ascending") : null;
  }
  const body = document.querySelector("#sessions tbody"), scroller = body.closest(".scroller");
  const addRows = () => found.splice(0, ROWS_AT_ONCE).forEach((session) => addSessionRow(body, session));
  body.replaceChildren();
  addRows();
  scroller.onscroll = () => scroller.scrollTop + 3 * scroller.clientHeight > scroller.scrollHeight && addRows();
}

function addSessionRow(body, session) {
  const row = Object.assign(append(body, "tr"), { session, ariaCurrent: session === chosen ? "true" : null });
  link(append(row, "td"), session);
  fillTime(append(append(row, "td"), "time"), session.start);
  append(row, "td", "", session.project);
  append(row, "td", "roomy", session.account);
  append(row, "td", "number roomy", session.turns);
  append(row, "td", "number roomy", tokens(session.peak));
  append(row, "td", "number", dollars(session.cost));
}

// The turns and the compactions in order of time. At a compaction the curve drops to the size of the next response.
function eventsOf(session) {
  const peaks = new Map(session.peaks);
  const turns = session.points.map(([turn, offset, size], place) => ({ turn, time: session.start + offset, size, peak: peaks.get(place) }));
  for (const turn of turns) {
    turn.heavy = data.heaviest.find((one) => one.session === session.id && one.time === turn.time && one.turn === turn.turn);
  }
  const compactions = session.marks.map(([offset, trigger, before]) => {
    const time = session.start + offset, next = turns.find((turn) => turn.time >= time);
    return { time, trigger: TRIGGERS[trigger] ?? TRIGGERS.recorded, size: next?.size ?? null, peak: next?.peak ?? before, next };
  });
  for (const { next } of compactions) if (next) next.peak = undefined;
  return [...compactions, ...turns].sort((first, second) => first.time - second.time);
}

function told(event) {
  if (event.trigger) return `${moment(event.time)}: ${event.trigger[1]} compaction`;
  return `${moment(event.time)}: turn ${event.turn} added ${tokens(event.heavy.growth)}${event.heavy.cause ? `, ${event.heavy.cause}` : ""}`;
}

// A session that was used on several days would be a few spikes on a time axis.
function isMostlyPauses(events) {
  const gaps = events.slice(1).map((event, index) => event.time - events[index].time);
  const paused = gaps.filter((gap) => gap > 3 * HOUR).reduce((sum, gap) => sum + gap, 0);
  return paused > (events.at(-1).time - events[0].time) / 2;
}

function showSession(session, heavyTurn, byTurn) {
  const card = document.getElementById("session"), events = eventsOf(session);
  byTurn ??= isMostlyPauses(events);
  chosen = session;
  document.querySelectorAll("#sessions tbody tr").forEach((row) => (row.ariaCurrent = row.session === session ? "true" : null));
  removeChart();
  card.replaceChildren();
  append(card, "h3", "", titleOf(session));
  const facts = [session.project, session.branch, session.model, session.id, `${session.turns} turn${session.turns === 1 ? "" : "s"}`];
  append(card, "p", "muted", [...facts, session.cost == null ? null : dollars(session.cost)].filter(Boolean).join(" · "));
  const controls = append(card, "div", "controls");
  [["By time", false], ["By turn", true]].forEach(([text, value], place) => {
    Object.assign(append(controls, "button", "", text), { type: "button", ariaPressed: String(value === byTurn) }).onclick = () => {
      showSession(session, heavyTurn, value);
      card.querySelectorAll("button")[place].focus();
    };
  });
  const caption = append(card, "p", "muted told");
  removeChart = drawSession(card, session, events, byTurn, caption);
  const asked = events.find((event) => event.heavy && event.heavy === heavyTurn);
  caption.textContent = asked ? told(asked) : "Dashed: the window. ⟲ is a compaction, ▲ one of the heaviest turns. Drag to zoom.";
  figures(card, "This chart as a table", ["When", "What", "Context"], () =>
    events.map((event) => [event.time, event.trigger ? `${event.trigger[1]} compaction` : `turn ${event.turn}`, event.size == null ? "–" : tokens(event.size)]));
}

function drawSession(card, session, events, byTurn, caption) {
  let place = 0;
  const xs = [], sizes = [], times = new Map();
  const addPoint = (x, size, time) => {
    x = Math.max(x, (xs.at(-1) ?? -Infinity) + 0.001);
    xs.push(x), sizes.push(size), times.set(x, time);
    return x;
  };
  for (const event of events) {
    const x = byTurn ? (event.trigger ? place + 0.5 : ++place) : event.time;
    const lead = byTurn ? 0.25 : Math.min((events.at(-1).time - events[0].time) / 200, (x - (xs.at(-1) ?? x - 60)) / 2);
    if (event.peak) addPoint(x - lead, event.peak, event.time);
    event.x = addPoint(x, event.size, event.time);
  }
  const turns = events.filter((event) => !event.trigger);
  const margin = byTurn ? 0.75 : Math.max(120, (xs.at(-1) - xs[0]) / 50);
  const turnAxis = {
    incrs: [1, 2, 5, 10, 20, 50, 100, 200],
    values: (plot, ticks) => timeLabels(ticks.map((x) => turns[x - 1]?.time), (seconds, index) => `turn ${turns[ticks[index] - 1].turn}`),
  };
  return chart(card, [xs, sizes, xs.map(() => session.window)], {
    series: [curve("Context"), { label: "Window", stroke: colour("muted"), dash: [6, 4], points: { show: false } }],
    format: tokens,
    top: 1.05 * Math.max(...sizes, session.window ?? 0),
    span: [xs[0] - margin, xs.at(-1) + margin],
    when: (x) => moment(times.get(x)),
    ...(byTurn && { axis: turnAxis, isTime: false }),
    marks: (plot) => markSession(plot, events, caption),
  });
}

function markSession(plot, events, caption) {
  plot.over.querySelectorAll(".mark").forEach((mark) => mark.remove());
  const taken = [], isFree = (left) => taken.every((other) => Math.abs(other - left) >= MARK_WIDTH);
  for (const event of [...events.filter((one) => one.trigger), ...events.filter((one) => one.heavy)]) {
    if (!inView(plot, event.x)) continue;
    event.trigger ? rule(plot, event.x, colour("mark")()) : dot(plot, event.x, event.size);
    const exact = plot.valToPos(event.x, "x");
    const left = (event.heavy ? [exact, exact + MARK_WIDTH] : [exact]).find(isFree);
    if (left === undefined) continue;
    taken.push(left);
    const mark = append(plot.over, "span", event.trigger ? "mark" : "mark heavy", event.trigger ? event.trigger[0] : "▲");
    Object.assign(mark, { title: told(event), onpointerenter: () => (caption.textContent = told(event)) }).style.left = `${left}px`;
  }
}

function listHeaviest() {
  for (const turn of data.heaviest) {
    const session = sessionsById.get(turn.session), row = append(document.querySelector("#heaviest tbody"), "tr");
    fillTime(append(append(row, "td"), "time"), turn.time);
    link(append(row, "td"), session, turn);
    append(row, "td", "roomy", session.project);
    append(row, "td", "number", `+${tokens(turn.growth)}`);
    append(row, "td", "", turn.cause ?? "–");
    append(row, "td", "number roomy", dollars(turn.cost));
  }
}

function setUpSessions() {
  for (const key of ["project", "account"]) {
    const names = [...new Set(data.sessions.map((session) => session[key]))].sort();
    names.forEach((name) => (append(document.getElementById(key), "option", "", name).value = name));
  }
  for (const id of ["search", "project", "account"]) document.getElementById(id).addEventListener("input", listSessions);
  for (const button of document.querySelectorAll("#sessions th button")) {
    button.onclick = () => {
      const { key } = button.dataset;
      Object.assign(order, { key, isDescending: key === order.key ? !order.isDescending : !["name", "project", "account"].includes(key) });
      listSessions();
    };
  }
  showSession(data.sessions[0]);
  listSessions();
  listHeaviest();
}
