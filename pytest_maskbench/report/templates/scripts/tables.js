// Sorting and filtering the tables that the page already holds.

function startTables(task, section) {
  const holders = all(".condition", section);
  const elementOf = new Map();
  task.tables.forEach((table, index) => {
    all("[data-row]", holders[index]).forEach((element, place) => elementOf.set(table.rows[place], element));
    for (const heading of all("[data-metric]", holders[index])) {
      const button = html("button", { type: "button" }, heading.firstChild.textContent);
      button.addEventListener("click", () => sortBy(task, heading.dataset.metric));
      button.addEventListener("focus", () => reveal(heading));
      heading.firstChild.replaceWith(button);
    }
    one("thead .system", holders[index]).after(html("th", { scope: "col", class: "spread" }));
    for (const row of table.rows) one(".system", elementOf.get(row)).after(html("td", { class: "spread" }));
  });

  watch(
    ["condition", "name", "all", "sort", "reverse"].map((key) => `${task.name}.${key}`),
    () => {
      const selection = selectionOf(task);
      const { table, rows } = selection;
      holders.forEach((holder, index) => {
        holder.open = task.tables[index] === table;
        holder.hidden = !holder.open;
      });
      const element = one(".board", holders[task.tables.indexOf(table)]);
      showHeadings(element, selection);
      for (const row of table.rows) elementOf.get(row).hidden = !rows.includes(row);
      const spread = spreadsOf(selection);
      for (const row of rows) showRow(elementOf.get(row), row, selection, spread);
      for (const body of element.tBodies) body.hidden = !one("[data-row]:not([hidden])", body);
      all("thead .sorted", element).forEach(reveal);
      one(".no-match", section).textContent = rows.length ? "" : "No system has such a name.";
    },
  );
}

// Scrolls the table sideways until a heading is clear of the pinned column and of the far edge.
function reveal(heading) {
  const scroller = heading.closest(".scroll");
  const [own, pinned, frame] = [heading, one("thead .system", scroller), scroller].map((each) =>
    each.getBoundingClientRect(),
  );
  const [hiddenLeft, hiddenRight] = [own.left - frame.left - pinned.width - 1, own.right - frame.right + 1];
  scroller.scrollLeft += Math.min(hiddenLeft, Math.max(0, hiddenRight));
}

function sortBy(task, metric) {
  const { sorted, reversed } = selectionOf(task);
  const reverse = metric === sorted && !reversed ? "1" : "";
  change({ [`${task.name}.sort`]: metric, [`${task.name}.reverse`]: reverse, at: task.name });
}

function showHeadings(element, { sorted, reversed, everything }) {
  element.classList.toggle("all", everything);
  if (!sorted) return;
  const ascending = metrics.get(sorted).sign < 0 !== reversed;
  for (const heading of all("[data-metric]", element)) {
    const current = heading.dataset.metric === sorted;
    heading.ariaSort = current ? (ascending ? "ascending" : "descending") : null;
    heading.classList.toggle("sorted", current);
  }
  for (const label of all("[data-sorted]", element)) label.textContent = labelOf(sorted);
  one("thead .spread", element).replaceChildren(labelOf(sorted), html("small", {}, "with its interval"));
}

// Moves the row to the end of its group, and shows its rank, interval and gain on the sorted metric.
function showRow(element, row, { table, sorted }, spread) {
  const cell = row.cells.get(sorted);
  element.parentNode.append(element);
  one(".rank", element).textContent = cell?.rankText ?? "";
  one(".spread", element).replaceChildren(cell ? spread(cell) : "");
  one(".gain", element)?.replaceChildren(cell?.gain ?? "", html("small", {}, cell?.gainInterval));
  all("td:not(.rank, .spread, .gain, .reason)", element).forEach((each, index) =>
    each.classList.toggle("sorted", table.columns[index] === sorted),
  );
}

// Draws a cell's value and interval on a scale that all rows share.
function spreadsOf({ table, sorted }) {
  const ends = table.rows
    .filter((row) => row.cells.has(sorted))
    .flatMap((row) => spanOf(row.cells.get(sorted)));
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const place = (value) => `${high > low ? tenth(scale([low, high], [0, 100])(value)) : 50}%`;
  return (cell) => {
    const colour = cell.best ? "var(--accent)" : MUTED;
    const [x1, x2] = spanOf(cell).map(place);
    return svg(
      "svg",
      { "aria-hidden": "true" },
      svg("line", { x1: 0, x2: "100%", y1: 6, y2: 6, stroke: RULE }),
      svg("line", {
        x1,
        x2,
        y1: 6,
        y2: 6,
        stroke: colour,
        "stroke-width": 5,
        "stroke-opacity": 0.35,
        "stroke-linecap": "round",
      }),
      svg("circle", { cx: place(cell.value), cy: 6, r: 3.5, fill: colour }),
    );
  };
}
