// What both pages share: sortable and searchable tables, panels chosen from a list, SVG downloads.
"use strict";

const PAGE_ROWS = 10;
const readJson = (script) => JSON.parse(script.textContent);

// Children that are strings become text, never markup.
function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

// The SVG of each graphlet and motif, drawn and escaped when the page was written.
const pictures = new Map(Object.entries(readJson(document.getElementById("pictures"))));
const picture = (pattern) => element("span", { innerHTML: pictures.get(pattern) ?? "" });

function meter(share) {
  const bar = element("span", { className: "meter" });
  bar.style.setProperty("--share", `${100 * share}%`);
  return bar;
}

function real(value) {
  if (value === "Infinity") return "∞";
  const tiny = value !== 0 && Math.abs(value) < 0.001;
  return tiny ? value.toExponential(1) : Number(value.toPrecision(3)).toLocaleString("en", { maximumFractionDigits: 5 });
}

const NUMBER_FORMATS = {
  count: (value) => [value.toLocaleString("en")],
  real: (value) => [real(value)],
  score: (value) => [value.toFixed(3)],
  share: (value) => [`${(100 * value).toFixed(1)}%`],
  meter: (value) => [`${(100 * value).toFixed(1)}%`, meter(value)],
};
const FORMATS = {
  ...NUMBER_FORMATS,
  text: (value) => [value],
  long: (value) => [value],
  flag: (value) => [value ? "yes" : "no"],
  pattern: (value) => [picture(value), element("code", { title: value }, value)],
  link: (value) => {
    const option = [...document.getElementById("structure").options].find((each) => each.dataset.id === value);
    return [option ? element("button", { onclick: () => reveal(option) }, value) : value];
  },
};
const cellClass = (format) => (format in NUMBER_FORMATS ? "number" : format);

function reveal(option) {
  option.selected = true;
  option.parentElement.dispatchEvent(new Event("change"));
  option.closest("section").scrollIntoView();
}

const collator = new Intl.Collator("en", { numeric: true });

function comparator(column, format, direction) {
  const compare = format in NUMBER_FORMATS ? (a, b) => Number(a) - Number(b) || 0 : collator.compare;
  return ({ [column]: a }, { [column]: b }) =>
    a === null || b === null ? (a === null) - (b === null) : direction * compare(a, b);
}

function setUpListing(listing) {
  const { columns, rows } = readJson(listing.querySelector("script"));
  const [search, count, back, forward] = ["input", ".count", ".back", ".forward"].map((part) => listing.querySelector(part));
  const table = listing.querySelector("table");
  const body = table.createTBody();
  let shown = rows;
  let start = 0;

  function draw() {
    const cell = (value, column) => {
      const format = columns[column][1];
      return element("td", { className: cellClass(format) }, ...(value === null ? ["–"] : FORMATS[format](value)));
    };
    const page = shown.slice(start, start + PAGE_ROWS);
    body.replaceChildren(...page.map((row) => element("tr", {}, ...row.map(cell))));
    const [first, last, all] = [start + 1, start + page.length, shown.length].map((n) => n.toLocaleString("en"));
    count.textContent = shown.length ? `${first}–${last} of ${all}` : "Nothing matches";
    back.disabled = start === 0;
    forward.disabled = start + PAGE_ROWS >= shown.length;
  }

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/);
    const holdsAll = (text) => words.every((word) => text.includes(word));
    shown = rows.filter((row) => holdsAll(row.filter((value) => typeof value === "string").join("\t").toLowerCase()));
    start = 0;
    draw();
  }

  const headings = columns.map(([title, format], column) => {
    const heading = element("th", { className: cellClass(format), scope: "col" });
    const onclick = () => {
      const ascending = heading.ariaSort !== "ascending";
      headings.forEach((each) => (each.ariaSort = null));
      heading.ariaSort = ascending ? "ascending" : "descending";
      rows.sort(comparator(column, format, ascending ? 1 : -1));
      filter();
    };
    heading.append(element("button", { onclick }, title));
    return heading;
  });
  table.createTHead().insertRow().append(...headings);
  search.oninput = filter;
  back.onclick = () => ((start -= PAGE_ROWS), draw());
  forward.onclick = () => ((start += PAGE_ROWS), draw());
  draw();
}

function setUpSwitch(select) {
  const panels = document.querySelectorAll(`[data-panel-of="${select.id}"]`);
  select.addEventListener("change", () => panels.forEach((panel, place) => (panel.hidden = place !== select.selectedIndex)));
}

function saveFigure(button) {
  const svg = new XMLSerializer().serializeToString(button.closest("figure").querySelector("svg"));
  const href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  element("a", { href, download: `${button.dataset.name}.svg` }).click();
}

document.querySelectorAll(".listing").forEach(setUpListing);
document.querySelectorAll("select").forEach(setUpSwitch);
document.querySelectorAll(".save").forEach((button) => (button.onclick = () => saveFigure(button)));
