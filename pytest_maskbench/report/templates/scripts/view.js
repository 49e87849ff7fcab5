// The view lives in the address after "#", so every view has its own link.
// A control with data-view="KEY" edits KEY. A link with data-set="KEY=VALUE" sets it and goes to its target.

let view = new URLSearchParams();
const watchers = [];
const controlOf = (key) => one(`[data-view="${key}"]`);

// A value that its menu does not offer, as from a link to an older board, gives the default.
function chosen(key) {
  const control = controlOf(key);
  const value = view.get(key);
  const offered = !control?.options || [...control.options].some((option) => option.value === value);
  return value !== null && offered ? value : (control?.dataset.default ?? "");
}

// Runs `draw` whenever one of the keys changes, or the page's width does.
function watch(keys, draw) {
  watchers.push({ keys, draw });
}

function redraw() {
  const width = document.body.clientWidth;
  for (const watcher of watchers) {
    const state = JSON.stringify([width, ...watcher.keys.map(chosen)]);
    if (state !== watcher.state) watcher.draw();
    watcher.state = state;
  }
  for (const control of all("[data-view]")) {
    const value = chosen(control.dataset.view);
    if (control.type === "checkbox") control.checked = value === "1";
    else if (control.value !== value) control.value = value;
  }
}

// Back undoes each change, and a run of keystrokes in one box as one.
function change(values, { typedIn = null } = {}) {
  for (const [key, value] of Object.entries(values)) {
    if (value === (controlOf(key)?.dataset.default ?? "")) view.delete(key);
    else view.set(key, value);
  }
  redraw();
  const same = location.hash === `#${view}` || (typedIn && history.state?.typedIn === typedIn);
  history[same ? "replaceState" : "pushState"]({ typedIn }, "", `#${view}`);
}

function goToSection() {
  const section = all("section[id]").find((each) => each.id === view.get("at"));
  if (!section) return;
  section.tabIndex = -1;
  section.focus({ preventScroll: true });
  section.scrollIntoView();
}

function readAddress() {
  const address = location.hash.slice(1);
  view = new URLSearchParams(address.includes("=") || !address ? address : { at: address });
  redraw();
}

function followAddress() {
  readAddress();
  goToSection();
}

function startView() {
  document.addEventListener("input", ({ target }) => {
    if (!target.dataset.view) return;
    const value = target.type === "checkbox" ? (target.checked ? "1" : "") : target.value;
    const typedIn = target.type === "search" ? target.dataset.view : null;
    change({ [target.dataset.view]: value, at: target.closest("section").id }, { typedIn });
  });
  document.addEventListener("click", (event) => {
    const link = event.target.closest('a[href^="#"]');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const values = Object.fromEntries(new URLSearchParams(link.dataset.set));
    change({ ...values, at: link.hash.slice(1) });
    goToSection();
  });
  // The browser itself puts the page back where it was scrolled to.
  addEventListener("popstate", ({ state }) => (state ? readAddress() : followAddress()));
  addEventListener("resize", redraw);
  followAddress();
}

// Terms are separated by commas. Each is part of a name, or, in double quotes, the whole of one.
function matcherOf(filter) {
  const terms = [...filter.toLowerCase().matchAll(/\s*(?:["“](.*?)["”]\s*(?=,|$)|["“]?([^,]*))/g)];
  const tests = terms.flatMap(([, whole, part]) => {
    if (whole) return (name) => name === whole;
    return part?.trim() ? (name) => name.includes(part.trim()) : [];
  });
  return {
    filtered: tests.length > 0,
    matches: (name) => !tests.length || tests.some((test) => test(name.toLowerCase())),
  };
}

// What a task's controls select: the table, the metric that sorts it, and its rows in order.
function selectionOf(task) {
  const get = (key) => chosen(`${task.name}.${key}`);
  const table = tableIn(task, get("condition"));
  const sorted = table.columns.includes(get("sort")) ? get("sort") : table.lead;
  const reversed = get("reverse") === "1";
  const { filtered, matches } = matcherOf(get("name"));
  const sign = (metrics.get(sorted)?.sign || 1) * (reversed ? 1 : -1);
  const place = (row) => (row.cells.has(sorted) ? sign * row.cells.get(sorted).value : Infinity);
  const rows = table.rows
    .filter((row) => matches(row.name))
    .sort((a, b) => a.oracle - b.oracle || place(a) - place(b) || 0);
  return { task, table, sorted, reversed, everything: get("all") === "1", filtered, matches, rows };
}
