// The sorted metric in each condition, unless the plot against SNR holds them all.

addPlot(["mask", "speaker"], (selection) => {
  const { task, sorted } = selection;
  const measured = measuredConditions(task);
  const plotted = task.name === "mask" ? conditionsOnSnrAxis(task) : [];
  const conditions = measured.filter((each) => !plotted.includes(each));
  const drawn = rowsAcross(selection, conditions);
  if (measured.length < 2 || !drawn.length) return null;
  const cellOf = (row, place) => sortedCell(selection, row, conditions[place]);
  const places = conditions.map(({ name }, place) =>
    drawn.some(([row]) => cellOf(row, place)) ? name : `${name}: no value`,
  );
  return {
    title: `${labelOf(sorted)} in ${plotted.length ? "the other conditions" : "each condition"}`,
    where: task.name === "mask" ? "masks and enhancers" : "speaker models",
    note: `With 95% intervals. ${FOLLOWS_THE_TABLE}`,
    wide: true,
    draw: (chart) => drawByPlace(chart, { places, drawn, cellOf, metric: sorted }),
  };
});
