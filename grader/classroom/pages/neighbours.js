// Previous and next follow the table as it was sorted and filtered, which the address tells.
const trail = new URLSearchParams(location.hash.slice(1));
const students = trail.get("students")?.split("/") ?? [];
const place = students.indexOf(decodeURIComponent(location.pathname.split("/").pop()).replace(/\.html$/, ""));

function linkTo(id, before, after) {
  if (id === undefined) return "";
  const link = Object.assign(document.createElement("a"), {href: `${encodeURIComponent(id)}.html#${trail}`});
  link.append(before, Object.assign(document.createElement("span"), {textContent: id}), after);
  return link;
}

if (place >= 0) {
  document.getElementById("previous").replaceChildren(linkTo(students[place - 1], "\u2190 ", ""));
  document.getElementById("next").replaceChildren(linkTo(students[place + 1], "", " \u2192"));
  document.querySelector("#class a").hash = trail.get("view") ?? "";
  document.getElementById("class").append(` (${place + 1} of ${students.length} shown there)`);
}
