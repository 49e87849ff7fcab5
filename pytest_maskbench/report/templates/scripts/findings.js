// The list of disagreements, which can be thousands long: filtered, and shown a few at a time.

const FINDINGS_AT_A_TIME = 25;

function startFindings(list) {
  const more = one("#more-findings");
  let matching = [];
  let filters;
  // The open ones are in the address, by their places on the board.
  const opened = () => chosen("open").split("-").filter(Boolean).map(Number);

  function extendTo(count) {
    // The template made this markup, and escaped every name in it.
    const added = matching.slice(list.children.length, count);
    list.insertAdjacentHTML("beforeend", added.map((each) => each.html).join(""));
    const [shown, total] = [list.children.length, matching.length];
    more.hidden = shown === total;
    one("#findings-count").textContent = total
      ? shown < total
        ? `Showing ${shown} of ${total.toLocaleString("en")} pairs.`
        : ""
      : "No such pair is flagged.";
  }

  function refill(system, condition) {
    matching = board.findings.flatMap(({ systems, quotes }, place) => {
      const [, html] = quotes.find(([name]) => !condition || name === condition) ?? [];
      return html && (!system || systems.includes(system)) ? { systems, place, html } : [];
    });
    list.replaceChildren();
    extendTo(system ? FINDINGS_AT_A_TIME : Number(list.dataset.shown));
  }

  more.addEventListener("click", () => {
    const shown = list.children.length;
    extendTo(shown + FINDINGS_AT_A_TIME);
    one("summary", list.children[shown]).focus();
  });

  list.addEventListener("click", (event) => {
    const finding = event.target.closest(".finding > summary")?.parentNode;
    if (!finding) return;
    event.preventDefault();
    const { place } = matching[[...list.children].indexOf(finding)];
    const others = opened().filter((each) => each !== place);
    change({ open: (finding.open ? others : [...others, place]).join("-"), at: "disagreements" });
  });

  watch(["about", "flagged", "open"], () => {
    const now = [chosen("about"), chosen("flagged")];
    if (filters !== (filters = JSON.stringify(now))) refill(...now);
    const places = opened();
    extendTo(1 + matching.findLastIndex(({ place }) => places.includes(place)));
    [...list.children].forEach((finding, index) => {
      finding.open = places.includes(matching[index].place);
      const undrawn = finding.open && one(".figures:empty", finding)?.parentNode;
      if (undrawn) showExamples(undrawn, matching[index].systems, undrawn.dataset.condition, 0);
    });
  });
}
