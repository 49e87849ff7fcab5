// How alike each two metrics order the systems.

function agreementFigure(selection) {
  const { table } = selection;
  const oracle = !table.agreement[0].length;
  const taus = new Map(
    table.agreement[Number(oracle)].flatMap(([a, b, ...found]) => [
      [`${a} ${b}`, found],
      [`${b} ${a}`, found],
    ]),
  );
  const rows = table.rows.filter((row) => row.oracle === oracle);
  const names = comparedMetrics(selection, rows, 6).filter((a) =>
    table.columns.some((b) => taus.has(`${a} ${b}`)),
  );
  if (names.length < 2) return null;

  function draw(chart) {
    const room = Math.min(chart.width / 3, Math.max(...names.map((name) => widthOf(labelOf(name)))) + 10);
    const width = Math.min(110, (chart.width - room) / (names.length - 1));
    const height = 52;
    names.slice(1).forEach((name, row) => {
      chart.add(
        text(room - 8, (row + 0.5) * height, fitted(labelOf(name), room - 8), { anchor: "end", colour: INK }),
      );
      names.slice(0, row + 1).forEach((other, column) => {
        const [tau, count] = taus.get(`${name} ${other}`) ?? [];
        const [x, y] = [room + column * width, row * height];
        const fill = tau < 0 ? "var(--series-1)" : "var(--series-0)";
        const box = { x, y, width: width - 3, height: height - 3, rx: 4 };
        chart.add(
          svg("rect", { ...box, fill, "fill-opacity": 0.05 + 0.42 * Math.abs(tau ?? 0) }),
          text(x + width / 2 - 1, y + height / 2 - 8, present(tau) ? withMinus(tau.toFixed(2)) : "–", {
            anchor: "middle",
            colour: INK,
          }),
          count &&
            text(x + width / 2 - 1, y + height / 2 + 8, `n = ${count}`, {
              anchor: "middle",
              colour: INK,
              "font-size": 10.5,
            }),
        );
      });
    });
    chart.height = (names.length - 1) * height + 34;
    names.slice(0, -1).forEach((name, column) => {
      const lines = widthOf(labelOf(name)) > width - 4 && labelOf(name).includes(" ");
      chart.add(
        columnHeading(
          room + (column + 0.5) * width,
          chart.height - (lines ? 10 : 24),
          labelOf(name),
          width - 4,
        ),
      );
    });
  }

  return {
    title: oracle ? "Agreement between metrics, over oracles" : "Agreement between metrics",
    where: whereOf(table, names),
    note: "Kendall’s tau over the n systems that have both: 1 is the same order, −1 the opposite. It is not a test, and a few systems can give ±1 by chance.",
    draw,
  };
}

addPlot(["mask", "speaker"], agreementFigure);
