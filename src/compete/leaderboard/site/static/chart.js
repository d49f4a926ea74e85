"use strict";

const TIME_TITLE = "Time a move";
const MOST_POINTS = 500;

/** Estimates of who wins, the game's gauges and the bots' thinking time, over the whole match. */
class Chart {
  #title = null;
  #ply = 0;
  /** By title: each seat's estimate at each ply, and the turning points. */
  #estimates = new Map();

  constructor(root, timeline, seek) {
    this.root = root;
    this.timeline = timeline;
    this.tabs = root.querySelector(".tabs");
    this.readout = root.querySelector(".readout");
    this.plot = root.querySelector(".plot");
    this.plot.onpointerdown = this.plot.onpointermove = (event) => {
      if (!event.buttons) return;
      const { left, width } = this.plot.getBoundingClientRect();
      seek(Math.round(((event.clientX - left) / width) * timeline.last));
    };
  }

  addEstimates({ title, estimates, turning_points: turning }) {
    this.#estimates.delete(title);
    if (estimates.length) {
      const seats = Array.from({ length: this.timeline.seats }, () => []);
      for (const [ply, seat, value] of estimates) seats[seat][ply] = value;
      this.#estimates.set(title, { seats, turning });
      this.#title = title;
    }
    this.redraw();
  }

  /** Draw the lines again, after frames were added. */
  redraw() {
    const titles = [...this.#estimates.keys(), ...Object.keys(this.timeline.frames.at(-1).gauges ?? {})];
    if (this.timeline.slowest) titles.push(TIME_TITLE);
    this.root.hidden = !titles.length || !this.timeline.last;
    if (this.root.hidden) return;
    this.title = titles.includes(this.#title) ? this.#title : titles[0];
    // The tabs are kept while they stay the same, so that one with the focus does not lose it.
    if (this.tabs.textContent !== titles.join("")) this.tabs.replaceChildren(...titles.map((title) => this.#tab(title)));
    for (const tab of this.tabs.children) tab.ariaPressed = tab.textContent === this.title;
    const estimates = this.#estimates.get(this.title);
    const lines = Array.from({ length: this.timeline.seats }, (_, seat) => this.#line(seat));
    const values = lines.flat().map(([, value]) => value);
    const low = Math.min(0, ...values);
    const high = estimates ? 1 : Math.max(...values);
    const place = ([ply, value]) => [ply, 96 - (92 * (value - low)) / (high - low || 1)];
    const svg = drawing("svg", { viewBox: `0 0 ${this.timeline.last} 100`, preserveAspectRatio: "none" });
    lines.forEach((line, seat) => {
      const points = line.map(place);
      svg.append(drawing("polyline", { points, class: "casing" }));
      svg.append(drawing("polyline", { points, style: `stroke: ${seatColour(seat)}` }));
    });
    this.cursor = element("i", { className: "cursor" });
    const scale = element("span", { className: "scale" }, values.length ? this.#format(high) : "");
    const marks = (estimates?.turning ?? []).map(([ply, seat, text]) => {
      const [, top] = place([ply, estimates.seats[seat][ply]]);
      const style = `left: ${(100 * ply) / this.timeline.last}%; top: ${top}%`;
      return element("i", { className: "mark", title: text, style });
    });
    this.plot.classList.toggle("chances", Boolean(estimates));
    this.plot.replaceChildren(svg, scale, this.cursor, ...marks);
    this.show(this.#ply);
  }

  show(ply) {
    this.#ply = ply;
    if (this.root.hidden) return;
    this.cursor.style.left = `${(100 * ply) / this.timeline.last}%`;
    const readings = Array.from({ length: this.timeline.seats }, (_, seat) => {
      const value = this.#estimates.get(this.title)?.seats[seat].slice(0, ply + 1).findLast(Number.isFinite) ?? this.#value(ply, seat);
      return value == null ? "" : element("span", {}, swatch(seat), this.#format(value));
    });
    this.readout.replaceChildren(...readings);
  }

  #tab(title) {
    const onclick = () => {
      this.#title = title;
      this.redraw();
    };
    return element("button", { onclick }, title);
  }

  #format(value) {
    if (this.#estimates.has(this.title)) return `${Math.round(100 * value)}%`;
    return this.title === TIME_TITLE ? showSeconds(value) : showNumber(value);
  }

  #value(ply, seat) {
    if (this.#estimates.has(this.title)) return this.#estimates.get(this.title).seats[seat][ply];
    const frame = this.timeline.frames[ply];
    if (this.title !== TIME_TITLE) return frame.gauges?.[this.title]?.[seat];
    return frame.moves?.find((move) => move[0] === seat)?.[2];
  }

  /** [ply, value] pairs. A long match keeps the peak of each stretch, so that spikes show. */
  #line(seat) {
    const stretch = Math.ceil(this.timeline.frames.length / MOST_POINTS);
    const peaks = new Map();
    for (let ply = 0; ply <= this.timeline.last; ply++) {
      const value = this.#value(ply, seat);
      const key = Math.floor(ply / stretch);
      if (value != null && !(peaks.get(key)?.[1] > value)) peaks.set(key, [ply, value]);
    }
    return [...peaks.values()];
  }
}
