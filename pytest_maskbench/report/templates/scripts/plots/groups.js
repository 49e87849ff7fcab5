// A headline metric in each group, for each attribute that the suite groups by.

function groupFigure(selection, { attribute, columns, groups, reversals }) {
  const { table, sorted, rows } = selection;
  const metric = [sorted, table.lead, ...columns].find((name) => columns.includes(name));
  const cellOf = (row, place) => groups[place].cells.get(row.name)?.get(metric);
  const scored = (row) => groups.some((_, place) => cellOf(row, place));
  const drawn = layered(table.rows.filter(scored), looksOf(selection));
  if (!drawn.length) return null;
  const places = groups.map(({ label }) => label);
  const lines = rows
    .filter(scored)
    .map((row) => [row.name, ...groups.map((_, place) => cellTexts(cellOf(row, place)))]);
  const remarks = groups.filter(({ note }) => note).map(({ name, note }) => `${name}: ${note}.`);
  return {
    title: `${labelOf(metric)} by ${attribute}`,
    where: whereOf(table, [metric]),
    note: `With 95% intervals, which are not a test between groups.${metric === sorted ? "" : " Only headline metrics are given by group."}`,
    draw: (chart) => drawByPlace(chart, { places, drawn, cellOf, metric }),
    below: [
      reversals.map((sentence) => html("p", { class: "reversal" }, sentence)),
      remarks.length > 0 && html("p", { class: "aside" }, remarks.join(" ")),
      html(
        "details",
        {},
        html("summary", {}, "Values"),
        textTable(["System", ...groups.map(({ name }) => name)], lines),
      ),
    ],
  };
}

addPlot(["mask", "speaker"], (selection) =>
  selection.table.groups.map((each) => groupFigure(selection, each)),
);
