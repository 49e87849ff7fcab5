// Each metric of one system, by commit.

function startHistory(section) {
  watch(["history.system", "history.all"], () => {
    const { system, runs, defaults } = board.history.find((each) => each.system === chosen("history.system"));
    const measured = (name) => runs.some((run) => run.cells.has(name));
    const names = (chosen("history.all") || !defaults.some(measured) ? [...metrics.keys()] : defaults).filter(
      measured,
    );
    showFigures(
      one(".figures", section),
      names.map((name) => historyFigure(system, runs, metrics.get(name))),
    );
    const rows = runs.map(({ label, day, cells }) => [
      [label, label !== day && html("small", {}, day)],
      ...names.map((name) => cellTexts(cells.get(name))),
    ]);
    one(".values", section).replaceChildren(textTable(["Commit", ...names.map(labelOf)], rows.reverse()));
  });
}

// The run that lost most from the one before it, or -1.
function worstStep(cells, sign) {
  const losses = cells.map((cell, index) =>
    cell && cells[index - 1] ? sign * (cells[index - 1].value - cell.value) : 0,
  );
  const most = Math.max(...losses);
  return most > 0 ? losses.indexOf(most) : -1;
}

function historyFigure(system, runs, metric) {
  const cells = runs.map((run) => run.cells.get(metric.name));
  const colour = "var(--series-0)";
  const worst = worstStep(cells, metric.sign);

  function draw(chart) {
    const y = axisOver(cells.filter(Boolean).flatMap(spanOf), metric.axis, 4);
    const panel = chart.panel({ x: axisOfNames(runs.map((run) => run.label)), y, height: 190 });
    const points = cells.map((cell, index) => cell && panel.at(index, cell.value));
    const lookOf = (index) =>
      index === worst ? { colour: "var(--series-1)", shape: 3, size: 1.2 } : { colour };
    chart.add(line(points, { colour, width: 1.8 }));
    cells.forEach((cell, index) => {
      const tip = cell && `${runs[index].label}, ${runs[index].day}: ${described(cell)}`;
      chart.add(cell && [errorBar(panel, index, cell, colour), marker(points[index], lookOf(index), tip)]);
    });
    // A long history has no room to label every commit.
    if (worst >= 0)
      chart.legend([[`Largest loss: ${runs[worst].label}`, (point) => marker(point, lookOf(worst))]]);
  }

  const note = ["Lower is better.", "Neither way is better.", "Higher is better."][metric.sign + 1];
  return { title: `${metric.label} by commit`, where: system, note, draw };
}
