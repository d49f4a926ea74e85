"use strict";
// On every page of a hosted contest: the latest announcement, countdowns, and opening at the start.

/** How far the server's clock is ahead of this one, in milliseconds. */
let clockError = 0;

/** Fetch what the public may see, whoever is signed in. */
async function fetchPublic(address) {
  const response = await fetch(address, { credentials: "omit", signal: AbortSignal.timeout(PATIENCE) });
  if (!response.ok) throw new Error(`${address} answered ${response.status}.`);
  return response;
}

async function fetchPublicPage(address) {
  return new DOMParser().parseFromString(await (await fetchPublic(address)).text(), "text/html");
}

function showCountdowns() {
  for (const each of document.querySelectorAll("[data-countdown]")) {
    const left = Math.max(0, Math.ceil((new Date(each.dataset.countdown) - Date.now() - clockError) / 1000));
    const days = Math.floor(left / 86_400);
    const time = new Date(1000 * (left % 86_400)).toISOString().slice(left < 3600 ? 14 : 11, 19);
    each.textContent = days ? `${showNumber(days)} ${days > 1 ? "days" : "day"} ${time}` : time;
  }
}

addEventListener("stamp", async ({ detail: { stamp, date } }) => {
  // The server's date is in whole seconds, and up to one more behind.
  const error = new Date(date) - Date.now() + 1000;
  if (date && Math.abs(error - clockError) > 2000) clockError = error;
  const [results, digest] = stamp.split(" ");
  if (results !== "secret" && document.getElementById("countdown")) return location.reload();
  const shown = document.getElementById("announcement");
  if (digest === shown.dataset.digest) return;
  const page = await fetchPublicPage("/announcements").catch(() => null); // The next stamp tries again.
  const fresh = page?.getElementById("announcement");
  if (!fresh) return;
  shown.dataset.digest = fresh.dataset.digest;
  shown.replaceChildren(...fresh.children);
});

setInterval(showCountdowns, 200);
