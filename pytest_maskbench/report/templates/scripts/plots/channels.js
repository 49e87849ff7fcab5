// Each mask's misses and false alarms by frequency.

function channelFigure(selection) {
  const drawn = layered(
    selection.table.rows.filter((row) => row.channels && row.name !== UNPROCESSED),
    looksOf(selection),
  );
  if (!drawn.length) return null;

  function draw(chart) {
    chart.places(2, 260).forEach((place, kind) => {
      const y = axisOver([0, ...drawn.flatMap(([row]) => row.channels[kind].filter(present))], "Rate");
      const panel = chart.panel({ x: channelAxis(), y, title: ["Misses", "False alarms"][kind], ...place });
      const pointsOf = (row) =>
        row.channels[kind].map((rate, channel) => present(rate) && panel.at(channel, rate));
      chart.add(drawn.map(([row, look]) => trace(pointsOf(row), look, { dashed: true })));
    });
    chart.legend(legendOf(drawn, { dashed: true }));
  }

  return {
    title: "Errors by channel",
    where: selection.table.title.replace(/^mean of \d+/, "pooled over"),
    note: "Masks on the suite’s grid, against the ideal mask.",
    wide: true,
    draw,
  };
}

addPlot(["mask"], channelFigure);
