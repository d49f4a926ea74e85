"use strict";

/** The form for a new match. It remembers the last order for each game. */
class NewMatch {
  constructor({ games, person }) {
    this.person = person;
    this.form = document.getElementById("new");
    this.find = (selector) => this.form.querySelector(selector);
    for (const [index, radio] of this.form.querySelectorAll("[name=game]").entries()) {
      const card = radio.closest(".card");
      radio.onchange = () => this.#choose(games[index]);
      card.querySelector("button").onclick = () => {
        if (games[index] !== this.game) this.#choose(games[index]);
        this.#start(card);
      };
    }
    this.find("#show-more")?.addEventListener("click", () => {
      location.search = new URLSearchParams({ game: this.find("#more").value });
    });
    this.find("#count").onchange = () => this.#seat(this.#seatings(), this.find("#count").value);
    this.find("#rotate").onclick = () => {
      const seatings = this.#seatings();
      this.#seat([seatings.pop(), ...seatings]);
    };
    this.form.onsubmit = (event) => {
      event.preventDefault();
      this.#start();
    };
    const wanted = new URLSearchParams(location.search).get("game") ?? sessionStorage.game;
    this.#choose(games.find((game) => game.name === wanted) ?? games[0]);
  }

  #choose(game) {
    const last = JSON.parse(sessionStorage.getItem(`order ${game.name}`)) ?? {};
    this.game = game;
    for (const radio of this.form.querySelectorAll("[name=game]")) {
      radio.checked = radio.value === game.name;
    }
    const counts = game.seats.map((count) => new Option(`${count} seats`, count));
    this.find("#count").replaceChildren(...counts);
    this.find("#count").hidden = counts.length < 2;
    this.#seat(last.seats ?? [{ bot: "" }], last.seats?.length ?? game.usual);
    const fields = game.options.map((option) => this.#field(option, last.options?.[option.name]));
    this.find("#options").replaceChildren(...fields);
    this.find("#options").parentElement.hidden = !fields.length;
    this.find("#chosen").textContent = game.name;
    this.#clearProblem();
  }

  #usualBot(game) {
    return { bot: (game.bots.findLast((bot) => bot.usual) ?? game.bots.findLast((bot) => !bot.dropped))?.name ?? "" };
  }

  #order() {
    const fields = [...this.form.querySelectorAll("[data-option]")].filter(({ value }) => value);
    const options = Object.fromEntries(fields.map((field) => [field.dataset.option, field.value]));
    return { game: this.game.name, seats: this.#seatings(), options };
  }

  #seat(seatings, count = seatings.length) {
    const rows = Array.from({ length: count }, (_, seat) =>
      this.#row(seatings[seat] ?? this.#usualBot(this.game), seat),
    );
    this.find("#count").value = count;
    this.find("#seats").replaceChildren(...rows);
  }

  #row({ bot, options = "", name = "" }, seat) {
    const group = (label, dropped) => {
      const bots = this.game.bots.filter((each) => each.dropped === dropped);
      const choices = bots.map((each) => new Option(each.name, each.name));
      return choices.length ? element("optgroup", { label }, ...choices) : "";
    };
    const menu = element("select", { ariaLabel: `Seat ${seat}` }, new Option("A person", ""));
    menu.append(group("Dropped bots", true), group("Built-in bots", false));
    menu.value = bot;
    if (menu.selectedIndex < 0) menu.selectedIndex = 0;
    const text = element("input", { value: bot ? options : name, autocapitalize: "off" });
    const about = element("small");
    const explain = () => {
      text.placeholder = menu.value ? "Options: key=value" : `Name: ${this.person}`;
      text.ariaLabel = `Seat ${seat}: ${menu.value ? "options" : "name"}`;
      about.textContent = this.game.bots.find((each) => each.name === menu.value)?.about ?? "";
    };
    menu.onchange = () => {
      text.value = "";
      explain();
    };
    explain();
    const colour = swatch(seat);
    colour.style.background = paint(this.game.colours[seat], seatColour(seat));
    const side = element("span", { className: "side-name" }, colour, this.game.sides[seat] ?? `Seat ${seat}`);
    const row = element("li", {}, side, menu, text, about);
    row.dataset.field = `seat ${seat}`;
    return row;
  }

  #field({ name, about, value, choices, range, text }, last) {
    const field = choices.length
      ? element("select", {}, ...choices.map((choice) => new Option(choice, choice)))
      : element("input", { inputMode: range?.[0] >= 0 ? "numeric" : "text", autocapitalize: "off" });
    if (text) field.setAttribute("list", "files");
    field.dataset.option = name;
    field.value = last ?? value;
    const row = element("label", {}, element("span", {}, name), field, element("small", {}, about));
    row.dataset.field = `option ${name}`;
    return row;
  }

  #seatings() {
    return [...this.find("#seats").children].map((row) => {
      const [bot, text] = ["select", "input"].map((tag) => row.querySelector(tag).value);
      return bot ? { bot, options: text } : { bot, name: text };
    });
  }

  /** An error is shown in `place` if one is given, and otherwise at the field that it names. */
  async #start(place) {
    const buttons = this.form.querySelectorAll(".button");
    if (buttons[0].ariaDisabled) return;
    const order = this.#order();
    sessionStorage.game = order.game;
    sessionStorage.setItem(`order ${order.game}`, JSON.stringify(order));
    this.#clearProblem();
    const waiting = element("span", { className: "muted", role: "status" }, "Starting the bots…");
    (place?.querySelector(".actions") ?? this.find("#start").parentElement).append(waiting);
    for (const button of buttons) button.ariaDisabled = "true";
    try {
      location.assign((await post("/play", order)).address);
    } catch ({ message, field }) {
      const named = [...this.form.querySelectorAll("[data-field]")].find((each) => each.dataset.field === field);
      const problem = element("p", { className: "problem", id: "problem", role: "alert" }, message);
      (place ?? named ?? this.form).append(problem);
      const input = !place && named?.matches("li, label") && [...named.querySelectorAll("select, input")].findLast((each, at) => each.value || !at);
      if (input) {
        setAttributes(input, { "aria-invalid": true, "aria-describedby": "problem" });
        input.focus();
      }
      problem.scrollIntoView({ block: "nearest" });
    }
    waiting.remove();
    for (const button of buttons) button.ariaDisabled = null;
  }

  #clearProblem() {
    this.find(".problem")?.remove();
    this.find("[aria-invalid]")?.removeAttribute("aria-describedby");
    this.find("[aria-invalid]")?.removeAttribute("aria-invalid");
  }
}

addEventListener("DOMContentLoaded", () => {
  new NewMatch(JSON.parse(document.getElementById("offers").textContent));
});
