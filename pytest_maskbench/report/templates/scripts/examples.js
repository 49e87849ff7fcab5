// The example utterances: two systems' error maps side by side, and their audio.

// By the ideal mask's bit, then the system's.
const OUTCOMES = [
  ["Hit", 1, 1, "var(--hit)"],
  ["Miss", 1, 0, "var(--miss)"],
  ["False alarm", 0, 1, "var(--false-alarm)"],
];

function startExamples(section) {
  watch(["utterance", "left", "right"], () =>
    showExamples(section, [chosen("left"), chosen("right")], Number(chosen("utterance")) - 1),
  );
  // One clip at a time.
  document.addEventListener(
    "play",
    ({ target }) => all("audio").forEach((audio) => audio !== target && audio.pause()),
    true,
  );
}

function showExamples(holder, systems, index) {
  const { condition, utterances, outputs } = board.examples;
  const truth = utterances[index];
  const pair = systems.map((name) => outputs.find((output) => output.system === name).utterances[index]);
  // A mask and a derived mask are not comparable, so both sides show the same kind.
  const native = pair.every((output) => output.mask);
  one(".players", holder).replaceChildren(
    player("Clean", "Clean speech", truth.clean),
    player("Noisy", "Noisy mixture", truth.noisy),
  );
  showFigures(
    one(".figures", holder),
    pair.map((output, side) => ({
      title: systems[side],
      where: `utterance ${index + 1} in ${condition}`,
      note: `${native ? "Its mask" : "The mask derived from its output"}, against the ideal mask. A miss loses speech; a false alarm keeps noise.`,
      draw: (chart) => drawErrors(chart, truth, output[native ? "mask" : "derived"]),
      below: player("Processed", `Output of ${systems[side]}`, output.audio),
    })),
  );
}

function player(label, description, clip) {
  const audio = clip
    ? html("audio", {
        controls: "",
        preload: "metadata",
        "aria-label": description,
        src: `data:audio/mpeg;base64,${clip}`,
      })
    : "Left out, to keep the page small.";
  return html("div", { class: "player" }, html("span", {}, label), audio);
}

function drawErrors(chart, { seconds, frames, ideal }, mask) {
  const channels = board.centres.length;
  const [isIdeal, isKept] = [ideal, mask]
    .map(bytesOf)
    .map((bytes) => (unit) => (bytes[unit >> 3] >> (7 - (unit & 7))) & 1);
  const time = axisOver([0, seconds], "Time (s)");
  const x = { ...time, domain: [0, seconds], ticks: time.ticks.filter(([value]) => value <= seconds) };
  const { frame } = chart.panel({ x, y: channelAxis(), height: 270, grid: false });
  const transform = `translate(${frame.x} ${frame.y + frame.height}) scale(${frame.width / frames} ${-frame.height / channels})`;
  for (const [label, wanted, kept, fill] of OUTCOMES) {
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
  chart.legend(OUTCOMES.map(([label, , , colour]) => [label, swatch(colour)]));
}
