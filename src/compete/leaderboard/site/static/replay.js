"use strict";
// Starts the viewer on the match that is packed into this page.

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(inflated).json();
}

function linkedPly() {
  const found = /^#(\d+)$/.exec(location.hash);
  return found ? Number(found[1]) : null;
}

async function startReplay() {
  const match = await unpack(document.getElementById("match").textContent);
  const viewer = new Viewer(document.querySelector(".viewer"), match);
  const link = document.getElementById("ply-link");
  viewer.add(match.frames);
  if (match.commentary) viewer.comment(match.commentary);
  // A long match starts fast enough to be watched in about two minutes.
  const speeds = [...viewer.speed.options].map((option) => Number(option.value));
  const enough = speeds.find((speed) => speed >= Math.max(1, viewer.timeline.last / 240));
  viewer.speed.value = enough ?? speeds.at(-1);
  viewer.show(linkedPly() ?? viewer.timeline.last);
  link.hash = viewer.ply;

  let settling;
  viewer.onshow = () => {
    link.hash = viewer.ply;
    // Browsers refuse a page that rewrites its address many times a second.
    clearTimeout(settling);
    settling = setTimeout(() => history.replaceState(null, "", `#${viewer.ply}`), 350);
  };
  addEventListener("hashchange", () => viewer.seek(linkedPly() ?? viewer.ply));
  link.onclick = async () => {
    try {
      await navigator.clipboard.writeText(link.href);
      link.classList.add("copied");
      setTimeout(() => link.classList.remove("copied"), 1500);
    } catch {
      // The address bar holds the same link.
    }
  };
  dispatchEvent(new CustomEvent("replayready", { detail: viewer }));
}

addEventListener("DOMContentLoaded", startReplay);
