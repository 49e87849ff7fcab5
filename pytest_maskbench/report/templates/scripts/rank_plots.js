// Plots that both tasks have: ranks across metrics, and agreement between metrics.

const MOST_COMPARED = 8;
const ALL_NAMED_UP_TO = 16;

// The ranked metrics worth comparing: the sorted one, the headline ones, and then a few others.
function comparedMetrics({ table, sorted }, rows, most) {
  const ranked = (name) => rows.filter((row) => row.cells.get(name)?.rank).length > 1;
  const names = table.columns.filter(ranked);
  const wanted = [...new Set([sorted, ...names])].filter(ranked).slice(0, most);
  return names.filter((name) => wanted.includes(name));
}

// A heading in up to two lines, ending at `bottom`.
function columnHeading(x, bottom, words, width) {
  const parts = words.split(" ");
  const lines =
    widthOf(words) <= width || parts.length < 2 ? [words] : [parts.slice(0, -1).join(" "), parts.at(-1)];
  return lines.map((each, index) =>
    text(x, bottom - 14 * (lines.length - 1 - index), fitted(each, width), { anchor: "middle", colour: INK }),
  );
}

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
      : Math.min(chart.width / 3, Math.max(...rows.map((row) => widthOf(row.name.text))) + 4);
    const step = (chart.width - room - 32) / names.length;
    const bottom = 50 + Math.min(64 * (rows.length - 1), Math.min(290, Math.max(230, 19 * rows.length)));
    const toY = scale([1, rows.length], [50, bottom]);
    const toX = (column) => room + step * (column + 0.5);
    const pointsOf = (row) =>
      orders
        .map((order, column) => order.includes(row) && [toX(column), toY(order.indexOf(row) + 1)])
        .filter(Boolean);

    const overhang = Math.min(8, (toY(2) - toY(1)) / 2.5);
    names.forEach((name, column) => {
      const x = toX(column);
      const ties = orders[column]
        .map((row) => row.cells.get(name).rank)
        .filter(([best, worst]) => best < worst);
      chart.add(
        columnHeading(x, 22, labelOf(name), step - 2),
        line(
          [
            [x, 42],
            [x, bottom + 8],
          ],
          { colour: RULE },
        ),
        ties.map((rank) => {
          const [top, end] = rank.map(toY);
          return svg("rect", {
            x: x - 8,
            y: top - overhang,
            width: 16,
            height: end - top + 2 * overhang,
            rx: overhang,
            fill: RULE,
          });
        }),
      );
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
        text(room, y, fitted(row.name.text, room), { anchor: "end", colour: look.named ? INK : MUTED }),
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
    note: `Best at the top, ${whereOf(selection)}. Lines cross where metrics differ; within a grey band the order may be noise.`,
    draw,
  };
}

function agreementFigure(selection) {
  const { table } = selection;
  const oracle = !table.agreement[0].length;
  const taus = new Map(
    table.agreement[Number(oracle)].flatMap(([a, b, tau]) => [
      [`${a} ${b}`, tau],
      [`${b} ${a}`, tau],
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
        const tau = taus.get(`${name} ${other}`);
        const [x, y] = [room + column * width, row * height];
        const fill = tau < 0 ? "var(--series-1)" : "var(--series-0)";
        const box = { x, y, width: width - 3, height: height - 3, rx: 4 };
        chart.add(
          svg("rect", { ...box, fill, "fill-opacity": 0.05 + 0.42 * Math.abs(tau ?? 0) }),
          text(x + width / 2 - 1, y + height / 2 - 1, present(tau) ? withMinus(tau.toFixed(2)) : "–", {
            anchor: "middle",
            colour: INK,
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
    note: `Kendall’s tau, ${whereOf(selection)}: 1 is the same order of systems, −1 the opposite. It describes, and is not a test.`,
    draw,
  };
}

// The sorted metric in each condition, in one panel for each group of conditions.
function acrossConditions(selection, looks, groups, { title, note, xAxis, placeOf }) {
  const { task, sorted } = selection;
  const cellOf = (row, condition) => rowOf(tableIn(task, condition.name), row.name.text).cells.get(sorted);
  const cellsOf = (row) =>
    groups.flatMap(([, conditions]) => conditions.map((each) => cellOf(row, each))).filter(Boolean);
  const drawn = layered(
    selection.table.rows.filter((row) => cellsOf(row).length),
    looks,
  );
  if (!drawn.length) return null;
  const named = drawn
    .filter(([, look]) => look.named)
    .reverse()
    .map(([row]) => row);

  function draw(chart) {
    const y = axisOver(
      drawn.flatMap(([row]) => cellsOf(row).flatMap(spanOf)),
      labelOf(sorted),
    );
    chart.places(groups.length, 280).forEach((place, index) => {
      const [name, conditions] = groups[index];
      const panel = chart.panel({ x: xAxis, y, title: name, ...place });
      for (const [row, look] of drawn) {
        // Side by side, so that the bars do not hide each other.
        const shift = look.named ? (named.indexOf(row) - (named.length - 1) / 2) * 3.5 : 0;
        const found = conditions.map((each) => [placeOf(each), cellOf(row, each)]);
        chart.add(
          svg(
            "g",
            { transform: `translate(${shift})` },
            look.named && found.map(([across, cell]) => cell && errorBar(panel, across, cell, look.colour)),
            trace(
              found.map(([across, cell]) => cell && panel.at(across, cell.value)),
              look,
            ),
          ),
        );
      }
    });
    chart.legend(legendOf(drawn));
  }

  return {
    title,
    note,
    wide: true,
    draw,
  };
}
