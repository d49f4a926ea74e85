"use strict";
// Sorting by any column. A cell sorts by its `data-sort` number, or else by its text.

function sortTable(heading, direction) {
  const table = heading.closest("table");
  const sign = direction === "ascending" ? 1 : -1;
  const cell = (row) => row.cells[heading.cellIndex];
  const compare = (one, other) =>
    "sort" in one.dataset
      ? one.dataset.sort - other.dataset.sort
      : one.textContent.localeCompare(other.textContent, undefined, { numeric: true });
  for (const body of table.tBodies) {
    body.append(...[...body.rows].sort((one, other) => sign * compare(cell(one), cell(other))));
  }
  for (const each of heading.parentElement.cells) each.ariaSort = null;
  heading.ariaSort = direction;
}

document.addEventListener("click", (event) => {
  const heading = event.target.closest("th:has(> button)");
  if (!heading) return;
  const opposite = { ascending: "descending", descending: "ascending" }[heading.ariaSort];
  sortTable(heading, opposite ?? heading.dataset.first ?? "descending");
});
