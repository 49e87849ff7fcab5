// Plots of mask estimators and enhancers.

// From unstructured to clustered. It darkens as it goes, so it reads without colour.
const GAMMA_RAMP = [
  [247, 222, 118],
  [91, 184, 156],
  [42, 100, 164],
  [52, 28, 110],
];

function maskFigures(selection, looks) {
  return [
    scatterFigure(selection, looks, "hit_minus_fa", "gamma"),
    snrFigure(selection, looks),
    channelFigure(selection, looks),
  ];
}

function gammaColour(share) {
  const position = share * (GAMMA_RAMP.length - 1);
  const index = Math.min(Math.floor(position), GAMMA_RAMP.length - 2);
  const [from, to] = GAMMA_RAMP.slice(index);
  return `rgb(${from.map((value, part) => Math.round(value + (to[part] - value) * (position - index)))})`;
}

// Labels beside their points, left out where they would cover a point or each other.
function pointLabels(labelled, points, frame) {
  const taken = points.map(([x, y]) => [x - 6, y - 6, x + 6, y + 6]);
  const overlaps = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
  return labelled.map(([[x, y], name]) => {
    const words = fitted(name, 150);
    const width = widthOf(words);
    const box = [
      [10, 0],
      [-10 - width, 0],
      [-width / 2, -15],
      [-width / 2, 15],
      [6, -14],
      [6, 14],
      [-6 - width, -14],
      [-6 - width, 14],
    ]
      .map(([right, down]) => [x + right, y + down - 7, x + right + width, y + down + 7])
      .filter(
        ([left, top, right, bottom]) =>
          left > frame.x && right < frame.x + frame.width + 12 && top > 0 && bottom < frame.y + frame.height,
      )
      .find((each) => !taken.some((other) => overlaps(each, other)));
    if (!box) return null;
    taken.push(box);
    return text(box[0], box[1] + 7, words, { colour: INK, "font-size": 11.5 });
  });
}

function scatterFigure(selection, looks, across, clustering) {
  const rows = selection.table.rows.filter((row) => row.cells.has(across) && row.cells.has("stoi"));
  if (rows.length < 2) return null;
  const gammas = rows.map((row) => row.cells.get(clustering)?.value).filter(present);

  function draw(chart) {
    const [x, y] = [across, "stoi"].map((name) =>
      axisOver(
        rows.flatMap((row) => spanOf(row.cells.get(name))),
        labelOf(name),
      ),
    );
    const panel = chart.panel({ x, y });
    const ramp = [1, Math.ceil(Math.max(2, ...gammas))];
    const samples = gammas.length ? [ramp[0], (ramp[0] + ramp[1]) / 2, ramp[1]] : [];
    const colourOf = (gamma) => gammaColour(scale(ramp, [0, 1])(Math.max(1, gamma)));
    const named = (row) => rows.length <= ALL_NAMED_UP_TO || looks.get(row.name.text).named;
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
      chart.add(marker(pointOf(row), look, `${row.name.text}: ${tip.join(", ")}`));
    }
    const labelled = rows.filter(named).map((row) => [pointOf(row), row.name.text]);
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
    note: `Each system, ${whereOf(selection)}. The darker the point, the more its errors cluster.`,
    draw,
  };
}

function snrFigure(selection, looks) {
  const conditions = measuredConditions(selection.task)
    .filter((each) => present(each.snr_db))
    .sort((a, b) => a.snr_db - b.snr_db);
  const snrs = [...new Set(conditions.map((each) => each.snr_db))];
  if (snrs.length < 2 || !selection.sorted) return null;
  const noises = [...new Set(conditions.map((each) => each.noise))];
  const margin = (snrs.at(-1) - snrs[0]) * 0.12;
  return acrossConditions(
    selection,
    looks,
    noises.map((noise) => [noise, conditions.filter((each) => each.noise === noise)]),
    {
      title: `${labelOf(selection.sorted)} against SNR`,
      note: "With 95% intervals. Sort the table by another metric to plot that one, and filter it to choose the systems in colour.",
      xAxis: {
        label: "SNR (dB)",
        domain: [snrs[0] - margin, snrs.at(-1) + margin],
        ticks: snrs.map((snr) => [snr, withMinus(String(snr))]),
      },
      placeOf: (condition) => condition.snr_db,
    },
  );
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

function channelFigure(selection, looks) {
  const drawn = layered(
    selection.table.rows.filter((row) => row.channels && row.name.text !== UNPROCESSED),
    looks,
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
    note: `Masks on the suite’s grid against the ideal mask, ${whereOf(selection).replace("averaged", "pooled")}.`,
    wide: true,
    draw,
  };
}
