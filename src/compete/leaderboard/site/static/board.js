"use strict";

const THEME_COLOUR = /^(seat[0-5]|neutral|paper|panel|ink|muted|accent)$/;
const HEX_COLOUR = /^#[0-9a-f]{6}$/i;

function paint(colour, otherwise = "none") {
  if (THEME_COLOUR.test(colour)) return `var(--${colour})`;
  return HEX_COLOUR.test(colour) ? colour : otherwise;
}

/** A colour that can be read on a fill. */
function inkOn(fill) {
  if (THEME_COLOUR.test(fill)) return `var(--on-${fill})`;
  if (!HEX_COLOUR.test(fill)) return "var(--ink)";
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(fill.slice(at, at + 2), 16));
  return 0.299 * red + 0.587 * green + 0.114 * blue > 145 ? "#16181d" : "#ffffff";
}

/** Give the seats a game's own colours, inside `root`. */
function useSeatColours(root, colours) {
  root.classList.toggle("own-colours", colours.length > 0);
  colours.forEach((colour, seat) => {
    root.style.setProperty(`--seat${seat}`, paint(colour));
    root.style.setProperty(`--on-seat${seat}`, inkOn(colour));
  });
}

/** Make the function that puts the players' names into a text that says "seat 0". */
function namer(players) {
  return (text) => text.replace(/\bseat (\d+)\b/gi, (all, seat) => players[seat]?.name ?? all);
}

/** An arrow as one path. The shaft stops short, so that it does not blunt the head. */
function arrowPath(points, width) {
  if (points.length < 4) return "";
  const [x0, y0, x1, y1] = points.slice(-4);
  const length = Math.hypot(x1 - x0, y1 - y0) || 1;
  const head = Math.min(2.2 * width, length / 2);
  const [dx, dy] = [((x1 - x0) / length) * head, ((y1 - y0) / length) * head];
  const [x, y] = [x1 - dx, y1 - dy];
  const barbs = [x - dy / 2, y + dx / 2, x1, y1, x + dy / 2, y - dx / 2];
  const shaft = [...points.slice(0, -2), x, y];
  return `M${shaft}L${backwards(shaft)}M${barbs}Z`;
}

/** The same points from last to first. A path that doubles back encloses nothing to fill. */
function backwards(points) {
  return points.map((_, at) => points[points.length - 2 - at + 2 * (at % 2)]);
}

/** Draws scenes. A shape that keeps its id keeps its node, so CSS can animate it. */
class Board {
  #drawn = new Map();
  #unit = 1;

  /** `named` comes from `namer`. */
  constructor(root, named) {
    this.named = named;
    this.zoom = new Zoom(root, root.parentElement.querySelectorAll(".zoom button"));
    this.svg = drawing("svg", { role: "group", "aria-label": "The board" });
    this.text = element("pre");
    this.root = root;
    root.append(this.svg, this.text);
  }

  draw(shapes, { text = "", animate = false } = {}) {
    this.root.classList.toggle("animated", animate);
    this.svg.toggleAttribute("hidden", !shapes.length);
    this.text.hidden = shapes.length > 0;
    this.text.textContent = text;
    if (shapes.length) this.#frame(shapes);
    const drawn = new Map();
    for (const shape of shapes.filter(({ kind }) => kind !== "button")) {
      let id = shape.id;
      while (drawn.has(id)) id += "'";
      drawn.set(id, this.#node(this.#drawn.get(id), shape, animate));
    }
    for (const [id, node] of this.#drawn) if (drawn.get(id) !== node) node.remove();
    let next = this.svg.firstChild;
    for (const node of drawn.values()) {
      if (node === next) next = next.nextSibling;
      else this.svg.insertBefore(node, next);
    }
    this.#drawn = drawn;
  }

  /** The nodes on show. Each has its `shape`. */
  get nodes() {
    return [...this.#drawn.values()];
  }

  /** Pan to the first piece among these shapes, if the board is enlarged. */
  follow(shapes) {
    const piece = shapes.find(({ kind, popup }) => ["circle", "arrow"].includes(kind) && !popup);
    if (this.#drawn.has(piece?.id)) this.zoom.reveal([this.#drawn.get(piece.id)]);
  }

  #frame(shapes) {
    const { x = 0, y = 0, w = 1, h = 1 } = shapes[0];
    const box = `${x} ${y} ${w} ${h}`;
    if (this.svg.getAttribute("viewBox") === box) return;
    this.svg.setAttribute("viewBox", box);
    this.#unit = w / 300;
    this.root.closest("main").style.setProperty("--aspect", w / h);
    this.zoom.fit(shapes);
  }

  #node(node, shape, animate) {
    if (node?.shape === shape) return node;
    if (node?.shape.kind !== shape.kind) {
      const tag = { line: "polyline", arrow: "path", text: "g" }[shape.kind] ?? shape.kind;
      const known = ["rect", "circle", "polyline", "path", "polygon"].includes(tag);
      node = drawing("g", {}, drawing(known ? tag : "g", { class: "body" }));
      node.classList.toggle("fresh", animate);
    }
    node.shape = shape;
    node.dataset.id = shape.id;
    node.classList.toggle("popup", Boolean(shape.popup));
    const placed = ["rect", "circle", "text"].includes(shape.kind);
    node.style.transform = placed ? `translate(${shape.x ?? 0}px, ${shape.y ?? 0}px)` : "";
    node.style.setProperty("--opacity", shape.opacity ?? 1);
    this.#outline(node.firstChild, shape);
    const text = shape.kind === "rect" && !shape.text_size ? this.named(shape.text ?? "") : shape.text;
    const label = this.#words(node, "text", text);
    if (label) this.#fit(label, { ...shape, text });
    this.#words(node, "title", this.named(shape.title ?? ""));
    return node;
  }

  /** A node's child that holds some words. It is kept, because new text is slow to lay out. */
  #words(node, tag, words) {
    let child = node.querySelector(tag);
    if (!words) return child?.remove();
    child ??= node.appendChild(drawing(tag));
    if (child.textContent !== words) child.textContent = words;
    return child;
  }

  #outline(body, { kind, w = 0, h = 0, r = 0, points = [], fill, stroke, stroke_width }) {
    const width = stroke_width || this.#unit;
    const stroked = kind === "line" || kind === "arrow";
    const colour = stroked ? paint(stroke || fill, "var(--ink)") : paint(stroke);
    if (kind === "rect") setAttributes(body, { width: w, height: h, rx: r });
    else if (kind === "circle") setAttributes(body, { r });
    else if (kind === "arrow") setAttributes(body, { d: arrowPath(points, width) });
    else setAttributes(body, { points });
    body.style.fill = stroked ? (kind === "arrow" ? colour : "none") : paint(fill);
    body.style.stroke = colour;
    setAttributes(body, { "stroke-width": width });
  }

  #fit(label, { kind, w = 0, h = 0, r = 0, text, text_size, anchor = "middle", fill, stroke }) {
    const alone = kind === "text";
    const [wide, high] = kind === "rect" ? [w, h] : [2 * r, 2 * r];
    const fitted = Math.min(0.55 * high, (1.3 * wide) / text.length);
    const size = text_size || (alone ? 10 * this.#unit : fitted);
    const [x, y] = kind === "rect" ? [w / 2, h / 2] : [0, 0];
    // Scaled from a fixed size: in a game's own units a font may be far below a browser's least.
    setAttributes(label, { transform: `translate(${x} ${y}) scale(${size / 16})` });
    label.style.textAnchor = alone ? anchor : "middle";
    label.style.fill = alone ? paint(fill, "var(--ink)") : inkOn(fill);
    if (alone) label.style.stroke = paint(stroke);
  }
}
