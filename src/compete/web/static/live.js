"use strict";

/** A match in progress: follows the server's updates, and sends a person's moves. */
class LiveMatch {
  #update = {};
  /** The turn that was last answered, so that a second click cannot answer the next one. */
  #answered = null;
  /** Whether the people have left the match to the bots. */
  #out;
  /** Why the page cannot follow the match now, if it cannot. */
  #cutOff = "";
  #gone = false;

  constructor({ address, players, colours, people, given }) {
    this.given = given;
    this.address = address;
    this.players = players;
    this.people = people;
    this.#out = !people.length;
    this.viewer = new Viewer(document.querySelector(".viewer"), { players, colours });
    this.panel = document.querySelector(".turn");
    this.find = (selector) => this.panel.querySelector(selector);
    this.picker = new Picker(this.viewer.board, this.panel, {
      send: (answer) => this.#send(answer),
      complain: (message) => this.#complain(message),
    });
    this.viewer.live = true;
    this.viewer.speed.value = people.length ? 4 : 2;
    this.viewer.onshow = () => this.#draw();
    this.#listen();
    this.updates = new EventSource(`${address}/updates`);
    this.updates.onmessage = (event) => this.#receive(JSON.parse(event.data));
    this.updates.onerror = () => this.#lose();
    this.updates.onopen = () => (this.#cutOff = "");
  }

  /** The browser connects again by itself, unless it was answered with an error. */
  async #lose() {
    this.#cutOff = "Reconnecting…";
    this.#draw();
    if (this.updates.readyState !== EventSource.CLOSED) return;
    const response = await fetch(this.address).catch(() => null);
    if (response?.ok) return location.reload();
    if (response?.status !== 404) return setTimeout(() => this.#lose(), 3000);
    this.#gone = true;
    this.#cutOff = "This match is gone";
    this.#complain("The server no longer has it. If it was finished, it is under Matches.");
    this.#draw();
  }

  #receive(update) {
    const { viewer } = this;
    const first = viewer.timeline.last < 0;
    const following = first || viewer.playing || viewer.ply === viewer.timeline.last;
    this.#update = update;
    if (update.ending) {
      this.updates.close();
      viewer.live = false;
      this.picker.end();
    }
    if (!update.frames.length) {
      if (update.ending && viewer.ply === viewer.timeline.last) viewer.play(false);
      return this.#draw();
    }
    viewer.add(update.frames);
    const forfeits = update.frames.flatMap((frame) => frame.forfeits ?? []).map(([seat]) => seat);
    this.#out ||= this.people.every((seat) => forfeits.includes(seat));
    if (this.people.some((seat) => forfeits.includes(seat))) return this.#skipToNow();
    if (!following) return viewer.show(viewer.ply);
    // A person's own move shows at once. Bots' moves come at a pace that can be followed.
    const own = update.frames[0].moves?.some(([seat]) => this.people.includes(seat));
    if (first && this.people.length) viewer.show(viewer.timeline.last);
    else if (first || viewer.ply < this.given) viewer.show(this.given); // Not the plies of a stored match.
    else viewer.show(viewer.ply + (own ? 1 : 0));
    if (viewer.ply < viewer.timeline.last || viewer.live) viewer.play(true);
  }

  #skipToNow() {
    this.viewer.show(this.viewer.timeline.last);
    this.viewer.play(this.viewer.live);
  }

  #draw() {
    const { turn, ending } = this.#update;
    const behind = this.viewer.ply < this.viewer.timeline.last;
    const open = turn && !behind && !this.#cutOff && turn.id !== this.#answered ? turn : null;
    this.picker.offer(open);
    this.panel.classList.toggle("open", Boolean(open));
    this.panel.dataset.turn = open?.id ?? "";
    this.find(".status").textContent = this.#status(open, behind);
    this.find("#latest").hidden = !behind;
    this.find(".typed").hidden = this.find("#resign").hidden = this.#out || Boolean(ending) || this.#gone;
    this.find("#restart").hidden = this.#gone;
    this.find("#restart").textContent = ending ? "Play again" : "Restart";
    this.find(".typed input").placeholder = open?.example ? `Or type, such as ${open.example}` : "";
    this.find("#replay").hidden = !ending?.replay;
    this.find("#replay").href = ending?.replay ?? "";
    this.find(".reasons").textContent = behind ? "" : (ending?.reasons.join("\n") ?? "");
  }

  #status(open, behind) {
    const { timeline, ply } = this.viewer;
    if (this.#cutOff) return this.#cutOff;
    if (this.#update.ending && !(behind && this.viewer.playing)) return this.#update.ending.verdict;
    if (timeline.last < 0) return "Starting…";
    if (open && this.people.length === 1) return "Your move";
    const seats = open ? [open.seat] : (timeline.frames[ply].to_move ?? []);
    return seats.length ? `${seats.map((seat) => this.players[seat].name).join(", ")} to move` : "";
  }

  async #send(answer) {
    const { turn } = this.#update;
    if (!turn || turn.id === this.#answered) return;
    this.#answered = turn.id;
    try {
      await post(`${this.address}/move`, { turn: turn.id, ...answer });
      this.#complain("");
      if ("text" in answer) this.find(".typed input").value = "";
    } catch (error) {
      this.#answered = null;
      this.#complain(error.message);
      this.picker.offer(null);
    }
    if (this.#update.turn?.id === turn.id) this.#draw();
  }

  #complain(message) {
    this.find(".problem").textContent = message;
  }

  #listen() {
    const complain = (error) => this.#complain(error.message);
    this.find(".typed").onsubmit = (event) => {
      event.preventDefault();
      this.#send({ text: this.find(".typed input").value });
    };
    this.find("#latest").onclick = () => this.#skipToNow();
    this.find("#resign").onclick = () => {
      const who = this.people.length > 1 && this.players[this.#update.turn?.seat];
      if (confirm(who ? `Resign for ${who.name}?` : "Resign this match?")) post(`${this.address}/resign`).catch(complain);
    };
    this.find("#restart").onclick = () => {
      if (!this.#update.ending && !confirm("Give up this match and start again? It will not be stored.")) return;
      post(`${this.address}/restart`).then((reply) => location.replace(reply.address), complain);
    };
  }
}

addEventListener("DOMContentLoaded", () => {
  new LiveMatch(JSON.parse(document.getElementById("live").textContent));
});
