// How a chosen speaker model's scores fall, and its operating points.

const operatingPoints = (points) =>
  textTable(
    ["Operating point", "Threshold", "Misses", "False alarms"],
    points.map(({ label, threshold, miss, falseAlarm }) => [
      label,
      scoreText(threshold),
      ...[miss, falseAlarm].map((rate) => `${(100 * rate).toFixed(2)}%`),
    ]),
  );

function scoresFigure({ name, details }, where) {
  const { edges, points, inverted } = details;
  const classes = [
    ["Same speaker", details.targets, { colour: "var(--series-0)" }],
    ["Other speaker", details.nontargets, { colour: "var(--series-1)", dash: "4 2" }],
  ].map(([label, counts, look]) => {
    const total = counts.reduce((a, b) => a + b);
    return {
      label: `${label} (${total.toLocaleString("en")})`,
      shares: counts.map((count) => count / total),
      look,
    };
  });

  function draw(chart) {
    const y = axisOver([0, ...classes.flatMap((each) => each.shares)], "Share of trials", 4);
    const panel = chart.panel({ x: axisOver(edges, "Score"), y, height: 260 });
    const area = (points, look) =>
      line(points, { ...look, width: 1.5, fill: look.colour, "fill-opacity": 0.16 });
    for (const { shares, look } of classes) {
      const steps = shares.flatMap((share, bin) => [
        panel.at(edges[bin], share),
        panel.at(edges[bin + 1], share),
      ]);
      chart.add(area([panel.at(edges[0], 0), ...steps, panel.at(edges.at(-1), 0)], look));
    }
    const threshold = { colour: INK, dash: "2 3" };
    if (present(points[0].threshold))
      panel.clip(
        line(
          y.domain.map((end) => panel.at(points[0].threshold, end)),
          threshold,
        ),
      );
    chart.legend([
      ...classes.map(({ label, look }) => [
        label,
        ([x, y]) =>
          area(
            [
              [x - 9, y + 6],
              [x - 9, y - 6],
              [x + 9, y - 6],
              [x + 9, y + 6],
            ],
            look,
          ),
      ]),
      [
        "EER threshold",
        ([x, y]) =>
          line(
            [
              [x, y - 7],
              [x, y + 7],
            ],
            threshold,
          ),
      ],
    ]);
  }

  const warning =
    "These scores look inverted: other speakers score higher than the same speaker. If they are distances, negate them.";
  return {
    title: `Scores of ${name}`,
    where,
    note: "How the scores fall. The end bins also hold the outliers.",
    draw,
    below: [inverted && html("p", { class: "problem" }, warning), operatingPoints(points)],
  };
}

addPlot(["errors"], ({ models, where }) => models.map(([row]) => row.details && scoresFigure(row, where)));
