"use strict";

const ROW_HEIGHT = 28;
const SPARE_ROWS = 3;

/** The move list. Only the rows in sight exist, so a match's length costs nothing. */
class MoveList {
  #ply = 0;
  #marked = [];

  constructor(root, timeline, seek) {
    this.root = root;
    this.timeline = timeline;
    this.rows = element("ol");
    root.replaceChildren(this.rows);
    root.onscroll = () => this.#draw();
    // On the press: while a match plays, the list scrolls on before the button comes up again.
    root.onmousedown = (event) => {
      const row = event.target.closest("li");
      if (row) seek(row.value);
    };
    new ResizeObserver(() => this.show(this.#ply)).observe(root);
  }

  /** Make room for frames that were added. */
  grow() {
    this.rows.style.height = `${this.timeline.last * ROW_HEIGHT}px`;
  }

  /** Mark these plies as turning points. */
  mark(plies) {
    this.#marked = plies;
  }

  show(ply) {
    this.#ply = ply;
    const top = (ply - 1) * ROW_HEIGHT;
    const { scrollTop, clientHeight } = this.root;
    if (top < scrollTop || top + ROW_HEIGHT > scrollTop + clientHeight) {
      this.root.scrollTop = top - (clientHeight - ROW_HEIGHT) / 2;
    }
    this.#draw();
  }

  #draw() {
    const { scrollTop, clientHeight } = this.root;
    const first = Math.max(1, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const last = Math.min(this.timeline.last, (scrollTop + clientHeight) / ROW_HEIGHT + SPARE_ROWS);
    for (const row of [...this.rows.children]) if (row.value < first || row.value > last) row.remove();
    let next = this.rows.firstChild;
    for (let ply = first; ply <= last; ply++) {
      const row = next?.value === ply ? next : this.rows.insertBefore(this.#row(ply), next);
      row.ariaCurrent = ply === this.#ply ? "step" : null;
      row.classList.toggle("turning", this.#marked.includes(ply));
      next = row.nextSibling;
    }
  }

  #row(ply) {
    const { moves = [], forfeits = [], caption = "" } = this.timeline.frames[ply];
    const isBlank = !moves.length && !forfeits.length;
    return element(
      "li",
      { value: ply, title: caption, style: `top: ${(ply - 1) * ROW_HEIGHT}px` },
      element("span", { className: "number" }, ply),
      ...moves.map((move) => this.#move(...move)),
      ...forfeits.map(([seat, verb]) => this.#move(seat, verb, 0)),
      isBlank ? element("span", { className: "said muted" }, caption || "hidden") : "",
    );
  }

  #move(seat, text, seconds) {
    return element(
      "span",
      { className: "move" },
      swatch(seat),
      element("span", { className: "said" }, text),
      element("time", {}, showSeconds(seconds)),
    );
  }
}
