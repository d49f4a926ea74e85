"use strict";
// The projector's page: results that turn their own pages, and matches that play by themselves.

const SECONDS_A_PAGE = 6;
const ROWS = 12;
const ROWS_UNDER_A_WINNER = 9;
const PINNED_LEADERS = 3;
const SERIES_A_PAGE = 8;
const SECONDS_A_PLY = 0.7;
const MOST_SECONDS_A_MATCH = 45;
const SECONDS_ON_THE_RESULT = 5;
const SECONDS_UNTIL_OFFLINE = 10;

const byId = (id) => document.getElementById(id);
const sleep = (seconds) => new Promise((wake) => setTimeout(wake, 1000 * seconds));
const featuredMatches = () => JSON.parse(byId("results").dataset.featured);

let pagesTurned = 0;
let shownStamp = "";
let heardAt = performance.now();

/** Show one page of the standings, under the leaders, or of a bracket's latest round. */
function showPage() {
  const results = byId("results");
  const places = [...results.querySelectorAll(".places li")];
  const rows = results.querySelector(".winner") ? ROWS_UNDER_A_WINNER : ROWS;
  const [paged, size] = places.length
    ? [places.slice(PINNED_LEADERS), rows - PINNED_LEADERS]
    : [[...results.querySelectorAll(".bracket section:last-child li")], SERIES_A_PAGE];
  const pages = Math.ceil(paged.length / size) || 1;
  pagesTurned %= pages;
  paged.forEach((row, at) => (row.hidden = Math.floor(at / size) !== pagesTurned));
  results.style.setProperty("--rows", rows);
  if (pages > 1) byId("page").textContent = `Page ${pagesTurned + 1} of ${pages}`;
  shrinkLongNames();
}

function shrinkLongNames() {
  const names = [...document.querySelectorAll("main :is(.name, .bot)")];
  for (const name of names.filter((each) => each.scrollWidth > each.clientWidth)) name.classList.add("long");
}

function rowsInSight() {
  const rows = [...document.querySelectorAll(".places li:not([hidden])")];
  return new Map(rows.map((row) => [row.dataset.bot, { row, top: row.offsetTop }]));
}

async function showResults() {
  const page = await fetchPublicPage("/screen");
  const before = rowsInSight();
  for (const id of ["banner", "results"]) byId(id).replaceWith(page.getElementById(id));
  document.title = page.title;
  showCountdowns();
  showPage();
  for (const [bot, { row, top }] of rowsInSight()) {
    const moved = (before.get(bot)?.top ?? top) - top;
    if (moved) row.animate({ translate: [`0 ${moved}px`, "0 0"] }, { duration: 700, easing: "ease" });
  }
}

function mayGoOn(players) {
  const withdrawn = JSON.parse(byId("results").dataset.withdrawn);
  return featuredMatches().length > 0 && !players.some((name) => withdrawn.includes(name));
}

/** Play a match. A long one skips plies. */
async function play(board, { players, colours, frames, verdict }) {
  const root = byId("featured");
  const timeline = new Timeline(players.length);
  for (const frame of frames) timeline.add(frame);
  board.named = namer(players.map((name) => ({ name })));
  useSeatColours(root, colours);
  const scores = players.map(() => element("b"));
  const rows = players.map((name, seat) => [swatch(seat), element("bdi", { className: "name" }, name), scores[seat]]);
  byId("players").replaceChildren(...rows.map((cells) => element("li", {}, ...cells)));
  root.hidden = false;
  shrinkLongNames();
  const seconds = Math.max(0.1, Math.min(SECONDS_A_PLY, MOST_SECONDS_A_MATCH / frames.length));
  const stride = Math.ceil((seconds * timeline.last) / MOST_SECONDS_A_MATCH) || 1;
  for (let step = 0; step < timeline.last + stride && mayGoOn(players); step += stride) {
    const ply = Math.min(step, timeline.last);
    const { text = "", caption = "", points } = frames[ply];
    const lines = text.split("\n");
    root.style.setProperty("--lines", lines.length);
    root.style.setProperty("--columns", Math.max(1, ...lines.map((line) => line.length)));
    board.draw(timeline.scene(ply), { text, animate: ply > 0 && seconds > 0.2 });
    scores.forEach((score, seat) => (score.textContent = points ? showNumber(points[seat]) : ""));
    root.dataset.ply = ply;
    root.classList.toggle("over", ply === timeline.last);
    byId("caption").textContent = ply === timeline.last ? verdict : board.named(caption);
    await sleep(ply === timeline.last ? SECONDS_ON_THE_RESULT : seconds);
  }
}

async function playMatches() {
  // One board for good: each new one would leave its listeners on the window.
  const board = new Board(document.querySelector(".board"), String);
  let shown = [];
  for (;;) {
    const offered = featuredMatches();
    shown = shown.filter((id) => offered.includes(id));
    const id = offered.find((each) => !shown.includes(each)) ?? shown.shift();
    if (id) {
      shown.push(id);
      try {
        await play(board, await (await fetchPublic(`/screen/matches/${id}`)).json());
      } catch {
        await sleep(2); // The server may be restarting.
      }
    } else {
      byId("featured").hidden = true;
    }
    await sleep(0.5);
  }
}

addEventListener("stamp", async ({ detail: { stamp } }) => {
  heardAt = performance.now();
  document.body.classList.remove("is-offline");
  if (stamp === shownStamp) return;
  shownStamp = stamp;
  await showResults().catch(() => (shownStamp = ""));
});

addEventListener("DOMContentLoaded", () => {
  showPage();
  playMatches();
  setInterval(() => {
    pagesTurned += 1;
    showPage();
    document.body.classList.toggle("is-offline", performance.now() - heardAt > 1000 * SECONDS_UNTIL_OFFLINE);
  }, 1000 * SECONDS_A_PAGE);
  navigator.wakeLock?.request().catch(() => {}); // A browser may refuse to keep the display on.
});
