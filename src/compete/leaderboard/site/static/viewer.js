"use strict";

const MILLISECONDS_A_PLY = 500;
const FASTEST_ANIMATED = 4;

/** The board, players, move list, chart and controls of one match, stored or live. */
class Viewer {
  ply = 0;
  playing = false;
  /** Whether more frames may come, so that playback waits at the last one. */
  live = false;
  /** Called after each ply is drawn. */
  onshow = () => {};
  #players = [];
  #due = 0;

  constructor(root, { players, colours = [] }) {
    this.find = (selector) => root.querySelector(selector);
    this.root = root;
    this.timeline = new Timeline(players.length);
    this.named = namer(players);
    this.board = new Board(this.find(".board"), this.named);
    this.moves = new MoveList(this.find(".moves"), this.timeline, (ply) => this.seek(ply));
    this.chart = new Chart(this.find(".chart"), this.timeline, (ply) => this.seek(ply));
    this.comments = new Comments(this.find(".comments"), (ply) => this.seek(ply));
    this.slider = this.find(".scrubber");
    this.speed = this.find(".speed");
    useSeatColours(root, colours);
    this.#players = players.map((player, seat) => this.#player(player, seat));
    this.find(".players").replaceChildren(...this.#players);
    this.#listen();
  }

  add(frames) {
    for (const frame of frames) this.timeline.add({ ...frame, caption: this.named(frame.caption ?? "") });
    this.slider.max = this.timeline.last;
    this.moves.grow();
    this.chart.redraw();
    if (this.playing) this.#wake();
  }

  /** Add what the bots noted, or a review. */
  comment(commentary) {
    this.comments.add(commentary);
    this.chart.addEstimates(commentary);
    this.moves.mark(commentary.turning_points.map(([ply]) => ply));
    this.show(this.ply);
  }

  /** Go to a ply at the reader's wish, which stops playback. */
  seek(ply) {
    this.play(false);
    this.show(ply);
  }

  show(wanted) {
    const ply = Math.max(0, Math.min(this.timeline.last, wanted));
    const frame = this.timeline.frames[ply];
    const calm = !this.playing || this.speed.value <= FASTEST_ANIMATED;
    const animate = calm && Math.abs(ply - this.ply) === 1;
    this.moves.show(ply); // First: it measures, which would lay out all that had changed.
    this.ply = this.slider.value = this.root.dataset.ply = ply;
    this.board.draw(this.timeline.scene(ply), { text: frame.text, animate });
    if (ply) this.board.follow(frame.scene);
    this.chart.show(ply);
    this.comments.show(ply);
    this.slider.style.setProperty("--done", `${(100 * ply) / (this.timeline.last || 1)}%`);
    this.find(".counter").textContent = `${ply} / ${this.timeline.last}`;
    this.find(".caption").textContent = frame.caption;
    this.#players.forEach((row, seat) => {
      row.classList.toggle("to-move", frame.to_move?.includes(seat) ?? false);
      row.querySelector("time").textContent = showSeconds(this.timeline.clocks[ply][seat]);
      row.querySelector("b").textContent = frame.points ? showNumber(frame.points[seat]) : "";
    });
    this.onshow();
  }

  play(on) {
    if (on === this.playing) return;
    this.playing = on;
    this.root.classList.toggle("playing", on);
    this.find("[data-do=play]").ariaLabel = on ? "Pause" : "Play";
    cancelAnimationFrame(this.timer);
    if (!on) return this.onshow();
    if (this.ply === this.timeline.last && !this.live) this.show(0);
    this.#due = performance.now();
    this.#tick();
  }

  /** Playback follows the clock, and skips plies where the screen cannot keep up. */
  #tick() {
    const interval = MILLISECONDS_A_PLY / this.speed.value;
    const now = performance.now();
    // Time in a hidden tab, or spent waiting for frames, is not caught up.
    if (now - this.#due > 250) this.#due = now;
    if (now >= this.#due && this.ply < this.timeline.last) {
      const plies = 1 + Math.floor((now - this.#due) / interval);
      this.#due += plies * interval;
      this.show(this.ply + plies);
    }
    if (this.ply < this.timeline.last) this.#wake();
    else if (!this.live) this.play(false);
  }

  #wake() {
    cancelAnimationFrame(this.timer);
    this.timer = requestAnimationFrame(() => this.#tick());
  }

  #player({ name, note = "", link = "" }, seat) {
    const label = link ? element("a", { href: link }, name) : element("span", {}, name);
    label.className = "name";
    label.title = name;
    const rest = [element("small", {}, note), element("time", { title: "Time used" }), element("b")];
    return element("li", {}, swatch(seat), label, ...rest);
  }

  #changeSpeed(by) {
    const index = this.speed.selectedIndex + by;
    if (this.speed.options[index]) this.speed.selectedIndex = index;
  }

  #listen() {
    const actions = {
      first: () => this.seek(0),
      back: () => this.seek(this.ply - 1),
      play: () => this.play(!this.playing),
      next: () => this.seek(this.ply + 1),
      last: () => this.seek(this.timeline.last),
    };
    const keys = {
      Home: actions.first,
      ArrowLeft: (event) => this.seek(this.ply - (event.shiftKey ? 10 : 1)),
      " ": actions.play,
      ArrowRight: (event) => this.seek(this.ply + (event.shiftKey ? 10 : 1)),
      End: actions.last,
      "+": () => this.#changeSpeed(1),
      "=": () => this.#changeSpeed(1),
      "-": () => this.#changeSpeed(-1),
    };
    for (const [name, action] of Object.entries(actions)) {
      this.find(`[data-do=${name}]`).onclick = action;
    }
    this.slider.oninput = () => this.seek(this.slider.valueAsNumber);
    document.onkeydown = (event) => {
      const pressing = event.key === " " && event.target.matches("button:not([data-do]), summary");
      const panning = event.key.startsWith("Arrow") && event.target.matches(".board.zoomed");
      const typing = event.target.matches("input:not([type=range]), select");
      const modified = event.ctrlKey || event.metaKey || event.altKey;
      if (!keys[event.key] || pressing || panning || typing || modified || event.defaultPrevented) return;
      event.preventDefault();
      keys[event.key](event);
    };
  }
}
