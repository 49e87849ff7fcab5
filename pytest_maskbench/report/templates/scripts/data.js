// The board, as page_data.py packed it.

const bytesOf = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
const packed = new Blob([bytesOf(one("#data").textContent)]).stream();
const board = await new Response(packed.pipeThrough(new DecompressionStream("deflate"))).json();

const UNPROCESSED = "unprocessed";
const metrics = new Map(board.metrics.map((metric) => [metric.name, metric]));
const labelOf = (name) => metrics.get(name).label.text;

function cellFrom([value, low, high, text, interval, rank, gain]) {
  return { value, low, high, text, interval, rank, gain };
}

const cellsFrom = (pairs) =>
  new Map(pairs.filter(([, cell]) => cell).map(([name, cell]) => [name, cellFrom(cell)]));
const rankText = (cell) => [...new Set(cell?.rank)].join("–");
const spanOf = (cell) => [cell.low ?? cell.value, cell.high ?? cell.value];

for (const table of board.tasks.flatMap((task) => task.tables)) {
  for (const row of table.rows) {
    row.cells = cellsFrom(table.columns.map((name, index) => [name, row.cells[index]]));
  }
}
for (const run of board.history.flatMap((history) => history.runs)) run.cells = cellsFrom(run.cells);

const tableIn = (task, condition) => task.tables.find((table) => table.condition.text === condition);
const rowOf = (table, name) => table.rows.find((row) => row.name.text === name);
const measuredConditions = (task) =>
  task.conditions.filter(({ name }) => tableIn(task, name).rows.some((row) => row.cells.size));
