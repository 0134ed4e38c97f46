// Tables that sort and add up, and that Tab passes in two stops.

const ROWS_AT_ONCE = 300;

// Tab enters a group once, and the arrow keys move within it.
function moveWithArrows(group, selector, back, forward) {
  group.addEventListener("focusin", ({ target }) => {
    group.querySelectorAll(`${selector}[tabindex="0"]`).forEach((other) => (other.tabIndex = -1));
    target.tabIndex = 0;
  });
  group.addEventListener("keydown", (event) => {
    const members = [...group.querySelectorAll(selector)].filter((member) => member.offsetParent);
    const place = members.indexOf(event.target);
    const next = members[{ [back]: place - 1, [forward]: place + 1, Home: 0, End: members.length - 1 }[event.key]];
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
}

// An unknown value comes last in either direction.
function comparing(column, isDescending) {
  return (firstRow, secondRow) => {
    const first = column.value(firstRow), second = column.value(secondRow);
    if (first == null || second == null) return (first == null) - (second == null);
    return (typeof first === "string" ? first.localeCompare(second) : first - second) * (isDescending ? -1 : 1);
  };
}

const textColumn = (title, value, kind = "") => ({ title, value, kind, isText: true });
const timeColumn = (title, value) => ({ title, value, fill: (cell, row) => fillTime(append(cell, "time"), value(row)) });
const numberColumn = (title, value, format, more = {}) => ({ title, value, format, ...more, kind: `number ${more.kind ?? ""}` });

// A column's `value` sorts it and its `format` writes that, unless it has a `fill` for the cell. One with `hasTotal` is
// added up. Returns the function that shows a list of rows.
function table(parent, columns, { id, sortedBy, onRow = () => {} } = {}) {
  const scroller = append(parent, "div", "scroller"), element = Object.assign(append(scroller, "table"), id && { id });
  const titles = append(append(element, "thead"), "tr"), body = append(element, "tbody");
  const totals = columns.some((column) => column.hasTotal) ? append(append(element, "tfoot"), "tr") : null;
  const written = (column, value) => (value == null ? "–" : (column.format ?? String)(value));
  let rows = [], waiting = [], sorted = columns.find((column) => column.title === sortedBy), isDescending = true;

  function addRows() {
    for (const row of waiting.splice(0, ROWS_AT_ONCE)) {
      const line = append(body, "tr");
      for (const column of columns) {
        const cell = append(line, "td", column.kind), value = column.value(row);
        column.fill && value != null ? column.fill(cell, row) : (cell.textContent = written(column, value));
      }
      onRow(line, row);
    }
  }

  function addUp() {
    totals.replaceChildren();
    for (const [place, column] of columns.entries()) {
      const values = column.hasTotal ? rows.map(column.value).filter((value) => value != null) : [];
      const sum = values.length ? written(column, values.reduce((first, second) => first + second)) : "";
      append(totals, "td", column.kind, place ? (sum && values.length < rows.length ? `≥ ${sum}` : sum) : "Total");
    }
  }

  function show(newRows = rows) {
    rows = newRows;
    waiting = sorted ? [...rows].sort(comparing(sorted, isDescending)) : [...rows];
    columns.forEach((column, place) => {
      titles.children[place].ariaSort = column === sorted ? (isDescending ? "descending" : "ascending") : null;
    });
    body.replaceChildren();
    addRows();
    if (totals) addUp();
    scroller.scrollTop = 0;
    const firstLink = body.querySelector("a");
    if (firstLink) firstLink.tabIndex = 0;
    scroller.tabIndex = !firstLink && scroller.scrollHeight > scroller.clientHeight ? 0 : -1;
  }

  for (const [place, column] of columns.entries()) {
    const button = append(append(titles, "th", column.kind), "button", "", column.title);
    Object.assign(button, { type: "button", tabIndex: place ? -1 : 0 }).onclick = () => {
      isDescending = column === sorted ? !isDescending : !column.isText;
      sorted = column;
      show();
    };
  }
  moveWithArrows(titles, "button", "ArrowLeft", "ArrowRight");
  moveWithArrows(body, "a", "ArrowUp", "ArrowDown");
  scroller.onscroll = () => scroller.scrollTop + 3 * scroller.clientHeight > scroller.scrollHeight && addRows();
  return show;
}

// The figures of a chart, for the keyboard and for a screen reader. The table is built when it is first opened.
function figures(parent, summary, columns, rows) {
  const details = append(parent, "details");
  append(details, "summary", "", summary);
  details.addEventListener("toggle", () => table(details, columns)(rows()), { once: true });
}
