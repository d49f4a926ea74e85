"use strict";

/** The form for a new match. It remembers the last order for each game. */
class NewMatch {
  constructor({ games, person }) {
    this.person = person;
    this.form = document.getElementById("new");
    this.find = (selector) => this.form.querySelector(selector);
    for (const [index, radio] of this.form.querySelectorAll("[name=game]").entries()) {
      radio.onchange = () => this.#choose(games[index]);
    }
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
    this.find(".problem").textContent = "";
  }

  #seat(seatings, count = seatings.length) {
    const usual = this.game.bots.find((bot) => bot.usual) ?? this.game.bots[0];
    const rows = Array.from({ length: count }, (_, seat) =>
      this.#row(seatings[seat] ?? { bot: usual?.name ?? "" }, seat),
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
    return element("li", {}, colour, menu, text, about);
  }

  #field({ name, about, value, choices, range, text }, last) {
    const field = choices.length
      ? element("select", {}, ...choices.map((choice) => new Option(choice, choice)))
      : element("input", range ? { type: "number", min: range[0], max: range[1] } : {});
    if (text) field.setAttribute("list", "files");
    field.dataset.option = name;
    field.value = last ?? value;
    return element("label", {}, element("span", {}, name), field, element("small", {}, about));
  }

  #seatings() {
    return [...this.find("#seats").children].map((row) => {
      const [bot, text] = ["select", "input"].map((tag) => row.querySelector(tag).value);
      return bot ? { bot, options: text } : { bot, name: text };
    });
  }

  async #start() {
    const fields = [...this.form.querySelectorAll("[data-option]")].filter(({ value }) => value);
    const options = Object.fromEntries(fields.map((field) => [field.dataset.option, field.value]));
    const order = { game: this.game.name, seats: this.#seatings(), options };
    sessionStorage.game = order.game;
    sessionStorage.setItem(`order ${order.game}`, JSON.stringify(order));
    this.find("#start").disabled = true;
    try {
      location.assign((await post("/play", order)).address);
    } catch (error) {
      this.find(".problem").textContent = error.message;
    }
    this.find("#start").disabled = false;
  }
}

addEventListener("DOMContentLoaded", () => {
  new NewMatch(JSON.parse(document.getElementById("offers").textContent));
});
