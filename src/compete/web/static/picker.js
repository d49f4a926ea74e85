"use strict";

const MOST_BUTTONS_KEPT = 8;
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function middleOf(node) {
  const { left, top, width, height } = node.getBoundingClientRect();
  return [left + width / 2, top + height / 2];
}

/** Whether two nodes are at one spot, as a piece and its square are. */
function overlap(one, other) {
  const holds = (node, [x, y]) => {
    const { left, right, top, bottom } = node.getBoundingClientRect();
    return left <= x && x <= right && top <= y && y <= bottom;
  };
  return holds(one, middleOf(other)) || holds(other, middleOf(one));
}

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
  /** The labels of the buttons beside the board, with those that cannot be pressed just now. */
  #row = [];
  /** Whether the arrow keys play moves, as they do once a move is named Up, Down, Left or Right. */
  #steered = false;
  /** Whether the last choice was made by keyboard, so that the focus should go to the next. */
  #byKeyboard = false;
  /** The middle of the shape that had the focus last. */
  #focusedAt = null;

  constructor(board, panel, { send, complain }) {
    this.board = board;
    this.send = send;
    this.complain = complain;
    this.hint = panel.querySelector(".hint");
    this.list = panel.querySelector(".choices");
    this.menu = panel.appendChild(element("div", { className: "menu card" }));
    board.svg.onclick = (event) => this.#click(event.target.closest(".live, .refused")?.shape);
    board.svg.onkeydown = (event) => this.#press(event);
    board.root.addEventListener("focusin", ({ target }) => target.shape && (this.#focusedAt = middleOf(target)));
    addEventListener("pointerdown", () => (this.#byKeyboard = false));
    addEventListener("keydown", (event) => {
      this.#byKeyboard = !event.target.matches("input");
      if (event.key === "Escape") this.#startAgain();
    });
    addEventListener("keydown", (event) => this.#steer(event), { capture: true });
    dropRepeats({
      counts: (target) => target.closest(".board, .choices, .menu, .typed button"),
      isHarmless: (target) => this.#onlyPicksUp(target.closest(".live")?.shape),
    });
  }

  /** Let a person choose a move in this turn, or stop if there is none. */
  offer(turn) {
    const isSame = turn && turn.id === this.#turn?.id;
    if (!isSame) this.#turn = turn;
    if (turn && !isSame) this.#keepPlaces(turn.buttons.map((place) => turn.moves[place][1]));
    if (turn) this.#steered ||= Object.keys(DIRECTIONS).some((key) => this.#moveOfKey(key));
    if (turn) this.board.draw(this.#turn.scene, { text: turn.text, animate: true });
    if (isSame) this.#mark();
    else this.#startAgain();
  }

  /** Take the buttons away and give the arrow keys back, because the match is over. */
  end() {
    this.#row = [];
    this.#steered = false;
  }

  /** Keep each button where it was, unless a scene has gone on to a different set. */
  #keepPlaces(labels) {
    const all = [...new Set([...this.#row, ...labels])];
    const isSameSet = !this.#turn.scene.length || labels.some((label) => this.#row.includes(label));
    this.#row = isSameSet && all.length <= MOST_BUTTONS_KEPT ? all : labels;
  }

  #startAgain() {
    this.#clicked = [];
    this.#parts.clear();
    this.#mark();
  }

  /** The places of the moves that the clicks so far allow, or null before the first. */
  get #left() {
    if (!this.#clicked.length) return null;
    const [first, ...rest] = this.#clicked.map((shape) => new Set(shape.moves));
    return new Set([...first].filter((move) => rest.every((named) => named.has(move))));
  }

  /** The elements of the move that no click has set yet. */
  get #unset() {
    const all = new Set(this.#turn?.scene.filter(({ part }) => part).map(({ part }) => part[0]));
    return [...all].filter((at) => !this.#parts.has(at));
  }

  #click(shape) {
    if (!this.#turn) return;
    const last = this.#clicked.at(-1);
    const { moves = [], part, hint = last ? "" : "No move can be made there." } = shape ?? {};
    this.complain(moves.length || part ? "" : hint);
    if (part) return this.#setPart(shape);
    const isRepeat = String(moves) === String(last?.moves);
    const agrees = !isRepeat && !last?.popup && moves.some((move) => this.#left?.has(move));
    if (agrees || (last && this.#next().includes(shape))) this.#clicked.push(shape);
    // A click that gives up a choice may start another, but never plays a move.
    else if (!moves.length || isRepeat || (last && this.#isLoneMove(moves))) this.#clicked = [];
    else this.#clicked = [shape];
    this.#mark();
    const left = [...(this.#left ?? [])];
    if (left.length === 1 && !this.#next().length) this.send({ move: this.#turn.moves[left[0]][0] });
  }

  /** Whether these are just one move, with no popup to wait for. */
  #isLoneMove(moves) {
    return new Set(moves).size === 1 && !this.#hasPopups(moves);
  }

  /** Where a shape's only move is named at just one other spot, the shapes at that end of it. */
  #otherEnd(shape) {
    if (!this.#isLoneMove(shape.moves)) return [];
    const naming = this.board.nodes.filter((node) => node.shape.moves?.includes(shape.moves[0]));
    const clicked = naming.find((node) => node.shape === shape);
    const here = naming.filter((node) => overlap(node, clicked));
    const there = naming.filter((node) => !here.some((near) => overlap(node, near)));
    return there.every((node) => overlap(node, there[0])) ? there.map((node) => node.shape) : [];
  }

  #hasPopups(moves) {
    return this.#turn.scene.some((shape) => shape.popup && shape.moves?.some((move) => moves.includes(move)));
  }

  /** Whether a click on a shape would do no more than show where that piece can go. */
  #onlyPicksUp(shape) {
    return shape?.moves && !this.#clicked.length && this.#hasPopups(shape.moves);
  }

  #setPart(shape) {
    this.#parts.set(shape.part[0], shape);
    this.#mark();
    if (this.#unset.length) return;
    const length = 1 + Math.max(...this.#parts.keys());
    this.send({ move: Array.from({ length }, (_, at) => this.#parts.get(at)?.part[1] ?? null) });
  }

  /** The shapes whose click takes the choice further. */
  #next() {
    const [left, unset] = [this.#left, this.#unset];
    const end = this.#clicked.length === 1 ? this.#otherEnd(this.#clicked[0]) : [];
    if (end.length) return end;
    return (this.#turn?.scene ?? []).filter(({ moves = [], part, popup }) => {
      if (part) return popup ? part[0] === Math.min(...unset) : unset.includes(part[0]);
      if (!left) return moves.length > 0 && !popup;
      if (typeof popup === "string") return moves.length > 0 && popup === this.#clicked.at(-1).id;
      const kept = new Set(moves.filter((move) => left.has(move))).size;
      // A first click never passes over a popup, even if it leaves only one move.
      return kept > 0 && (kept < left.size || (popup && this.#clicked.length === 1));
    });
  }

  #mark() {
    const left = this.#left;
    const next = new Set(this.#next());
    const parts = new Set(this.#parts.values());
    for (const node of this.board.nodes) {
      const { shape } = node;
      const { moves = [], part, popup, hint } = this.#turn ? shape : {};
      const live = next.has(shape) || (!popup && Boolean(moves.length || part));
      const follows = typeof popup === "string";
      const agrees = !follows && !next.has(shape) && moves.some((move) => left?.has(move));
      node.classList.toggle("live", live);
      node.classList.toggle("refused", Boolean(hint) && !moves.length && !part);
      node.classList.toggle("shown", follows && !moves.length && this.#clicked.some(({ id }) => id === popup));
      node.classList.toggle("chosen", agrees || parts.has(shape) || (follows && shape === this.#clicked.at(-1)));
      node.classList.toggle("next", next.has(shape));
      node.role = live ? "button" : null;
      node.ariaLabel = live ? shape.title || shape.text || shape.id : null;
      if (live) node.tabIndex = -1;
      else node.removeAttribute("tabindex");
    }
    const begun = this.#clicked.length + parts.size > 0;
    this.board.root.classList.toggle("choosing", Boolean(this.#turn));
    this.board.root.classList.toggle("begun", begun);

    // The moves that no further click could single out need buttons.
    const reached = new Set([...next].flatMap((shape) => shape.moves ?? []));
    const unclickable = [...(left ?? [])].filter((move) => !reached.has(move));
    const cancel = element("button", { type: "button", onclick: () => this.#startAgain() }, "Cancel");
    const narrowed = [...(next.size ? unclickable : []).map((place) => this.#button(place)), cancel];
    this.list.replaceChildren(...(begun ? narrowed : this.#buttonsInPlace()));
    this.#openMenu(!next.size && unclickable.length > 1 ? unclickable : []);
    this.hint.textContent = this.#turn ? this.#advice([...next], begun) : "";
    this.#placeFocus(this.board.nodes.filter((node) => next.has(node.shape)));
  }

  #advice(next, begun) {
    const hint = next.find((shape) => shape.hint)?.hint || (begun ? "" : this.#turn.hint);
    if (hint) return hint;
    if (next.length) return begun ? "Now click one that is marked." : "Click one that is marked.";
    return this.menu.firstChild || this.#turn.buttons.length ? "Choose one." : "Type your move.";
  }

  /** The board is one stop for Tab, and the arrow keys move within it. */
  #placeFocus(nodes) {
    const stop = this.#nearest(nodes);
    if (stop) stop.tabIndex = 0;
    this.board.zoom.reveal(nodes, { all: this.#clicked.length > 0 || nodes[0]?.shape.popup });
    const first = this.menu.firstChild ?? stop ?? this.list.querySelector(":enabled");
    const isFree = document.activeElement.matches("body, .board *");
    if (this.menu.firstChild || (this.#byKeyboard && isFree)) first?.focus({ preventScroll: true });
  }

  /** The node nearest to where the focus last was, or else to the middle of the board. */
  #nearest(nodes) {
    const [x, y] = this.#focusedAt ?? middleOf(this.board.root);
    const distances = nodes.map(middleOf).map(([toX, toY]) => Math.hypot(toX - x, toY - y));
    return nodes[distances.indexOf(Math.min(...distances))];
  }

  #press(event) {
    if (event.key === "Enter" || event.key === " ") {
      this.#byKeyboard = true;
      if (!event.repeat) this.#click(event.target.shape);
    } else if (DIRECTIONS[event.key]) this.#moveFocus(event.target, DIRECTIONS[event.key]);
    else return;
    event.preventDefault();
  }

  #moveOfKey(key) {
    return this.#turn?.moves.find(([, label]) => `arrow${label}`.toLowerCase() === key.toLowerCase());
  }

  #steer(event) {
    const isElsewhere = event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey;
    if (!this.#steered || !DIRECTIONS[event.key] || isElsewhere) return;
    event.preventDefault();
    event.stopPropagation();
    if (!this.#turn || event.repeat) return;
    const found = this.#moveOfKey(event.key);
    if (found) this.send({ move: found[0] });
    else this.complain("No move can be made that way.");
  }

  /** To the nearest shape that lies that way, preferring one straight ahead. */
  #moveFocus(from, [dx, dy]) {
    const [x, y] = middleOf(from);
    const costs = this.board.nodes
      .filter((node) => node.classList.contains("next"))
      .map((node) => {
        const [toX, toY] = middleOf(node);
        const ahead = (toX - x) * dx + (toY - y) * dy;
        const aside = Math.abs((toX - x) * dy + (toY - y) * dx);
        return { node, ahead, cost: ahead + 3 * aside };
      });
    const [best] = costs.filter(({ ahead }) => ahead > 0.5).sort((a, b) => a.cost - b.cost);
    if (!best) return;
    [from.tabIndex, best.node.tabIndex] = [-1, 0];
    best.node.focus();
  }

  /** The last choice is made beside the shape that was clicked. */
  #openMenu(places) {
    this.menu.replaceChildren(...places.map((place) => this.#button(place)));
    if (!places.length) return;
    const [x, y] = middleOf(this.board.nodes.find((node) => node.shape === this.#clicked.at(-1)));
    const within = (at, size, room) => `${Math.max(8, Math.min(at, room - size - 8))}px`;
    this.menu.style.left = this.menu.style.top = 0;
    this.menu.style.left = within(x + 16, this.menu.offsetWidth, innerWidth);
    this.menu.style.top = within(y + 16, this.menu.offsetHeight, innerHeight);
  }

  #buttonsInPlace() {
    const open = [...(this.#turn?.buttons ?? [])];
    return this.#row.map((label) => {
      const at = open.findIndex((place) => this.#turn.moves[place][1] === label);
      return at < 0 ? element("button", { disabled: true }, label) : this.#button(open.splice(at, 1)[0]);
    });
  }

  #button(place) {
    const [move, label] = this.#turn.moves[place];
    return element("button", { type: "button", onclick: () => this.send({ move }) }, label);
  }
}
