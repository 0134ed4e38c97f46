// What used each five-hour window.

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

function headingOf({ start, end, used, ranOutAt }) {
  return `${moment(start)} to ${clock(end)}: ${percent(used)} used${ranOutAt ? ` at ${clock(ranOutAt)}` : ""}`;
}

function showWindow(chosenWindow) {
  const card = document.getElementById("window");
  card.replaceChildren();
  append(card, "h3", "", headingOf(chosenWindow));
  if (chosenWindow.elsewhere) append(card, "p", "muted", chosenWindow.elsewhere);
  if (!chosenWindow.sessions.length) return;
  const grid = append(card, "div", "grid");
  shareTable(grid, "window-sessions", "By session", chosenWindow.sessions);
  if (chosenWindow.causes.length) shareTable(grid, "window-causes", "By cause", chosenWindow.causes);
  if (chosenWindow.costliest.length) append(card, "h4", "", "Costliest");
  for (const [time, name, what] of chosenWindow.costliest) append(card, "p", "", `${clock(time)}, ${name}: ${what}`);
  if (chosenWindow.advice.length) append(card, "p", "advice", chosenWindow.advice.join(" "));
}

function setUpWindows() {
  const windows = data.fiveHourWindows, choice = document.getElementById("window-choice");
  const hasAccounts = new Set(windows.map((one) => one.account)).size > 1;
  for (const one of windows) append(choice, "option", "", headingOf(one) + (hasAccounts ? ` (${one.account})` : ""));
  const lastRunOut = Math.max(...windows.map((one) => one.ranOutAt ?? 0));
  choice.selectedIndex = Math.max(0, windows.findIndex((one) => one.ranOutAt === lastRunOut));
  choice.oninput = () => showWindow(windows[choice.selectedIndex]);
  choice.oninput();
}
