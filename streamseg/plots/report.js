"use strict";
// The word table. Corpus text enters the page only through textContent.
const SHOWN = 200;
const TEXT_COLUMNS = 2;
const data = JSON.parse(document.getElementById("word-data").textContent);
const picker = document.getElementById("track");
const search = document.getElementById("search");
const table = document.getElementById("word-table");
const order = { column: TEXT_COLUMNS, sign: -1 };

function compare(a, b) {
  const [x, y] = [a[order.column], b[order.column]];
  if (x === null || y === null) return (x === null) - (y === null);
  return order.sign * (order.column < TEXT_COLUMNS ? x.localeCompare(y) : x - y);
}

function draw() {
  const wanted = search.value.trim().normalize("NFC").toLowerCase();
  const rows = data.tracks[picker.selectedIndex][1]
    .map(([word, ...numbers]) => [...data.words[word], ...numbers])
    .filter((row) => row.slice(0, TEXT_COLUMNS).some((text) => text.toLowerCase().includes(wanted)))
    .sort(compare);
  table.tBodies[0].replaceChildren();
  for (const row of rows.slice(0, SHOWN)) {
    const line = table.tBodies[0].insertRow();
    row.forEach((value, column) => {
      const cell = line.insertCell();
      cell.textContent = value === null ? "-" : value.toLocaleString("en");
      cell.classList.toggle("number", column >= TEXT_COLUMNS);
    });
  }
  [...table.tHead.rows[0].cells].forEach((head, column) => {
    const direction = order.sign > 0 ? "ascending" : "descending";
    head.setAttribute("aria-sort", column === order.column ? direction : "none");
  });
  const shown = rows.length > SHOWN ? `; the first ${SHOWN} are shown` : "";
  document.getElementById("found").textContent = `Words found: ${rows.length}${shown}`;
}

data.columns.forEach((name, column) => {
  const head = table.tHead.rows[0].appendChild(document.createElement("th"));
  const button = head.appendChild(document.createElement("button"));
  head.classList.toggle("number", column >= TEXT_COLUMNS);
  button.textContent = name;
  button.addEventListener("click", () => {
    order.sign = order.column === column ? -order.sign : 1;
    order.column = column;
    draw();
  });
});
for (const [name] of data.tracks) picker.add(new Option(name));
picker.addEventListener("change", draw);
search.addEventListener("input", draw);
if (data.tracks.length) draw();
