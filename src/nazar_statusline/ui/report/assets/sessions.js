// The list of sessions, the open one with its chart, and the turns that stand out.

const TRIGGERS = { manual: ["⟲M", "manual"], auto: ["⟲A", "automatic"], recorded: ["⟲", "recorded"], inferred: ["⟲", "inferred"] };
const MARK_WIDTH = 22;
const sessionsById = new Map(data.sessions.map((session) => [session.id, session]));
const titleOf = (session) => session.name ?? session.id.slice(0, 8);
let chosen, removeChart = () => {};

// The address names the open session, so that a reload, a bookmark and the Back button keep it.
function link(parent, text, session, turn) {
  const address = new URLSearchParams({ session, ...(turn && { turn: turn.turn }) });
  const anchor = Object.assign(append(parent, "a", "", text), { href: `#${address}`, tabIndex: -1 });
  anchor.addEventListener("click", () => anchor.hash === location.hash && openAddressedSession());
}

function openAddressedSession() {
  const address = new URLSearchParams(location.hash.slice(1)), session = sessionsById.get(address.get("session"));
  showSession(session ?? data.sessions[0], +address.get("turn"));
  if (!session) return;
  document.getElementById("session").focus({ preventScroll: true });
  document.getElementById("session").scrollIntoView({ block: "nearest" });
}

const ofSession = (turn) => sessionsById.get(turn.session);
const TURN_COLUMNS = {
  when: timeColumn("When", (turn) => turn.time),
  session: { ...textColumn("Session", (turn) => titleOf(ofSession(turn))), fill: (cell, turn) => link(cell, titleOf(ofSession(turn)), turn.session, turn) },
  project: textColumn("Project", (turn) => ofSession(turn).project, "roomy"),
  turn: numberColumn("Turn", (turn) => turn.turn, String),
  added: numberColumn("Added", (turn) => turn.growth, (growth) => `+${tokens(growth)}`),
  cause: textColumn("Cause", (turn) => turn.cause, "roomy"),
  tokens: numberColumn("Tokens", (turn) => turn.tokens, tokens, { kind: "roomy" }),
  subagents: numberColumn("Subagents", (turn) => turn.subagents || null, share, { kind: "roomy" }),
  cost: numberColumn("Cost", (turn) => turn.cost, dollars),
};
const turnColumns = (...names) => names.map((name) => TURN_COLUMNS[name]);

// The turns and the compactions in order of time. A compaction takes over the peak of the turn that it fell in.
function eventsOf(session) {
  const peaks = new Map(session.peaks);
  const notable = [...session.notable, ...data.heaviest, ...data.costliest].filter((one) => one.session === session.id);
  const turns = session.points.map(([turn, offset, size], place) => {
    const time = session.start + offset;
    return { turn, time, size, peak: peaks.get(place), heavy: notable.find((one) => one.time === time && one.turn === turn) };
  });
  const compactions = session.marks.map(([offset, trigger, before, size]) => {
    const time = session.start + offset, next = turns.find((turn) => turn.time >= time);
    const peak = Math.max(before ?? 0, next?.peak ?? 0);
    if (next) next.peak = undefined;
    return { time, trigger: TRIGGERS[trigger] ?? TRIGGERS.recorded, before, size, peak };
  });
  return [...compactions, ...turns].sort((first, second) => first.time - second.time);
}

function told({ time, trigger, before, size, turn, heavy }) {
  if (trigger) return `${moment(time)}: ${trigger[1]} compaction${before ? ` from ${tokens(before)}` : ""}${size ? ` to ${tokens(size)}` : ""}`;
  return `${moment(time)}: turn ${turn} added ${tokens(heavy.growth)}${heavy.cause ? `, ${heavy.cause}` : ""}`;
}

// A session that was used on several days would be a few spikes on a time axis.
function isMostlyPauses(events) {
  const gaps = events.slice(1).map((event, index) => event.time - events[index].time);
  const paused = gaps.filter((gap) => gap > 3 * HOUR).reduce((sum, gap) => sum + gap, 0);
  return paused > (events.at(-1).time - events[0].time) / 2;
}

function showSession(session, askedTurn, byTurn) {
  const card = document.getElementById("session"), events = eventsOf(session);
  chosen = session;
  document.querySelectorAll("#sessions tbody tr").forEach((line) => markIfChosen(line, line.session));
  removeChart();
  removeChart = () => {};
  card.replaceChildren();
  append(card, "h3", "", titleOf(session));
  const facts = [session.project, session.branch, session.model, session.id, `${session.turns} turn${session.turns === 1 ? "" : "s"}`];
  append(card, "p", "muted", [...facts, session.cost == null ? null : dollars(session.cost)].filter(Boolean).join(" · "));
  if (session.turns) showCurve(card, session, events, askedTurn, byTurn ?? isMostlyPauses(events));
  else append(card, "p", "", "No turn of it ended in this period, or its own transcript is gone and only its subagents' are left.");
  const section = (title, id, columns, rows) => rows.length && (append(card, "h4", "", title), table(card, columns, { id })(rows));
  section("Heaviest and costliest turns", "session-turns", turnColumns("when", "turn", "added", "cause", "tokens", "subagents", "cost"), session.notable);
  section("Compactions", "session-compactions", [
    timeColumn("When", (one) => one.time),
    textColumn("Trigger", (one) => one.trigger[1]),
    numberColumn("From", (one) => one.before, tokens),
    numberColumn("To", (one) => one.size, tokens),
  ], events.filter((event) => event.trigger));
  section("Subagents", "session-subagents", [
    textColumn("Type", (one) => one.type ?? "unknown"),
    numberColumn("Subagents", (one) => one.count, String, { hasTotal: true }),
    numberColumn("Tokens", (one) => one.tokens, tokens, { hasTotal: true }),
    numberColumn("Of its use", (one) => one.share, share, { hasTotal: true }),
  ], session.subagents);
}

// It names only what is drawn.
function legendOf(session, events) {
  return [
    session.window && "Dashed: the window.",
    events.some((event) => event.trigger) && "⟲ is a compaction.",
    events.some((event) => event.heavy) && "▲ is a heavy or costly turn.",
    "Drag or pinch to zoom.",
  ].filter(Boolean).join(" ");
}

function showCurve(card, session, events, askedTurn, byTurn) {
  const controls = append(card, "div", "controls");
  [["By time", false], ["By turn", true]].forEach(([text, value], place) => {
    Object.assign(append(controls, "button", "", text), { type: "button", ariaPressed: String(value === byTurn) }).onclick = () => {
      showSession(session, askedTurn, value);
      card.querySelectorAll("button")[place].focus();
    };
  });
  const caption = append(card, "p", "muted told");
  removeChart = drawSession(card, session, events, byTurn, caption);
  const asked = events.find((event) => event.heavy && event.turn === askedTurn);
  caption.textContent = asked ? told(asked) : legendOf(session, events);
  figures(card, "This chart as a table", [
    timeColumn("When", (event) => event.time),
    textColumn("What", (event) => (event.trigger ? `${event.trigger[1]} compaction` : `turn ${event.turn}`)),
    numberColumn("Context", (event) => event.size, tokens),
  ], () => events);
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

function markIfChosen(line, session) {
  Object.assign(line, { session, ariaCurrent: session === chosen ? "true" : null });
}

// Any digit is somewhere in any id, so an id matches only by its start: of four characters, or as the row shows it.
function matches(session, word) {
  const names = [session.name, ...projectsOf(session), session.branch, session.model].join(" ").toLowerCase();
  const isLikeAnId = word.length >= 4 || (!session.name && /[a-z]/.test(word));
  return names.includes(word) || (isLikeAnId && session.id.toLowerCase().startsWith(word));
}

const projectsOf = (session) => [...new Set([...Object.keys(session.costs), session.project])];

// The ways in which people write the days on which a session was active, the longest first.
function datesOf(session) {
  if (!session.start) return [];
  const moments = [session.start, session.end ?? session.start, ...session.points.map(([, offset]) => session.start + offset)];
  const written = [...new Map(moments.map((seconds) => [new Date(1000 * seconds).toDateString(), seconds])).values()].flatMap((seconds) => {
    const date = new Date(1000 * seconds), two = (number) => String(number).padStart(2, "0");
    const [year, month, number] = [date.getFullYear(), date.getMonth() + 1, date.getDate()];
    const names = ["short", "long"].map((style) => date.toLocaleDateString("en", { month: style }));
    const named = names.flatMap((name) => [`${name} ${number}`, `${name} ${two(number)}`, `${number} ${name}`]);
    const numbered = [`${year}-${two(month)}-${two(number)}`, `${year}-${two(month)}`, `${two(month)}-${two(number)}`, `${month}/${number}`, `${number}.${month}.`];
    return [day(seconds), ...named, ...numbered];
  });
  return written.map((text) => text.toLowerCase()).sort((first, second) => second.length - first.length);
}

function isFound(session, typed) {
  const search = ` ${typed.toLowerCase().trim().replace(/\s+/g, " ")} `;
  const date = /\d/.test(search) && (session.dates ??= datesOf(session)).find((text) => search.includes(` ${text} `) || search.includes(` ${text}, `));
  const rest = date ? search.replace(date, "").replace(" , ", " ") : search;
  return rest.trim().split(/\s+/).every((word) => matches(session, word));
}

function setUpSessions() {
  const fields = ["search", "project", "account"].map((id) => document.getElementById(id));
  // A session that changed its folder counts for each project with what it cost there.
  const costOf = (session) => (fields[1].value && projectsOf(session).length > 1 ? session.costs[fields[1].value] : session.cost);
  const hasAccounts = new Set(data.sessions.map((session) => session.account)).size > 1;
  const show = table(document.getElementById("list"), [
    { ...textColumn("Name", titleOf), fill: (cell, session) => link(cell, titleOf(session), session.id) },
    timeColumn("Start", (session) => session.start),
    textColumn("Project", (session) => projectsOf(session).join(", "), "roomy"),
    ...(hasAccounts ? [textColumn("Account", (session) => session.account, "roomy")] : []),
    numberColumn("Turns", (session) => session.turns, String, { kind: "roomy", hasTotal: true }),
    numberColumn("Peak", (session) => session.peak, tokens, { kind: "roomy" }),
    numberColumn("Cost", costOf, dollars, { hasTotal: true }),
  ], { id: "sessions", sortedBy: "Start", onRow: markIfChosen });

  let found = [];
  function list() {
    const [words, project, account] = fields.map((field) => field.value);
    found = data.sessions.filter((session) =>
      (!project || projectsOf(session).includes(project)) && (!account || session.account === account)
      && isFound(session, words));
    document.getElementById("found").textContent = `${found.length} of ${data.sessions.length} sessions. Choose one to see its context.`;
    show(found);
  }
  fields[0].addEventListener("keydown", (event) => {
    if (event.key === "Enter" && found.length === 1) document.querySelector("#sessions tbody a").click();
  });
  for (const field of fields.slice(1)) {
    const names = [...new Set(data.sessions.flatMap((session) => (field.id === "project" ? projectsOf(session) : [session.account])))].sort();
    names.forEach((name) => (append(field, "option", "", name).value = name));
    field.hidden = names.length < 2;
  }
  fields.forEach(remember);
  fields.forEach((field) => field.addEventListener("input", list));
  list();
  addEventListener("hashchange", openAddressedSession);
}

function listTurns(id, names) {
  if (data[id].length) table(document.getElementById(`${id}-card`), turnColumns(...names), { id })(data[id]);
}
