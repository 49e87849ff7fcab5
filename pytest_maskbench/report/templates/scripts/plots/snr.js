// The sorted metric against SNR, in a panel for each noise.

addPlot(["mask"], (selection) => {
  const { task, sorted } = selection;
  const conditions = conditionsOnSnrAxis(task).sort((a, b) => a.snr - b.snr);
  const drawn = rowsAcross(selection, conditions);
  if (!drawn.length) return null;
  const named = drawn
    .filter(([, look]) => look.named)
    .map(([row]) => row)
    .reverse();
  const noises = [...new Set(conditions.map((each) => each.noise))];
  const snrs = [...new Set(conditions.map((each) => each.snr))];
  const margin = (snrs.at(-1) - snrs[0]) * 0.12;
  const x = {
    label: "SNR (dB)",
    domain: [snrs[0] - margin, snrs.at(-1) + margin],
    ticks: snrs.map((snr) => [snr, withMinus(String(snr))]),
  };

  function draw(chart) {
    const cells = drawn.flatMap(([row]) => conditions.map((each) => sortedCell(selection, row, each)));
    const y = axisOver(cells.filter(Boolean).flatMap(spanOf), axisLabelOf(sorted));
    chart.places(noises.length, 280).forEach((place, index) => {
      const panel = chart.panel({ x, y, title: noises[index], ...place });
      const own = conditions.filter((each) => each.noise === noises[index]);
      for (const [row, look] of drawn) {
        // Side by side, so that the bars do not hide each other.
        const shift = look.named ? (named.indexOf(row) - (named.length - 1) / 2) * 3.5 : 0;
        const found = own.map((each) => [each.snr, sortedCell(selection, row, each)]);
        const bars = found.map(
          ([snr, cell]) => look.named && cell && errorBar(panel, snr, cell, look.colour),
        );
        const points = found.map(([snr, cell]) => cell && panel.at(snr, cell.value));
        chart.add(svg("g", { transform: `translate(${shift})` }, bars, trace(points, look)));
      }
    });
    chart.legend(legendOf(drawn));
  }

  const title = `${labelOf(sorted)} against SNR`;
  return {
    title,
    where: noises.join(", "),
    note: `With 95% intervals. ${FOLLOWS_THE_TABLE}`,
    wide: true,
    draw,
  };
});
