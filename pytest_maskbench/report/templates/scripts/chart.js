// A small kit for SVG plots, drawn at the width they have on the page.

const FONT = 'Inter, -apple-system, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif';
const [INK, MUTED, FAINT, RULE, CARD] = ["ink", "muted", "faint", "rule", "card"].map(
  (name) => `var(--${name})`,
);
const MARKERS = [
  "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  "M-3.6-3.6h7.2v7.2h-7.2z",
  "M0-5l4.8 8.4h-9.6z",
  "M0-5l5 5l-5 5l-5-5z",
  "M0 5l4.8-8.4h-9.6z",
  "M-1.7-5h3.4v3.3h3.3v3.4h-3.3v3.3h-3.4v-3.3h-3.3v-3.4h3.3z",
];

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `12px ${FONT}`;
const widthOf = (words) => ruler.measureText(words).width;
const tenth = (value) => Math.round(value * 10) / 10;

// Cut from the middle, since the names of a sweep differ at the end.
function fitted(words, width) {
  const letters = [...words];
  let shown = words;
  for (let half = Math.min(letters.length >> 1, 60); half > 0 && widthOf(shown) > width; half--) {
    shown = [...letters.slice(0, half), "…", ...letters.slice(-half)].join("");
  }
  return shown;
}

function wrapped(sentences, width) {
  const lines = [];
  for (const word of sentences.split(" ")) {
    if (lines.length && widthOf(`${lines.at(-1)} ${word}`) <= width) lines.push(`${lines.pop()} ${word}`);
    else lines.push(fitted(word, width));
  }
  return lines;
}

function text(x, y, words, { anchor = "start", colour = MUTED, ...rest } = {}) {
  return svg("text", { x: tenth(x), y: tenth(y + 4), "text-anchor": anchor, fill: colour, ...rest }, words);
}

// A missing point leaves a gap.
function line(points, { colour, width = 1, dash, ...rest }) {
  const steps = points.map((point, index) =>
    point ? `${points[index - 1] ? "L" : "M"}${point.map(tenth)}` : "",
  );
  return svg("path", {
    d: steps.join(""),
    fill: "none",
    stroke: colour,
    "stroke-width": width,
    "stroke-dasharray": dash,
    "stroke-linejoin": "round",
    ...rest,
  });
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

function marker([x, y], { colour, shape = 0, size = 1, hollow = false, edge = CARD }, tip) {
  return svg(
    "path",
    {
      d: MARKERS[shape],
      transform: `translate(${tenth(x)} ${tenth(y)}) scale(${size})`,
      fill: hollow ? CARD : colour,
      stroke: hollow ? colour : edge,
      "stroke-width": (hollow ? 1.5 : 0.8) / size,
    },
    tip && svg("title", {}, tip),
  );
}

function scale([low, high], [from, to]) {
  return (value) => from + ((value - low) / (high - low)) * (to - from);
}

// An axis with round ticks that covers the values.
function axisOver(values, label, count = 5) {
  let low = values.reduce((a, b) => Math.min(a, b));
  let high = values.reduce((a, b) => Math.max(a, b));
  if (high - low <= 1e-6 * Math.abs(high)) {
    const margin = Math.abs(high) / 10 || 0.1;
    [low, high] = [low && low - margin, high + margin];
  }
  const power = 10 ** Math.floor(Math.log10((high - low) / count));
  const step = power * [1, 2, 5, 10].find((factor) => (high - low) / (factor * power) <= count + 2);
  const [first, last] = [Math.floor(low / step + 1e-9), Math.ceil(high / step - 1e-9)];
  const decimals = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
  const written = (value) =>
    decimals > 6 || Math.abs(value) >= 1e6 ? value.toExponential(2) : value.toFixed(decimals);
  const margin = (high - low) * 0.08;
  const domain = [Math.max(first * step, low - margin), Math.min(last * step, high + margin)];
  const ticks = Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step).filter(
    (value) => value >= domain[0] && value <= domain[1],
  );
  return { label, domain, ticks: ticks.map((value) => [value, withMinus(written(value))]) };
}

// An axis of named places, at 0, 1, 2 and so on.
const axisOfNames = (names, label) => ({
  label,
  domain: [-0.5, names.length - 0.5],
  ticks: [...names.entries()],
});

class Chart {
  constructor(width) {
    this.width = width;
    this.height = 0;
    this.root = svg("svg", { width, "font-family": FONT, "font-size": 12 });
  }

  add(...parts) {
    filled(this.root, {}, parts);
  }

  // Axes and a grid. The result's `at` turns values into a point, and its `clip` adds parts cut to the frame.
  panel({ x, y, title, left = 0, top = 0, width = this.width, height = 300, grid = true }) {
    const indent = Math.max(6, ...y.ticks.map(([, words]) => widthOf(words))) + (y.label ? 28 : 10);
    const [x0, x1, y0, y1] = [
      left + indent,
      left + width - 14,
      top + height - (x.label ? 42 : 34),
      top + (title ? 26 : 8),
    ];
    const [toX, toY] = [scale(x.domain, [x0, x1]), scale(y.domain, [y0, y1])];
    // Labels that would touch go on a second line if the axis has no name there, or else are left out.
    const free = x.label ? [-Infinity] : [-Infinity, -Infinity];
    for (const [value, words] of x.ticks) {
      const [middle, half] = [toX(value), widthOf(words) / 2];
      const row = free.findIndex((edge) => middle - half >= edge);
      if (row < 0) continue;
      free[row] = middle + half + 6;
      this.add(
        line(
          [
            [middle, y0],
            [middle, grid ? y1 : y0 + 4],
          ],
          { colour: RULE },
        ),
        text(middle, y0 + 13 + 14 * row, words, { anchor: "middle" }),
      );
    }
    for (const [value, words] of y.ticks) {
      const level = toY(value);
      this.add(
        line(
          [
            [x0, level],
            [grid ? x1 : x0 - 4, level],
          ],
          { colour: RULE },
        ),
        text(x0 - 7, level, words, { anchor: "end" }),
      );
    }
    const name = { anchor: "middle", colour: INK };
    const turned = `translate(${tenth(left + 7)} ${tenth((y0 + y1) / 2)}) rotate(-90)`;
    this.add(
      line(
        [
          [x0, y0],
          [x1, y0],
        ],
        { colour: FAINT },
      ),
      title && text(x0, top + 8, fitted(title, x1 - x0), { colour: INK, "font-weight": 600 }),
      x.label && text((x0 + x1) / 2, y0 + 33, x.label, name),
      y.label && text(0, 0, y.label, { ...name, transform: turned }),
    );
    this.height = Math.max(this.height, top + height);
    const frame = { x: x0, y: y1, width: x1 - x0, height: y0 - y1 };
    return {
      frame,
      at: (across, up) => [toX(across), toY(up)],
      clip: (...parts) => this.add(svg("svg", { ...frame, viewBox: Object.values(frame).join(" ") }, parts)),
    };
  }

  // Places for `count` panels, in as many columns as fit.
  places(count, height) {
    const columns = Math.max(1, Math.min(count, Math.floor(this.width / 240)));
    const width = this.width / columns;
    return Array.from({ length: count }, (_, index) => ({
      left: (index % columns) * width,
      top: Math.floor(index / columns) * (height + 10),
      width,
      height,
    }));
  }

  // Each entry is a label and a function that draws its sample around a point.
  legend(entries) {
    let [x, y] = [0, this.height + 16];
    for (const [label, sample] of entries) {
      const words = fitted(label, this.width - 32);
      if (x && x + 30 + widthOf(words) > this.width) [x, y] = [0, y + 20];
      this.add(sample([x + 12, y]), text(x + 30, y, words, { colour: INK }));
      x += widthOf(words) + 48;
    }
    this.height = y + 10;
  }

  finished() {
    return filled(
      this.root,
      { height: Math.ceil(this.height), viewBox: `0 0 ${this.width} ${Math.ceil(this.height)}` },
      [],
    );
  }
}

const swatch =
  (colour, rest) =>
  ([x, y]) =>
    svg("rect", { x: x - 8, y: y - 6, width: 18, height: 12, rx: 2, fill: colour, ...rest });
