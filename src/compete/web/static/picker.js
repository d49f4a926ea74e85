"use strict";

/**
 * Turns clicks on a scene into one move.
 *
 * A shape's `moves` are places in `turn.moves`. Each click keeps the moves that every shape
 * clicked so far names. A shape with a `part` sets one element of a move that is a list.
 */
class Picker {
  #turn = null;
  #clicked = [];
  #parts = new Map();

  constructor(board, panel, send) {
    this.board = board;
    this.send = send;
    this.hint = panel.querySelector(".hint");
    this.list = panel.querySelector(".choices");
    this.menu = document.body.appendChild(element("div", { className: "menu card" }));
    board.svg.onclick = (event) => this.#click(event.target.closest("[data-id]")?.shape);
    board.svg.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      this.#click(event.target.shape);
    };
    onkeyup = (event) => event.key === "Escape" && this.#turn && this.offer(this.#turn);
  }

  /** Start choosing afresh, or stop if there is no turn. */
  offer(turn) {
    this.#turn = turn;
    this.#clicked = [];
    this.#parts.clear();
    if (turn) this.board.draw(turn.scene, { text: turn.text, animate: true });
    this.#mark();
  }

  /** The places of the moves that the clicks so far allow, or null before the first. */
  get #left() {
    if (!this.#clicked.length) return null;
    const [first, ...rest] = this.#clicked.map((shape) => new Set(shape.moves));
    return new Set([...first].filter((move) => rest.every((named) => named.has(move))));
  }

  #click(shape) {
    if (!this.#turn) return;
    if (shape?.part) return this.#setPart(shape);
    const left = this.#left;
    if (!shape?.moves || shape === this.#clicked.at(-1)) this.#clicked = [];
    else if (left && shape.moves.some((move) => left.has(move))) this.#clicked.push(shape);
    else this.#clicked = [shape];
    this.#mark();
    if (this.#left?.size === 1) this.send({ move: this.#turn.moves[[...this.#left][0]][0] });
  }

  #setPart(shape) {
    this.#parts.set(shape.part[0], shape);
    this.#mark();
    const length = 1 + Math.max(...this.#turn.scene.map((each) => each.part?.[0] ?? -1));
    const wanted = new Set(this.#turn.scene.filter((each) => each.part).map(({ part }) => part[0]));
    if (this.#parts.size < wanted.size) return;
    this.send({ move: Array.from({ length }, (_, at) => this.#parts.get(at)?.part[1] ?? null) });
  }

  #mark() {
    const left = this.#left;
    const parts = new Set(this.#parts.values());
    let narrowing = false;
    for (const node of this.board.nodes) {
      const { moves = [], part } = this.#turn ? node.shape : {};
      const kept = left ? new Set(moves.filter((move) => left.has(move))).size : 0;
      const narrows = kept > 0 && kept < left.size;
      const live = Boolean(moves.length || part);
      narrowing ||= narrows;
      node.classList.toggle("live", live);
      node.classList.toggle("chosen", (kept > 0 && !narrows) || parts.has(node.shape));
      node.classList.toggle("next", narrows);
      node.role = live ? "button" : null;
      if (live) node.tabIndex = 0;
      else node.removeAttribute("tabindex");
    }
    this.board.root.classList.toggle("choosing", Boolean(this.#turn));
    const stranded = left?.size > 1 ? this.#outOfReach(left) : [];
    const listed = [...(narrowing ? stranded : []), ...(this.#turn?.unnamed ?? [])];
    this.list.replaceChildren(...listed.map((place) => this.#button(place)));
    this.#openMenu(narrowing ? [] : stranded);
    this.hint.textContent = this.#advice(narrowing);
  }

  /** The last choice is made beside the shape that was clicked. */
  #openMenu(places) {
    this.menu.replaceChildren(...places.map((place) => this.#button(place)));
    if (!places.length) return;
    const node = this.board.nodes.find((each) => each.shape === this.#clicked.at(-1));
    const { left, width, top, height } = node.getBoundingClientRect();
    const within = (at, size, room) => `${Math.max(8, Math.min(at, room - size - 8))}px`;
    this.menu.style.left = this.menu.style.top = 0;
    this.menu.style.left = within(left + width / 2 + 16, this.menu.offsetWidth, innerWidth);
    this.menu.style.top = within(top + height / 2 + 16, this.menu.offsetHeight, innerHeight);
    this.menu.firstChild.focus({ preventScroll: true });
  }

  /** The moves that no further click could single out, which therefore need buttons. */
  #outOfReach(left) {
    const further = this.#turn.scene
      .map(({ moves = [] }) => moves.filter((move) => left.has(move)))
      .filter((kept) => kept.length < left.size);
    const reached = new Set(further.flat());
    return [...left].filter((move) => !reached.has(move));
  }

  #advice(narrowing) {
    const scene = this.#turn?.scene ?? [];
    if (this.#clicked.length) return narrowing ? "Now click a dashed one." : "";
    if (scene.some((shape) => shape.part)) return "Click a choice for each piece.";
    return scene.some((shape) => shape.moves) ? "Click the board." : "";
  }

  #button(place) {
    const [move, label] = this.#turn.moves[place];
    return element("button", { type: "button", onclick: () => this.send({ move }) }, label);
  }
}
