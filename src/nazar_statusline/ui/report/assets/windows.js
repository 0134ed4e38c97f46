// What used each five-hour window, and each week that ran out.

function shareTable(parent, id, title, rows) {
  const holder = Object.assign(append(parent, "div"), { id });
  append(holder, "h4", "", title);
  const body = append(append(holder, "table", "shares"), "tbody");
  for (const [name, part, session] of rows) {
    const line = append(body, "tr"), heading = Object.assign(append(line, "th"), { scope: "row" });
    session ? link(heading, name, session) : heading.append(name);
    append(append(line, "td"), "div", "bar").style.width = `${100 * part}%`;
    append(line, "td", "number", share(part));
  }
  body.querySelector("a")?.setAttribute("tabindex", 0);
  moveWithArrows(body, "a", "ArrowUp", "ArrowDown");
}

const timeIn = ({ label }) => (label === "5h" ? clock : moment);

function headingOf(chosenWindow) {
  const { start, end, used, ranOutAt } = chosenWindow, time = timeIn(chosenWindow);
  return `${moment(start)} to ${time(end)}: ${percent(used)} used${ranOutAt ? ` at ${time(ranOutAt)}` : ""}`;
}

function showWindow(chosenWindow) {
  const card = document.getElementById("window");
  card.replaceChildren();
  append(card, "h3", "", headingOf(chosenWindow));
  append(card, "p", "", chosenWindow.summary);
  for (const note of chosenWindow.notes) append(card, "p", "muted", note);
  if (!chosenWindow.sessions.length) return;
  const grid = append(card, "div", "grid");
  shareTable(grid, "window-sessions", "By session", chosenWindow.sessions);
  if (chosenWindow.causes.length) shareTable(grid, "window-causes", "By cause", chosenWindow.causes);
  if (chosenWindow.models.length > 1) shareTable(grid, "window-models", "By model", chosenWindow.models);
  append(card, "p", "muted", chosenWindow.meanings.join(" · "));
  if (chosenWindow.costliest.length) append(card, "h4", "", "Costliest");
  for (const [time, name, what] of chosenWindow.costliest) append(card, "p", "", `${timeIn(chosenWindow)(time)}, ${name}: ${what}`);
  for (const advice of chosenWindow.advice) showAdvice(append(card, "p", "advice"), advice);
}

// What stands between backticks is a command, whose words must not break.
function showAdvice(paragraph, advice) {
  advice.split("`").forEach((piece, place) => {
    if (place % 2 === 0) return paragraph.append(piece);
    const command = append(paragraph, "code", "command");
    piece.split(" ").forEach((word, index) => (index && command.append(" "), append(command, "span", "", word)));
  });
}

function setUpWindows() {
  const windows = [...data.fiveHourWindows, ...data.weeks], choice = document.getElementById("window-choice");
  const hasAccounts = new Set(windows.map((one) => one.account)).size > 1;
  for (const one of windows) {
    // Short enough for a phone. The card below has the rest.
    const from = one.label === "5h" ? moment(one.start) : `Week from ${day(one.start)}`;
    append(choice, "option", "", `${from}: ${percent(one.used)}` + (hasAccounts ? ` (${one.account})` : ""));
  }
  const lastRunOut = windows.findIndex((one) => one.ranOutAt || one.used >= 100); // the latest come first
  choice.selectedIndex = Math.max(0, lastRunOut);
  remember(choice);
  choice.oninput = () => showWindow(windows[choice.selectedIndex]);
  choice.oninput();
}

function drawSizes() {
  const card = document.getElementById("window-sizes");
  if (!card) return;
  const windows = data.fiveHourWindows.filter((one) => one.size).sort((first, second) => first.start - second.start);
  const starts = windows.map((one) => one.start), sizes = windows.map((one) => one.size);
  const ratio = (size) => `${+size.toFixed(2)}×`;
  chart(card, [starts, sizes, starts.map(() => 1)], {
    series: [
      { label: "Size", stroke: colour("line"), width: 0, points: { show: true, size: 8, fill: colour("line") } },
      { label: "Usual", stroke: colour("muted"), dash: [6, 4], points: { show: false } },
    ],
    format: ratio,
    top: 1.1 * Math.max(...sizes, 1),
    span: [starts[0] - 5 * HOUR, starts.at(-1) + 5 * HOUR],
  });
  figures(card, "This chart as a table", [
    timeColumn("Window from", (one) => one.start),
    numberColumn("Used", (one) => one.used, percent),
    numberColumn("Size", (one) => one.size, ratio),
  ], () => windows);
}
