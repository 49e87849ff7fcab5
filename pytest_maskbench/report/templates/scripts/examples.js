// The example utterances: two systems' error maps side by side, and their audio.

// By the ideal mask's bit, then the system's.
const OUTCOMES = [
  ["Hit", 1, 1, "var(--hit)"],
  ["Miss", 1, 0, "var(--miss)"],
  ["False alarm", 0, 1, "var(--false-alarm)"],
];
const KEPT = [["Kept", 1, 1, "var(--hit)"]];

function startExamples(section) {
  watch(["utterance", "left", "right"], () =>
    showExamples(section, [chosen("left"), chosen("right")], board.examples.opening, chosen("utterance") - 1),
  );
}

function showExamples(holder, systems, condition, index) {
  const exampleOf = (name) =>
    board.examples.items.find((item) => item.system === name && item.condition === condition).utterances[index];
  const [truth, ...pair] = [UNPROCESSED, ...systems].map(exampleOf);
  // A mask and a derived mask are not comparable, so both sides show the same kind.
  const native = pair.every((output) => output.mask);
  const meaning = truth.ideal
    ? ", against the ideal mask. A miss loses speech; a false alarm keeps noise."
    : ". This condition has no ideal mask, so no unit counts as an error.";
  one(".players", holder).replaceChildren(
    player("Clean", "Clean speech", truth.clean),
    player("Input", "Unprocessed mixture", truth.audio),
  );
  showFigures(
    one(".figures", holder),
    pair.map((output, side) => ({
      title: systems[side],
      where: condition === board.examples.opening ? `utterance ${index + 1} in ${condition}` : condition,
      note: `${native ? "Its mask" : "The mask derived from its output"}${meaning}`,
      draw: (chart) => drawErrors(chart, truth, output[native ? "mask" : "derived"]),
      below: player("Processed", `Output of ${systems[side]}`, output.audio),
    })),
  );
}

function player(label, description, clip) {
  const labelled = (content) => html("div", { class: "player" }, html("span", {}, label), content);
  if (clip === null) return labelled("Left out, to keep the page small.");
  const src = `data:audio/mpeg;base64,${board.examples.clips[clip]}`;
  const audio = html("audio", { controls: "", preload: "metadata", "aria-label": description, src });
  audio.addEventListener("play", () => all("audio").forEach((other) => other !== audio && other.pause()));
  return labelled(audio);
}

function drawErrors(chart, { seconds, frames, ideal }, mask) {
  const channels = board.centres.length;
  const outcomes = ideal ? OUTCOMES : KEPT;
  const [isIdeal, isKept] = [ideal ?? mask, mask]
    .map(bytesOf)
    .map((bytes) => (unit) => (bytes[unit >> 3] >> (7 - (unit & 7))) & 1);
  const time = axisOver([0, seconds], "Time (s)");
  const x = { ...time, domain: [0, seconds], ticks: time.ticks.filter(([value]) => value <= seconds) };
  const { frame } = chart.panel({ x, y: channelAxis(), height: 270, grid: false });
  const transform = `translate(${frame.x} ${frame.y + frame.height}) scale(${frame.width / frames} ${-frame.height / channels})`;
  for (const [label, wanted, kept, fill] of outcomes) {
    let runs = "";
    for (let channel = 0; channel < channels; channel++) {
      for (let step = 0, length = 0; step <= frames; step++) {
        const unit = channel * frames + step;
        if (step < frames && isIdeal(unit) === wanted && isKept(unit) === kept) length++;
        else if (length) [runs, length] = [`${runs}M${step} ${channel}v1h${-length}v-1z`, 0];
      }
    }
    chart.add(svg("path", { d: runs, fill, transform }, svg("title", {}, label)));
  }
  chart.legend(outcomes.map(([label, , , colour]) => [label, swatch(colour)]));
}
