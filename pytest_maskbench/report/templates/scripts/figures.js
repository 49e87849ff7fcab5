// Figures on the page: which there are, their frames, and saving one as SVG.

const plots = [];

// A plot is shown under the tables of "mask" or "speaker", or among the "errors" of speaker models.
// `figuresOf` takes what the controls select. It gives a figure, a list of them, or null if it has none.
function addPlot(places, figuresOf) {
  plots.push({ places, figuresOf });
}

const figuresAt = (place, selection) =>
  plots.filter((plot) => plot.places.includes(place)).map((plot) => plot.figuresOf(selection));

// A figure is { title, where, note, draw(chart), wide?, below? }. `where` names its condition.
function showFigures(container, figures) {
  const shown = figures
    .flat()
    .filter(Boolean)
    .sort((a, b) => Boolean(a.wide) - Boolean(b.wide));
  const holders = shown.map(() => html("div"));
  // Emptied, the container would shorten the page and make it jump.
  container.style.minHeight = `${container.offsetHeight}px`;
  container.replaceChildren(...shown.map((figure, index) => framed(figure, holders[index])));
  const widths = holders.map((holder) => Math.max(holder.clientWidth, 240));
  shown.forEach((figure, index) => {
    const chart = new Chart(widths[index]);
    figure.draw(chart);
    holders[index].append(filled(chart.finished(), { role: "img", "aria-label": figure.title }, []));
  });
  container.style.minHeight = "";
}

function framed(figure, holder) {
  const button = html("button", { type: "button", "aria-label": `Save as SVG: ${figure.title}` }, "SVG");
  button.addEventListener("click", () =>
    save(`${board.suite}-${figure.title}-${figure.where}`, "svg", standalone(holder.firstChild, figure)),
  );
  const note = html("p", {}, html("b", {}, figure.where), " · ", figure.note);
  const caption = html("figcaption", {}, html("h3", {}, figure.title), button, note);
  return html("figure", { class: figure.wide && "wide" }, caption, holder, figure.below);
}

// A copy under its caption. Its colours are the light ones, written out, since a file has no style sheet.
function standalone(plot, { title, where, note }) {
  const { width, height } = plot.viewBox.baseVal;
  const lines = [
    ...wrapped(title, width * 0.9).map((words) => [words, { colour: INK, "font-weight": 600 }]),
    ...wrapped(`Suite ${board.suite}, ${where}. ${note}`, width).map((words) => [words, {}]),
  ];
  const [margin, top] = [12, 16 * lines.length + 24];
  const file = new Chart(width + 2 * margin);
  file.height = top + height + margin;
  file.add(
    svg("title", {}, title),
    svg("rect", { width: "100%", height: "100%", fill: CARD }),
    lines.map(([words, look], index) => text(margin, 18 + 16 * index, words, look)),
    svg("g", { transform: `translate(${margin} ${top})` }, [...plot.cloneNode(true).children]),
  );
  const copy = file.finished();
  const stage = document.body.appendChild(html("div", { style: "color-scheme: light", hidden: "" }, copy));
  const paints = ["fill", "stroke"].flatMap((paint) =>
    all(`[${paint}]`, copy).map((part) => [part, paint, getComputedStyle(part)[paint]]),
  );
  for (const [part, paint, colour] of paints) part.setAttribute(paint, colour);
  stage.remove();
  return new XMLSerializer().serializeToString(copy);
}
