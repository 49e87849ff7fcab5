// The table as it is shown, saved as a file. Names come already escaped for each format.

const EXPORTS = { csv: ["csv", csvOf], markdown: ["md", markdownOf], latex: ["tex", latexOf] };

function startExports(task, section) {
  for (const button of all("[data-export]", section)) {
    button.addEventListener("click", () => {
      const selection = selectionOf(task);
      const [extension, write] = EXPORTS[button.dataset.export];
      save(`${task.name}-${selection.table.condition.text}`, extension, write(selection).join("\n") + "\n");
    });
  }
}

function csvOf({ table, rows, columns, sorted }) {
  const ranks = sorted ? [`${sorted}_best_rank`, `${sorted}_worst_rank`] : [];
  const header = [
    "system",
    "suite",
    "condition",
    "oracle",
    "status",
    ...ranks,
    ...columns.flatMap((name) => [name, `${name}_ci_low`, `${name}_ci_high`]),
  ];
  const lines = rows.map((row) => [
    row.name.csv,
    board.suite.csv,
    table.condition.csv,
    row.oracle,
    row.status,
    ...ranks.map((_, end) => row.cells.get(sorted)?.rank?.[end]),
    ...columns.flatMap((name) => ["value", "low", "high"].map((part) => row.cells.get(name)?.[part])),
  ]);
  // Without the byte-order mark, Excel misreads names that are not ASCII.
  return [`\ufeff${header}`, ...lines.map((cells) => cells.join(","))];
}

// The heading, rows and caption of a table for reading, in one format's spelling.
// A cell is its text and then, if it has one, its interval.
function typeset({ task, table, rows, columns, sorted }, format, { arrows, dash, percent, numbers }) {
  const label = (name) => metrics.get(name).label[format];
  const written = (cell) =>
    cell ? [numbers(cell.text), cell.interval && `(${numbers(cell.interval)})`] : [dash];
  const cells = rows.flatMap((row) => columns.map((name) => row.cells.get(name)));
  const where = table.condition.text === "all" ? whereOf({ task, table }) : `in ${table.condition[format]}`;
  return {
    head: ["Rank", "System", ...columns.map((name) => label(name) + arrows[metrics.get(name).sign + 1])],
    body: rows.map((row) => [
      [rankText(row.cells.get(sorted)).replace("–", dash)],
      [row.name[format] + (row.oracle ? " (oracle)" : "") + (row.status === "ok" ? "" : ` (${row.status})`)],
      ...columns.map((name) => written(row.cells.get(name))),
    ]),
    caption: [
      `Suite ${board.suite[format]}, ${where}.`,
      cells.some((cell) => cell?.interval) && `In brackets are 95${percent} intervals.`,
      rows.some((row) => row.cells.get(sorted)?.rank) && `Rank is by ${label(sorted)}, and a range is a tie.`,
      rows.some((row) => row.oracle) && "Oracles are ranked apart.",
    ]
      .filter(Boolean)
      .join(" "),
  };
}

function markdownOf(selection) {
  const spelling = { arrows: [" ↓", "", " ↑"], dash: "–", percent: "%", numbers: String };
  const { head, body, caption } = typeset(selection, "markdown", spelling);
  const rule = head.map((_, index) => (index < 2 ? "---" : "---:"));
  const rows = body.map((cells) => cells.map((parts) => parts.join(" ").trim()));
  return [...[head, rule, ...rows].map((cells) => `| ${cells.join(" | ")} |`), "", caption];
}

function latexOf(selection) {
  const { head, body, caption } = typeset(selection, "latex", {
    arrows: [" $\\downarrow$", "", " $\\uparrow$"],
    dash: "--",
    percent: "\\%",
    numbers: (words) => words.replaceAll("-", "$-$"),
  });
  const row = (cells) => `${cells.join(" & ")} \\\\`;
  // Intervals go on a line of their own, so that the table fits a page.
  const lines = body.flatMap((cells) => {
    const intervals = cells.map(([, interval]) => (interval ? `{\\tiny ${interval}}` : ""));
    const values = row(cells.map(([value]) => value));
    return intervals.some(Boolean) ? [`${values}[-2pt]`, `${row(intervals)}[3pt]`] : values;
  });
  return [
    "% Needs \\usepackage{booktabs}",
    "\\begin{table*}",
    "\\centering\\footnotesize\\setlength{\\tabcolsep}{3pt}",
    `\\caption{${caption}}`,
    `\\begin{tabular}{ll${"r".repeat(head.length - 2)}}`,
    "\\toprule",
    row(head),
    "\\midrule",
    ...lines,
    "\\bottomrule",
    "\\end{tabular}",
    "\\end{table*}",
  ];
}
