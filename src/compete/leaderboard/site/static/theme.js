"use strict";
// The page follows the system's theme until the reader chooses one.

try {
  document.documentElement.style.colorScheme = localStorage.getItem("compete-theme") ?? "";
} catch {
  // Storage is refused to some pages opened from disk.
}

document.addEventListener("click", (event) => {
  if (!event.target.closest("#theme")) return;
  const style = document.documentElement.style;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || system) === "dark" ? "light" : "dark";
  try {
    localStorage.setItem("compete-theme", style.colorScheme);
  } catch {
    // The choice then lasts for this page only.
  }
});
