// Sorts and filters the table of students. The choices are kept in the address, so Back returns to them, and
// the links carry them to neighbours.js.
const table = document.getElementById("students");
const filters = document.getElementById("filters");
const headings = [...table.tHead.rows[0].cells];
const rows = [...table.tBodies[0].rows];
const state = new URLSearchParams(location.hash.slice(1));
const collator = new Intl.Collator(undefined, {numeric: true, sensitivity: "base"});
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function sort() {
  const column = Number(state.get("sort") ?? NaN);
  if (!headings[column]) return;
  const direction = state.has("down") ? -1 : 1;
  const key = (row) => row.cells[column].dataset.key ?? row.cells[column].textContent.trim();
  const compare = headings[column].classList.contains("number") ? (a, b) => a - b : collator.compare;
  const keyed = rows.map((row) => [key(row), row]);
  keyed.sort(([a], [b]) => (a === "" || b === "" ? (a === "") - (b === "") : direction * compare(a, b)));
  table.tBodies[0].append(...keyed.map(([, row]) => row));
  headings.forEach((heading) => heading.removeAttribute("aria-sort"));
  headings[column].setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
}

function filter() {
  const {section, status, cause, find} = filters.elements;
  const has = (list, {value}) => !value || list.split(",").includes(value);
  const words = plain(find.value).split(/[\s,]+/);
  for (const row of rows) {
    row.hidden = !((!section.value || row.dataset.section === section.value) &&
                   has(row.dataset.statuses, status) && has(row.dataset.causes, cause) &&
                   words.every((word) => plain(row.cells[0].textContent).includes(word)));
  }
  filters.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} students`;
}

const remember = () => history.replaceState(null, "", `#${state}`);

headings.forEach((heading, column) => heading.addEventListener("click", () => {
  if (heading.getAttribute("aria-sort") === "ascending") state.set("down", "");
  else state.delete("down");
  state.set("sort", column);
  sort();
  remember();
}));
for (const kind of ["pointerdown", "focusin", "click"]) table.addEventListener(kind, ({target}) => {
  const link = target.closest("th a");
  if (!link || !String(state)) return;
  const pageOf = (row) => decodeURIComponent(row.querySelector("a").pathname.split("/").pop()).replace(/\.html$/, "");
  const shown = [...table.tBodies[0].rows].filter((row) => !row.hidden);
  link.hash = new URLSearchParams({view: state, students: shown.map(pageOf).join("/")});
});
filters.addEventListener("submit", (event) => event.preventDefault());
filters.addEventListener("input", ({target}) => {
  state.set(target.name, target.value);
  filter();
  remember();
});
for (const name of ["section", "status", "cause", "find"]) filters.elements[name].value = state.get(name) ?? "";
filters.hidden = false;
sort();
filter();
