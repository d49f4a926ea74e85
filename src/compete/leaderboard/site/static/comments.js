"use strict";

/** What the bots or a reviewer said of the ply on show, and the match's turning points. */
class Comments {
  /** By title, the latest last. */
  #all = new Map();

  constructor(root, seek) {
    this.root = root;
    this.seek = seek;
  }

  add(commentary) {
    const { title, summary, turning_points: points, remarks } = commentary;
    this.#all.delete(title);
    this.#all.set(title, Map.groupBy(remarks, ([ply]) => ply));
    const rows = points.map(([ply, seat, text]) => {
      const words = [element("b", {}, ply), swatch(seat), element("span", {}, text)];
      return element("li", {}, element("button", { value: ply, onclick: () => this.seek(ply) }, ...words));
    });
    this.root.hidden = false;
    this.root.querySelector(".summary").textContent = summary;
    this.root.querySelector("h2").hidden = !rows.length;
    this.root.querySelector("ol").replaceChildren(...rows);
  }

  show(ply) {
    if (this.root.hidden) return;
    const remarks = [...this.#all.values()].flatMap((byPly) => byPly.get(ply) ?? []);
    const rows = remarks.map(([, seat, text]) => element("p", {}, swatch(seat), element("span", {}, text)));
    this.root.querySelector(".remarks").replaceChildren(...rows);
    for (const button of this.root.querySelectorAll("button")) {
      button.ariaCurrent = Number(button.value) === ply ? "step" : null;
    }
  }
}
