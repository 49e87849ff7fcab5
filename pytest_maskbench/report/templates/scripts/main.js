// Wires each part of the page that this board has.

for (const task of board.tasks) {
  const section = document.getElementById(task.name);
  startTables(task, section);
  startExports(task, section);
  watch(
    ["condition", "name", "sort"].map((key) => `${task.name}.${key}`),
    () => showFigures(one(".figures", section), figuresAt(task.name, selectionOf(task))),
  );
  if (task.name === "speaker") startCurves(task, one("#errors"));
}
if (board.findings.length) startFindings(one("#findings"));
if (one("#examples")) startExamples(one("#examples"));
if (board.history.length) startHistory(one("#history"));
// A badge's Markdown is for another site, so on the web its addresses are written in full.
if (location.protocol.startsWith("http")) {
  for (const part of all("[data-address]")) part.textContent = new URL(part.textContent, location).href;
}

document.documentElement.classList.add("live");
startView();
