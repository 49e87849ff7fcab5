// The board, as page_data.py packed it.

const bytesOf = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
const packed = new Blob([bytesOf(one("#data").textContent)]).stream();
const board = await new Response(packed.pipeThrough(new DecompressionStream("deflate"))).json();

const UNPROCESSED = "unprocessed";
const metrics = new Map(board.metrics.map((metric) => [metric.name, metric]));
const labelOf = (name) => metrics.get(name).label;
const axisLabelOf = (name) => metrics.get(name).axis;

// By metric. `value`, `low` and `high` are as plotted, so a rate is in percent.
const cellsFrom = (lists) =>
  new Map(
    lists.map(([name, value, low, high, rank, best, text, interval, rankText, gain, gainInterval]) => [
      name,
      { value, low, high, rank, best, text, interval, rankText, gain, gainInterval },
    ]),
  );
const spanOf = (cell) => [cell.low ?? cell.value, cell.high ?? cell.value];
const described = (cell) => cell.text + (cell.interval && ` (${cell.interval})`);
const cellTexts = (cell) => (cell ? [cell.text, html("small", {}, cell.interval)] : "–");

const everyTable = board.tasks.flatMap((task) => task.tables);
for (const group of everyTable.flatMap((table) => table.groups).flatMap((each) => each.groups)) {
  group.cells = new Map(group.cells.map(([system, cells]) => [system, cellsFrom(cells)]));
}
for (const holder of [
  ...everyTable.flatMap((table) => table.rows),
  ...board.history.flatMap((history) => history.runs),
]) {
  holder.cells = cellsFrom(holder.cells);
}

const tableIn = (task, condition) => task.tables.find((table) => table.condition === condition);
const rowOf = (table, name) => table.rows.find((row) => row.name === name);
const measuredConditions = (task) =>
  task.conditions.filter(({ name }) => tableIn(task, name).rows.some((row) => row.cells.size));
