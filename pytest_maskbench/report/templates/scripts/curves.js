// The section on speaker models' errors. Curves belong to one real condition, never to the mean.

const scoreText = (score) => (present(score) ? withMinus(String(Number(score.toPrecision(4)))) : "none");

// Its plots take { where, drawn, models }: every model with its look, and the one or two that were chosen.
function startCurves(task, section) {
  const tables = task.tables.filter((table) => table.rows.some((row) => row.details));
  if (!tables.length) return section.remove();
  const conditions = tables.map((table) => table.condition);
  const names = tableIn(task, task.opening)
    .rows.map((row) => row.name)
    .filter((name) => tables.some((table) => rowOf(table, name).details));
  const options = (values) => values.map((value) => html("option", { value }, value));
  filled(controlOf("speaker.model"), { "data-default": names[0] }, options(names));
  filled(controlOf("speaker.other"), {}, options(names));
  filled(controlOf("speaker.curves"), {}, options(conditions));

  // The curves follow the table into a real condition, until another is chosen for them.
  controlOf("speaker.condition").addEventListener("input", () => view.delete("speaker.curves"));
  watch(["speaker.condition"], () => {
    const condition = chosen("speaker.condition");
    controlOf("speaker.curves").dataset.default = conditions.includes(condition) ? condition : conditions[0];
  });

  watch(
    ["model", "other", "curves", "name"].map((key) => `speaker.${key}`),
    () => {
      const table = tableIn(task, chosen("speaker.curves"));
      const looks = looksOf(selectionOf(task));
      const picked = [...new Set([chosen("speaker.model"), chosen("speaker.other")])].filter(Boolean);
      const models = picked.map((name, index) => {
        const look = looks.get(name);
        if (!look.named)
          Object.assign(look, {
            named: true,
            colour: [INK, MUTED][index],
            width: 2.4,
            dash: index ? "5 2" : null,
          });
        return [rowOf(table, name), look];
      });
      const drawn = layered(
        table.rows.filter((row) => row.details),
        looks,
      );
      showFigures(one(".figures", section), figuresAt("errors", { where: table.title, drawn, models }));
    },
  );
}

function curves(chart, panel, drawn, pairOf) {
  const pointsOf = ([across, up]) => across.map((value, index) => panel.at(value, up[index]));
  panel.clip(drawn.map(([row, look]) => trace(pointsOf(pairOf(row.details)), look, { dashed: true })));
  return legendOf(drawn, { dashed: true });
}
