// Identification accuracy against the number of speakers enrolled.

function enrolledFigure({ drawn: models, where }) {
  const drawn = models.filter(([row]) => row.details.enrolled.length > 1);
  if (!drawn.length) return null;

  function draw(chart) {
    const x = axisOver(drawn[0][0].details.enrolled, "Speakers enrolled");
    const y = axisOver([1, ...drawn.flatMap(([row]) => row.details.accuracy)], "Identification accuracy");
    const panel = chart.panel({
      x: {
        ...x,
        ticks: x.ticks.filter(([value]) => Number.isInteger(value)).map(([value]) => [value, String(value)]),
      },
      y,
    });
    chart.legend(curves(chart, panel, drawn, (details) => [details.enrolled, details.accuracy]));
  }
  return {
    title: "Identification as speakers are added",
    where,
    note: "Expected accuracy among that many enrolled speakers.",
    draw,
  };
}

addPlot(["errors"], enrolledFigure);
