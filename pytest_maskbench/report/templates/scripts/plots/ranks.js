// Each system's rank on each metric, for real systems and for oracles.

const MOST_COMPARED = 8;

// A metric that only some rows have comes last, so that the other lines end before it.
function slopeMetrics(selection, rows) {
  const complete = (name) => rows.every((row) => row.cells.get(name)?.rank);
  return comparedMetrics(selection, rows, Infinity)
    .filter(
      (name, index) =>
        index < 4 || name === selection.sorted || (metrics.get(name).headline && index < MOST_COMPARED),
    )
    .sort((a, b) => complete(b) - complete(a));
}

function slopeFigure(selection, oracle) {
  const rows = selection.table.rows.filter((row) => row.oracle === oracle && row.cells.size);
  const looks = looksOf(selection, (row) => row.oracle === oracle);
  const names = slopeMetrics(selection, rows);
  if (names.length < 2) return null;
  const orders = names.map((name) => {
    const value = (row) => metrics.get(name).sign * row.cells.get(name).value;
    return rows.filter((row) => row.cells.get(name)?.rank).sort((a, b) => value(b) - value(a));
  });

  function draw(chart) {
    const inLegend = chart.width < 420 || rows.length > ALL_NAMED_UP_TO || orders[0].length < rows.length;
    const room = inLegend
      ? 0
      : Math.min(chart.width / 3, Math.max(...rows.map((row) => widthOf(row.name))) + 4);
    const step = (chart.width - room - 32) / names.length;
    const bottom = 50 + Math.min(64 * (rows.length - 1), Math.min(290, Math.max(230, 19 * rows.length)));
    const toY = scale([1, rows.length], [50, bottom]);
    const toX = (column) => room + step * (column + 0.5);
    const pointsOf = (row) =>
      orders
        .map((order, column) => order.includes(row) && [toX(column), toY(order.indexOf(row) + 1)])
        .filter(Boolean);

    names.forEach((name, column) => {
      const x = toX(column);
      chart.add(
        columnHeading(x, 22, labelOf(name), step - 2),
        line(
          [
            [x, 42],
            [x, bottom + 8],
          ],
          { colour: RULE },
        ),
      );
      // Each tie has a bar of its own: ties overlap, and one band would tie systems that differ.
      const tied = orders[column].filter(
        (row) => new Set(row.cells.get(name).rank).size > 1 && looks.get(row.name).named,
      );
      tied.forEach((row, place) => {
        const { rank, rankText } = row.cells.get(name);
        const { colour, label } = looks.get(row.name);
        const across = x + 3.5 * (place - (tied.length - 1) / 2);
        const bar = line(
          rank.map((end) => [across, toY(end)]),
          { colour, width: 2.5, "stroke-opacity": 0.45 },
        );
        chart.add(filled(bar, {}, [svg("title", {}, `${label}: rank ${rankText} on ${labelOf(name)}`)]));
      });
    });
    chart.add(text(chart.width - 2, 22, "Rank", { anchor: "end" }));
    const every = rows.length > ALL_NAMED_UP_TO ? 10 : 1;
    for (let rank = 1; rank <= rows.length; rank++) {
      if (rank === 1 || rank % every === 0)
        chart.add(text(chart.width - 2, toY(rank), String(rank), { anchor: "end" }));
    }
    const drawn = layered(rows, looks);
    chart.add(drawn.map(([row, look]) => trace(pointsOf(row), look)));
    chart.height = bottom + 12;
    if (inLegend) return chart.legend(legendOf(drawn));
    for (const [row, look] of drawn) {
      const [[x, y]] = pointsOf(row);
      chart.add(
        text(room, y, fitted(row.name, room), { anchor: "end", colour: look.named ? INK : MUTED }),
        line(
          [
            [room + 6, y],
            [x - 10, y],
          ],
          { colour: FAINT, dash: "1 3" },
        ),
      );
    }
  }

  return {
    title: oracle ? "Oracles’ ranks across metrics" : "Ranks across metrics",
    where: whereOf(selection.table, names),
    note: "Best at the top. Lines cross where metrics differ. An upright bar spans the ranks that the data allow the system of its colour.",
    draw,
  };
}

addPlot(["mask", "speaker"], (selection) => [false, true].map((oracle) => slopeFigure(selection, oracle)));
