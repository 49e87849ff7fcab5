// What several plots of a table's cells share.

// A cell's interval, as an upright bar.
function errorBar(panel, across, cell, colour) {
  return line(
    spanOf(cell).map((end) => panel.at(across, end)),
    { colour, width: 1.2, "stroke-opacity": 0.55 },
  );
}

// The ranked metrics worth comparing: the sorted one, the headline ones, and then a few others.
function comparedMetrics({ table, sorted }, rows, most) {
  const ranked = (name) => rows.filter((row) => row.cells.get(name)?.rank).length > 1;
  const names = table.columns.filter(ranked);
  const wanted = [...new Set([sorted, ...names])].filter(ranked).slice(0, most);
  return names.filter((name) => wanted.includes(name));
}

// The table's title, and those of these metrics whose mean is over fewer conditions.
function whereOf({ title, fewer }, names) {
  const partial = fewer.filter(([name, share]) => share && names.includes(name));
  return [title, ...partial.map(([name, share]) => `${labelOf(name)} over ${share}`)].join("; ");
}

// Channels are evenly spaced, and marked with round frequencies.
function channelAxis() {
  const { centres } = board;
  const ticks = [100, 250, 500, 1000, 2000, 4000, 8000, 16000].flatMap((hertz) => {
    const above = centres.findIndex((centre) => centre >= hertz);
    if (above < 1) return [];
    return [
      [
        scale(centres.slice(above - 1), [above - 1, above])(hertz),
        hertz < 1000 ? String(hertz) : `${hertz / 1000}k`,
      ],
    ];
  });
  return { label: "Frequency (Hz)", domain: [-0.5, centres.length - 0.5], ticks };
}

// The conditions that are one noise and nothing else, where that noise comes at several SNRs.
function conditionsOnSnrAxis(task) {
  const noisy = measuredConditions(task).filter((each) => present(each.snr));
  return noisy.filter((each) => noisy.some((other) => other.noise === each.noise && other !== each));
}

const sortedCell = ({ task, sorted }, row, condition) =>
  rowOf(tableIn(task, condition.name), row.name).cells.get(sorted);

// The rows that have the sorted metric in any of these conditions, with their looks.
function rowsAcross(selection, conditions) {
  const rows = selection.table.rows.filter((row) =>
    conditions.some((each) => sortedCell(selection, row, each)),
  );
  return layered(rows, looksOf(selection));
}

// Named places down the side and a metric across, with a dot and an interval for each system in each place.
// Unlike names along an axis, these fit any screen, and no line suggests an order among them.
function drawByPlace(chart, { places, drawn, cellOf, metric }) {
  const named = drawn.filter(([, look]) => look.named).reverse();
  const band = 26 + 7 * named.length + (named.length < drawn.length ? 7 : 0);
  const cells = drawn.flatMap(([row]) => places.map((_, place) => cellOf(row, place))).filter(Boolean);
  const x = axisOver(cells.flatMap(spanOf), axisLabelOf(metric));
  const y = { domain: [places.length * band, 0], ticks: [] };
  const panel = chart.panel({ x, y, height: places.length * band + 50 });
  places.forEach((label, place) => {
    const [[left, top], [right]] = x.domain.map((end) => panel.at(end, place * band));
    chart.add(
      line(
        [
          [left, top],
          [right, top],
        ],
        { colour: RULE },
      ),
      text(left + 4, top + 10, fitted(label, right - left - 8), { colour: INK, "font-weight": 600 }),
    );
    for (const [row, look] of drawn) {
      const cell = cellOf(row, place);
      if (!cell) continue;
      const lane = look.named ? named.findIndex(([each]) => each === row) : named.length;
      const at = (value) => panel.at(value, place * band + 24 + 7 * lane);
      chart.add(
        look.named && line(spanOf(cell).map(at), { colour: look.colour, width: 1.6, "stroke-opacity": 0.6 }),
        marker(
          at(cell.value),
          { size: look.named ? 0.9 : 0.65, ...look },
          `${look.label}, ${label}: ${described(cell)}`,
        ),
      );
    }
  });
  chart.legend(legendOf(drawn, { lines: false }));
}

const FOLLOWS_THE_TABLE =
  "Sort the table by another metric to plot that one, and filter it to choose the systems in colour.";
