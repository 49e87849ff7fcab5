// Each metric of one system, by commit.

function startHistory(section) {
  watch(["history.system", "history.all"], () => {
    const { system, runs } = board.history.find((each) => each.system === chosen("history.system"));
    const measured = [...metrics.values()].filter(({ name }) => runs.some((run) => run.cells.has(name)));
    const leading = measured.filter((metric) => metric.lead);
    const shown = chosen("history.all") || !leading.length ? measured : leading;
    showFigures(
      one(".figures", section),
      shown.map((metric) => historyFigure(system, runs, metric)),
    );
  });
}

function historyFigure(system, runs, metric) {
  const cells = runs.map((run) => run.cells.get(metric.name));
  const colour = "var(--series-0)";

  function draw(chart) {
    const y = axisOver(cells.filter(Boolean).flatMap(spanOf), metric.label.text, 4);
    const panel = chart.panel({ x: axisOfNames(runs.map((run) => run.label)), y, height: 190 });
    const points = cells.map((cell, index) => cell && panel.at(index, cell.value));
    chart.add(
      line(points, { colour, width: 1.8 }),
      cells.map(
        (cell, index) =>
          cell && [
            errorBar(panel, index, cell, colour),
            marker(
              points[index],
              { colour },
              `${runs[index].label}, ${runs[index].day}: ${cell.text} ${cell.interval && `(${cell.interval})`}`,
            ),
          ],
      ),
    );
  }

  const direction = ["Lower is better.", "Not ranked.", "Higher is better."][metric.sign + 1];
  return { title: `${metric.label.text} by commit`, note: `${system}. ${direction}`, draw };
}
