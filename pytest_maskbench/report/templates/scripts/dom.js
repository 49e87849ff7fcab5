// Building elements. Strings always become text nodes, so a name is never read as markup.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const one = (selector, root = document) => root.querySelector(selector);
const present = (value) => value !== null && value !== undefined && value !== false;
const withMinus = (text) => text.replace(/(?<!e)-/g, "−");

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (present(value)) element.setAttribute(name, value);
  }
  // XML cannot hold control characters, and a plot may be saved as XML.
  const clean = (child) => (typeof child === "string" ? child.replace(/[\0-\x1f\ufffe\uffff]/g, " ") : child);
  element.append(...children.flat(Infinity).filter(present).map(clean));
  return element;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// A small table of texts. The first cell of each row is its heading.
function textTable(headings, rows) {
  const head = html(
    "tr",
    {},
    headings.map((words) => html("th", { scope: "col" }, words)),
  );
  const body = rows.map(([first, ...rest]) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, first),
      rest.map((words) => html("td", {}, words)),
    ),
  );
  return html(
    "div",
    { class: "scroll", tabindex: 0 },
    html("table", {}, html("thead", {}, head), html("tbody", {}, body)),
  );
}

function save(name, extension, text) {
  const url = URL.createObjectURL(new Blob([text]));
  const stem = name
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_+-]+/gu, "-")
    .slice(0, 200);
  html("a", { href: url, download: `${stem}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
