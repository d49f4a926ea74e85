"use strict";
// A hosted contest's forms and uploads, and keeping the parts marked `data-live` current.

const SECONDS_BETWEEN_REFRESHES = 10; // It is 1 while something on the page is awaited.

const served = new Map(); // Each live part as it last came, before the reader opened or sorted it.
let refreshes = 0;

/** Parts that the reader is using are left alone, but for the one that they have `justUsed`. */
async function refreshParts(justUsed) {
  const number = ++refreshes;
  const response = await fetch(location.href);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok || number !== refreshes) return;
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    const hasFocus = part.contains(document.activeElement);
    const isInUse = part.querySelector("[aria-sort], [data-edited], output.bad") || hasFocus;
    if (!fresh || fresh.outerHTML === served.get(part.id)) continue;
    if (isInUse && part !== justUsed && !("waiting" in part.dataset)) continue;
    served.set(part.id, fresh.outerHTML);
    for (const details of part.querySelectorAll("details")) {
      fresh.querySelector(`#${details.id}`)?.toggleAttribute("open", details.open);
    }
    part.replaceWith(fresh);
    if (hasFocus) Object.assign(fresh, { tabIndex: -1 }).focus({ preventScroll: true });
  }
}

async function keepPartsCurrent(second = 1) {
  const isDue = document.querySelector("[data-waiting]") || second % SECONDS_BETWEEN_REFRESHES === 0;
  if (isDue && !document.hidden) await refreshParts().catch(() => {}); // It may be restarting.
  setTimeout(keepPartsCurrent, 1000, second + 1);
}

function report(output, text, isBad = false) {
  Object.assign(output, { value: text, className: isBad ? "bad" : "" });
}

function showLinks(reply) {
  const lines = reply.participants?.map((each) => `${each.name}\t${each.link}`) ?? [reply.link];
  const links = document.getElementById("links");
  links.hidden = false;
  Object.assign(links.querySelector("textarea"), { value: lines.join("\n") }).focus();
}

document.addEventListener("input", (event) => event.target.form?.setAttribute("data-edited", ""));

document.addEventListener("submit", async (event) => {
  const form = event.target;
  event.preventDefault();
  if ("busy" in form.dataset || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  const fields = Object.fromEntries([...new FormData(form, event.submitter)].filter(([, value]) => value));
  if (fields.deadline) fields.deadline += ":00Z";
  const output = form.querySelector("output");
  form.dataset.busy = "";
  try {
    const reply = await post(form.action, fields);
    if (form.action.endsWith("/signout")) return location.assign("/");
    form.reset();
    report(output, "Done.");
    if ("links" in form.dataset) showLinks(reply);
    await refreshParts(form.closest("[data-live]"));
  } catch (error) {
    report(output, error.message, true);
  } finally {
    delete form.dataset.busy;
  }
});

async function upload(card, files) {
  const output = card.querySelector("output");
  const [file] = files;
  if (files.length !== 1) return report(output, "Send one file. Zip a bot that has several.", true);
  if (file.size > card.dataset.most) return report(output, `${file.name} is too large.`, true);
  const body = new FormData();
  body.append("file", file);
  report(output, `Sending ${file.name}…`);
  try {
    const response = await fetch("/api/submissions", { method: "POST", body });
    const reply = await response.json().catch(() => ({ error: `Refused: ${response.status}.` }));
    report(output, reply.error ?? `${file.name} has arrived. Its check is below.`, !response.ok);
  } catch {
    return report(output, `${file.name} could not be sent. If it is a folder, zip it first.`, true);
  }
  await refreshParts(document.getElementById("versions"));
}

function takeUploads(card) {
  const input = card.querySelector("input");
  input.addEventListener("change", async () => {
    if (input.files.length) await upload(card, [...input.files]);
    input.value = ""; // So that the same file can be chosen again.
  });
  // Anywhere on the page, or a near miss would open the file in place of the page.
  for (const kind of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(kind, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      card.classList.toggle("dragging", kind === "dragover");
      if (kind === "drop") upload(card, [...event.dataTransfer.files]);
    });
  }
}

function timeUntil(moment) {
  const minutes = Math.floor((new Date(moment) - Date.now()) / 60_000);
  const units = [["day", 1440], ["hour", 60], ["minute", 1]];
  const [unit, size] = units.find(([, size]) => minutes >= 2 * size) ?? units[2];
  const here = new Date(moment).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  return `${new Intl.RelativeTimeFormat("en").format(Math.floor(minutes / size), unit)}: ${here} your time`;
}

document.addEventListener("DOMContentLoaded", () => {
  for (const each of document.querySelectorAll("[data-until]")) each.append(timeUntil(each.dataset.until));
  for (const part of document.querySelectorAll("[data-live]")) served.set(part.id, part.outerHTML);
  if (document.getElementById("upload")) takeUploads(document.getElementById("upload"));
  if (served.size) keepPartsCurrent();
});
