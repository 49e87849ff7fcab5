// Hits against false alarms for every speaker model.

function rocFigure({ drawn, where }) {
  function draw(chart) {
    const panel = chart.panel({ x: axisOver([0, 1], "False-alarm rate"), y: axisOver([0, 1], "Hit rate") });
    chart.add(line([panel.at(0, 0), panel.at(1, 1)], { colour: FAINT, dash: "1 4" }));
    chart.legend(curves(chart, panel, drawn, (details) => details.roc));
  }
  return {
    title: "ROC curves",
    where,
    note: "On linear axes; upper left is better, and the diagonal is chance.",
    draw,
  };
}

addPlot(["errors"], rocFigure);
