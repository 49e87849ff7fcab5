// Each mask's H-FA and STOI, coloured by how much its errors cluster.

const [across, clustering] = ["hit_minus_fa", "gamma"];

// From unstructured to clustered. It darkens as it goes, so it reads without colour.
const GAMMA_RAMP = [
  [247, 222, 118],
  [91, 184, 156],
  [42, 100, 164],
  [52, 28, 110],
];

function gammaColour(share) {
  const position = share * (GAMMA_RAMP.length - 1);
  const index = Math.min(Math.floor(position), GAMMA_RAMP.length - 2);
  const [from, to] = GAMMA_RAMP.slice(index);
  return `rgb(${from.map((value, part) => Math.round(value + (to[part] - value) * (position - index)))})`;
}

// Labels beside their points, or further off on a line. One with no free place is left out, unless it is needed.
function pointLabels(labelled, points, frame) {
  const taken = points.map(([x, y]) => [x - 6, y - 6, x + 6, y + 6]);
  const overlaps = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
  const inside = ([left, top, right, bottom]) =>
    left > frame.x && right < frame.x + frame.width + 12 && top > 0 && bottom < frame.y + frame.height;
  return labelled.map(([[x, y], name, needed]) => {
    const words = fitted(name, 150);
    const width = widthOf(words);
    const levels = [15, 30, 45, 60].flatMap((down) => [-down, down]);
    const boxes = [
      [10, 0],
      [-10 - width, 0],
      ...levels.flatMap((down) => [-width / 2, 6, -6 - width].map((right) => [right, down])),
    ]
      .map(([right, down]) => [x + right, y + down - 7, x + right + width, y + down + 7])
      .filter(inside);
    const box = boxes.find((each) => !taken.some((other) => overlaps(each, other))) ?? (needed && boxes[0]);
    if (!box) return null;
    taken.push(box);
    const nearest = [Math.min(Math.max(x, box[0]), box[2]), Math.min(Math.max(y, box[1]), box[3])];
    return [
      Math.abs(nearest[1] - y) > 10 && line([[x, y], nearest], { colour: MUTED, width: 0.6 }),
      text(box[0], box[1] + 7, words, { colour: INK, "font-size": 11.5 }),
    ];
  });
}

function scatterFigure(selection) {
  const looks = looksOf(selection);
  const rows = selection.table.rows.filter((row) => row.cells.has(across) && row.cells.has("stoi"));
  if (rows.length < 2) return null;
  const gammas = rows.map((row) => row.cells.get(clustering)?.value).filter(present);

  function draw(chart) {
    const [x, y] = [across, "stoi"].map((name) =>
      axisOver(
        rows.flatMap((row) => spanOf(row.cells.get(name))),
        axisLabelOf(name),
      ),
    );
    const panel = chart.panel({ x, y });
    const ramp = [1, Math.ceil(Math.max(2, ...gammas))];
    const samples = gammas.length ? [ramp[0], (ramp[0] + ramp[1]) / 2, ramp[1]] : [];
    const colourOf = (gamma) => gammaColour(scale(ramp, [0, 1])(Math.max(1, gamma)));
    const asked = (row) => selection.filtered && selection.matches(row.name);
    const named = (row) => asked(row) || rows.length <= ALL_NAMED_UP_TO || looks.get(row.name).named;
    const pointOf = (row) => panel.at(row.cells.get(across).value, row.cells.get("stoi").value);
    for (const row of rows.filter(named)) {
      const [first, second] = [row.cells.get(across), row.cells.get("stoi")];
      chart.add(
        errorBar(panel, first.value, second, FAINT),
        line(
          spanOf(first).map((end) => panel.at(end, second.value)),
          { colour: FAINT },
        ),
      );
    }
    for (const row of rows) {
      const gamma = row.cells.get(clustering);
      const tip = [across, "stoi", clustering]
        .filter((name) => row.cells.has(name))
        .map((name) => `${labelOf(name)} ${row.cells.get(name).text}`);
      const look = {
        colour: gamma ? colourOf(gamma.value) : MUTED,
        hollow: !gamma,
        shape: row.oracle ? 3 : 0,
        size: named(row) ? 1.4 : 1,
        edge: MUTED,
      };
      chart.add(marker(pointOf(row), look, `${row.name}: ${tip.join(", ")}`));
    }
    const labelled = rows
      .filter(named)
      .sort((a, b) => asked(b) - asked(a))
      .map((row) => [pointOf(row), row.name, asked(row)]);
    chart.add(pointLabels(labelled, rows.map(pointOf), panel.frame));
    const dot = (look) => (point) => marker(point, { size: 1.3, edge: MUTED, ...look });
    chart.legend(
      [
        ...samples.map((gamma, index) => [
          index ? String(gamma) : `${labelOf(clustering)} ≤ 1`,
          dot({ colour: colourOf(gamma) }),
        ]),
        gammas.length < rows.length && ["No gamma", dot({ colour: MUTED, hollow: true })],
        rows.some((row) => row.oracle) && ["Oracle", dot({ colour: FAINT, shape: 3 })],
      ].filter(Boolean),
    );
  }

  return {
    title: `${labelOf(across)} against STOI`,
    where: whereOf(selection.table, [across]),
    note: "Each system that has a mask. The darker the point, the more its errors cluster.",
    draw,
  };
}

addPlot(["mask"], scatterFigure);
