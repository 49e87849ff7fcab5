// How systems are told apart in a plot: their colours, markers, lines and legend.

const DASHES = [null, "7 3", "2 2.5", "9 3 2 3", "4 4", "13 3"];

const ALL_NAMED_UP_TO = 16;

// Each system's look. The first few that match the filter get their own, and keep it in every condition.
function looksOf({ task, matches }, included = () => true) {
  const scored = new Set(
    task.tables.flatMap((table) => table.rows.filter((row) => row.cells.size).map((row) => row.name)),
  );
  const rows = tableIn(task, task.opening).rows.filter((row) => scored.has(row.name) && included(row));
  const looks = new Map();
  let shape = 0;
  for (const { name, oracle } of rows) {
    const label = oracle ? `${name} (oracle)` : name;
    if (name === UNPROCESSED)
      looks.set(name, { label, named: true, colour: MUTED, width: 1.3, hollow: true, size: 0.8 });
    else if (matches(name) && shape < MARKERS.length) {
      looks.set(name, { label, named: true, colour: `var(--series-${shape})`, width: 1.8, shape: shape++ });
    } else
      looks.set(name, {
        label,
        named: false,
        colour: oracle ? MUTED : FAINT,
        width: 1,
        dash: oracle && "2 3",
        oracle,
      });
  }
  return looks;
}

// Rows with their looks, in the order to draw them: the named on top.
function layered(rows, looks) {
  const withLooks = rows.map((row) => [row, looks.get(row.name)]);
  return withLooks.reverse().sort(([, a], [, b]) => a.named - b.named);
}

function stroke(points, { colour, width, named, dash, shape }, dashed) {
  return line(points, {
    colour,
    width,
    dash: dash ?? (dashed && DASHES[shape]),
    "stroke-opacity": !named && 0.6,
  });
}

// A system's line: with markers where it has few points, and with its own dashes where it has many.
function trace(points, look, { dashed = false } = {}) {
  const marked = (look.named && !dashed) || points.length === 1 ? points.filter(Boolean) : [];
  return svg(
    "g",
    {},
    svg("title", {}, look.label),
    stroke(points, look, dashed),
    marked.map((point) => marker(point, look)),
  );
}

function legendOf(drawn, { dashed = false, lines = true } = {}) {
  const looks = drawn.map(([, look]) => look).reverse();
  const sample =
    (look) =>
    ([x, y]) => [
      lines &&
        stroke(
          [
            [x - 12, y],
            [x + 12, y],
          ],
          look,
          dashed,
        ),
      (look.named || !lines) && !dashed && marker([x, y], look),
    ];
  const unnamed = [
    ["others", false],
    ["oracles", true],
  ].flatMap(([noun, oracle]) => {
    const group = looks.filter((look) => !look.named && look.oracle === oracle);
    return group.length
      ? [[group.length > 1 ? `${group.length} ${noun}` : group[0].label, sample(group[0])]]
      : [];
  });
  return [...looks.filter((look) => look.named).map((look) => [look.label, sample(look)]), ...unnamed];
}
