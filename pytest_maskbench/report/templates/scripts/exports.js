// Saving a table. Python wrote each row, and the view only picks them and puts them in order.

const EXTENSIONS = { csv: "csv", markdown: "md", latex: "tex" };

function startExports(task, section) {
  for (const button of all("[data-export]", section)) {
    button.addEventListener("click", () => {
      const { table, rows, sorted, everything } = selectionOf(task);
      const format = button.dataset.export;
      const wide = everything || (sorted && !table.defaults.includes(sorted));
      const texts = table.exports[wide ? 1 : 0][format].flatMap((part) => {
        if (typeof part === "string") return part;
        const lines = new Map(part);
        return rows.map((row) => lines.get(row.name) ?? "");
      });
      // Without the byte-order mark, Excel misreads names that are not ASCII.
      const mark = format === "csv" ? "\ufeff" : "";
      save(`${board.suite}-${task.name}-${table.condition}`, EXTENSIONS[format], mark + texts.join(""));
    });
  }
}
