// Misses against false alarms for every speaker model, with the chosen ones' operating points.

const percent = (rate) => `${Number((100 * rate).toPrecision(3))}%`;

function detFigure({ drawn, models, where }) {
  const marked = models.filter(([row]) => row.details);
  const points = marked.flatMap(([row, { colour }]) =>
    row.details.points.map((point, shape) => ({ ...point, model: row.name, colour, shape })),
  );

  function draw(chart) {
    // From the least rate that the trials can show, to past the worst model's EER and the marked points.
    const deviates = drawn.flatMap(([row]) => row.details.det.flat());
    const limit = board.detTicks.at(-1)[1];
    const least = Math.min(-2, ...new Set(deviates.filter((deviate) => deviate > -5)));
    const shown = [
      ...drawn.flatMap(([row]) => row.details.points[0].det),
      ...points.flatMap((point) => point.det),
    ];
    const domain = [
      Math.max(least, board.detTicks[0][1]) - 0.15,
      Math.min(limit, Math.max(0, ...shown.filter((deviate) => deviate < 5)) + 0.45),
    ];
    const ticks = board.detTicks
      .filter(([, at]) => at >= domain[0] && at <= domain[1])
      .map(([rate, at]) => [at, percent(rate)]);
    const [x, y] = ["False alarms", "Misses"].map((label) => ({ label, domain, ticks }));
    const panel = chart.panel({ x, y, height: Math.min(chart.width, 420) });
    chart.add(
      line(
        domain.map((end) => panel.at(end, end)),
        { colour: FAINT, dash: "1 4" },
      ),
    );
    const legend = curves(chart, panel, drawn, (details) => details.det);
    const within = (deviate) => Math.min(Math.max(deviate, domain[0]), domain[1]);
    const look = { hollow: true, size: 1.1 };
    chart.add(
      points.map(({ label, model, det, threshold, colour, shape }) =>
        marker(
          panel.at(...det.map(within)),
          { ...look, colour, shape },
          `${label} of ${model}: threshold ${scoreText(threshold)}`,
        ),
      ),
    );
    chart.legend(legend);
    const shapes = new Map(points.map(({ label, shape }) => [label, shape]));
    chart.legend(
      [...shapes].map(([label, shape]) => [label, (place) => marker(place, { ...look, colour: INK, shape })]),
    );
  }

  const namesOf = (pairs) => pairs.map(([row]) => row.name).join(" and ");
  const marks = marked.length
    ? `Marks are the operating points of ${namesOf(marked)}; one beyond the axes sits on the edge.`
    : `There are no scores of ${namesOf(models)} here.`;
  const flawless = drawn.some(([{ details }]) => !details.points[0].miss && !details.points[0].falseAlarm);
  const absent = flawless ? " A model that makes no errors has no curve." : "";
  return {
    title: "DET curves",
    where,
    note: `On normal-deviate axes; lower left is better. ${marks}${absent}`,
    draw,
  };
}

addPlot(["errors"], detFigure);
