"use strict";
// Filters the static list of matches by the address: ?bot=ada&against=bob&fault=any

const PAGE = 100;

addEventListener("DOMContentLoaded", () => {
  const form = document.getElementById("filters");
  const more = document.getElementById("more");
  const rows = [...document.querySelectorAll(".matches tbody tr")];
  let limit = PAGE;

  function fits(row) {
    const { bot, against, fault, replay } = Object.fromEntries(new FormData(form));
    const seats = [...row.querySelectorAll(".bot")];
    const seated = seats.map((seat) => seat.textContent);
    const blamed = seats.filter((seat) => seat.dataset.fault && (!bot || seat.textContent === bot));
    return (
      [bot, against].every((name) => !name || seated.includes(name)) &&
      (!fault || blamed.some((seat) => ["any", seat.dataset.fault].includes(fault))) &&
      (!replay || row.querySelector("a.watch"))
    );
  }

  function show() {
    const found = rows.filter(fits);
    const shown = new Set(found.slice(0, limit));
    for (const row of rows) row.hidden = !shown.has(row);
    more.hidden = found.length <= limit;
    document.getElementById("found").textContent = `${showNumber(found.length)} listed`;
  }

  const wanted = new URLSearchParams(location.search);
  for (const field of form.querySelectorAll("select")) field.value = wanted.get(field.name) ?? "";
  form.onchange = () => {
    const chosen = [...new FormData(form)].filter(([, value]) => value);
    history.replaceState(null, "", `?${new URLSearchParams(chosen)}`);
    limit = PAGE;
    show();
  };
  more.onclick = () => {
    limit += PAGE;
    show();
  };
  show();
});
