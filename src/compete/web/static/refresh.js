"use strict";
// Keeps a page of results current, without losing the reader's place or sorting.
// Other scripts hear of changes by the event `stamp`.

const MILLISECONDS_BETWEEN_CHECKS = 1500;
/** Milliseconds. A request that is lost on the network must not end the checks. */
const PATIENCE = 30_000;

async function refresh() {
  const main = document.querySelector("main");
  const answer = await fetch("/stamp", { signal: AbortSignal.timeout(PATIENCE) });
  if (!answer.ok) throw new Error(answer.statusText);
  const stamp = await answer.text();
  dispatchEvent(new CustomEvent("stamp", { detail: { stamp, date: answer.headers.get("date") } }));
  if (stamp === (main.dataset.stamp ?? stamp) || main.querySelector("form:focus-within")) return;
  const response = await fetch(location.href);
  if (!response.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const sorted = [...main.querySelectorAll("table[id] th[aria-sort]")].map((heading) => ({
    selector: `#${heading.closest("table").id} th:nth-child(${heading.cellIndex + 1})`,
    direction: heading.ariaSort,
  }));
  const scrolled = [...main.querySelectorAll(".scroll")].map((each) => each.scrollLeft);
  main.replaceWith(page.querySelector("main"));
  document.querySelector(".top nav").replaceWith(page.querySelector(".top nav"));
  document.title = page.title;
  for (const { selector, direction } of sorted) {
    const heading = document.querySelector(selector);
    if (heading) sortTable(heading, direction);
  }
  document.querySelectorAll(".scroll").forEach((each, at) => (each.scrollLeft = scrolled[at]));
}

async function keepCurrent() {
  let started = performance.now();
  // The server may be restarting. Time that is lost to that says nothing of its load.
  if (!document.hidden) await refresh().catch(() => (started = performance.now()));
  // A large pool is slow to rate, and the run that fills it needs the processor more.
  setTimeout(keepCurrent, Math.max(MILLISECONDS_BETWEEN_CHECKS, 10 * (performance.now() - started)));
}

setTimeout(keepCurrent, MILLISECONDS_BETWEEN_CHECKS);
