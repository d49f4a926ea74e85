"use strict";
// Plain scripts, not modules: browsers refuse to load a module from a file on disk.

/** A new element. Children that are strings stay text, whatever they hold. */
function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function drawing(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  setAttributes(node, attributes);
  node.append(...children);
  return node;
}

function setAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (node.getAttribute(name) !== String(value)) node.setAttribute(name, value);
  }
}

function seatColour(seat) {
  return `var(--seat${seat % 6})`;
}

function swatch(seat) {
  return element("i", { className: "swatch", style: `background: ${seatColour(seat)}` });
}

function showSeconds(seconds) {
  if (!seconds) return "";
  if (seconds >= 60) return `${(seconds / 60).toFixed(1)}min`;
  if (seconds >= 0.9995) return `${seconds.toFixed(1)}s`;
  if (seconds >= 0.0009995) return `${+(seconds * 1e3).toPrecision(seconds < 0.01 ? 2 : 3)}ms`;
  return `${Math.round(seconds * 1e6)}µs`;
}

const showNumber = new Intl.NumberFormat("en", { maximumFractionDigits: 2 }).format;
