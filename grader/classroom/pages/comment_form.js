// Turns the form into a row for staff.csv, in the sheet's own columns. The page itself stores nothing.
const form = document.getElementById("comment");
const {file, line, reason, points, counts, student, rows, take} = form.elements;
const status = form.querySelector("output");
const columns = form.dataset.columns.split(",");
const knownColumns = columns.length;
// Rows that were copied make way for the next, so that no adjustment is pasted twice.
let added = [];
let areCopied = true;

const guarded = (text) => (/^[=+\-@]/.test(text) ? `'${text}` : text);
const quoted = (cell) => (/[,;\t"\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
const cellsOf = (row) => columns.map((column) => row[column] ?? "");

function rowFromForm() {
  const row = {student: guarded(student.value), reason: guarded(reason.value.trim())};
  if (points.value) row[counts.value ? "points" : "adjustment"] = points.value;
  if (points.value && counts.value) row.check = guarded(counts.value);
  // A group's comment goes to each student's own line.
  if (!student.value.startsWith("@") && (line.value || !points.value)) {
    Object.assign(row, {file: guarded(file.value), line: line.value});
  }
  return Object.fromEntries(Object.entries(row).filter(([, cell]) => cell));
}

function faultIn(row) {
  if (row.check && student.value.startsWith("@")) return "A group can be given only a comment or an adjustment.";
  return row.reason || row.check ? "" : "Write the comment first.";
}

// A text editor takes the plain rows, and a spreadsheet the table.
function copy(event) {
  const table = document.createElement("table");
  for (const row of added) {
    const cells = table.insertRow();
    for (const cell of cellsOf(row)) cells.insertCell().textContent = cell;
  }
  event.clipboardData.setData("text/plain", rows.value);
  event.clipboardData.setData("text/html", table.outerHTML);
  event.preventDefault();
  areCopied = true;
}

function addRow() {
  const row = rowFromForm();
  status.value = faultIn(row);
  if (status.value || !form.reportValidity()) return false;
  columns.push(...Object.keys(row).filter((column) => !columns.includes(column)));
  added = [...(areCopied ? [] : added), row];
  areCopied = false;
  rows.value = added.map((one) => `${cellsOf(one).map(quoted).join(form.dataset.separator)}\n`).join("");
  rows.hidden = false;
  reason.value = points.value = line.value = "";
  student.selectedIndex = 0;
  status.value = "Nothing is saved until you paste the rows into staff.csv.";
  return true;
}

function takeRows() {
  if ((reason.value || points.value || !added.length) && !addRow()) return;
  rows.select();
  status.value = `${document.execCommand("copy") ? "Copied. Paste" : "Copy"} these rows at the end of staff.csv.`;
  const missing = columns.slice(knownColumns);
  if (missing.length) status.value += ` First add these columns to its header: ${missing.join(", ")}.`;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  addRow();
});
form.addEventListener("focusin", () => form.classList.add("in-use"));
counts.addEventListener("input", () => {
  points.max = counts.selectedOptions[0].dataset.most ?? "";
  points.min = counts.value ? 0 : "";
});
take.addEventListener("click", takeRows);
rows.addEventListener("copy", copy);
addEventListener("beforeunload", (event) => {
  if (!areCopied || reason.value || points.value) event.preventDefault();
});

document.addEventListener("click", ({target}) => {
  const clicked = target.closest(".source .line");
  if (!clicked || !getSelection().isCollapsed) return;
  file.value = clicked.closest(".source").dataset.file;
  line.value = clicked.dataset.number;
  reason.focus();
});
form.hidden = false;
