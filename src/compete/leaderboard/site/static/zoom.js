"use strict";

/** A board whose text would be smaller than the first starts enlarged, until it is the second. */
const UNREADABLE_PIXELS = 5;
const READABLE_PIXELS = 10;
const MOST_ZOOM = 8;

/** Enlarges a board, by buttons, a pinch or Ctrl and the wheel. The browser's scrolling pans it. */
class Zoom {
  level = 1;
  /** The scene that the level was chosen for, and the window's width at that time. */
  #fitted = null;

  constructor(root, buttons) {
    this.root = root;
    this.buttons = buttons;
    buttons[0].onclick = () => this.#set(this.level / 1.6);
    buttons[1].onclick = () => this.#set(this.level * 1.6);
    const onWheel = (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.#set(this.level * 0.995 ** event.deltaY, event.clientX, event.clientY);
    };
    let span = 0;
    const onTouch = (event) => {
      const [one, other] = event.touches;
      const before = span;
      span = other ? Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) : 0;
      if (!span || !before || event.type !== "touchmove") return;
      if (event.cancelable) event.preventDefault();
      const middle = (axis) => (one[axis] + other[axis]) / 2;
      this.#set((this.level * span) / before, middle("clientX"), middle("clientY"));
    };
    root.addEventListener("wheel", onWheel, { passive: false });
    root.addEventListener("touchstart", onTouch, { passive: true });
    root.addEventListener("touchmove", onTouch, { passive: false });
    // As when a phone is turned. Its height alone changes whenever its address bar hides.
    addEventListener("resize", () => {
      if (this.#fitted && this.#fitted.width !== innerWidth) this.fit(this.#fitted.shapes);
    });
  }

  /** Choose the first level for a scene, by the size of its smaller text. */
  fit(shapes) {
    this.#fitted = { shapes, width: innerWidth };
    const sizes = shapes.filter((shape) => shape.text && shape.text_size).map((shape) => shape.text_size);
    const smaller = sizes.sort((a, b) => a - b)[Math.floor(sizes.length / 4)];
    const pixels = (smaller * this.root.clientWidth) / shapes[0].w;
    const level = pixels < UNREADABLE_PIXELS ? Math.min(MOST_ZOOM, READABLE_PIXELS / pixels) : 1;
    this.root.style.setProperty("--first-zoom", level);
    this.#set(level);
  }

  /** Pan to the first of these nodes if none is in sight or, with `all`, to their middle. */
  reveal(nodes, { all = false } = {}) {
    if (this.level === 1 || !nodes.length) return;
    const frame = this.root.getBoundingClientRect();
    const boxes = nodes.map((node) => node.getBoundingClientRect());
    const inSight = ({ left, right, top, bottom }) =>
      left >= frame.left && right <= frame.right && top >= frame.top && bottom <= frame.bottom;
    if (all ? boxes.every(inSight) : boxes.some(inSight)) return;
    const offset = (low, high) => {
      const edges = (all ? boxes : boxes.slice(0, 1)).flatMap((box) => [box[low], box[high]]);
      return (Math.min(...edges) + Math.max(...edges) - frame[low] - frame[high]) / 2;
    };
    this.root.scrollBy(offset("left", "right"), offset("top", "bottom"));
  }

  /** The point of the board that is at x, y stays there. */
  #set(wanted, x, y) {
    const svg = this.root.querySelector("svg");
    const [frame, before] = [this.root, svg].map((each) => each.getBoundingClientRect());
    x ??= frame.left + frame.width / 2;
    y ??= frame.top + frame.height / 2;
    this.level = wanted < 1.05 ? 1 : Math.min(MOST_ZOOM, wanted);
    this.root.style.setProperty("--zoom", this.level);
    this.root.classList.toggle("zoomed", this.level > 1);
    this.buttons[0].ariaDisabled = this.level === 1;
    const after = svg.getBoundingClientRect();
    this.root.scrollBy(
      after.left + ((x - before.left) * after.width) / before.width - x,
      after.top + ((y - before.top) * after.height) / before.height - y,
    );
  }
}
