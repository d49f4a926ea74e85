"use strict";
// On a served replay: a bot's review, and a match against it from the ply on show.

addEventListener("replayready", ({ detail: viewer }) => {
  const form = document.querySelector(".study");
  const [menu, status, problem] = ["select", "[role=status]", ".problem"].map((each) => form.querySelector(each));
  const match = Number(form.dataset.match);

  const offer = (id, waiting, work) => {
    const button = form.querySelector(id);
    button.onclick = async () => {
      if (button.ariaDisabled) return;
      [button.ariaDisabled, status.textContent, problem.textContent] = ["true", `${menu.value} ${waiting}…`, ""];
      await work().catch((error) => (problem.textContent = error.message));
      [button.ariaDisabled, status.textContent] = [null, ""];
    };
  };

  offer("#review", "is going through the match", async () => {
    const review = await post("/reviews", { match, bot: menu.value });
    viewer.comment(review);
    if (review.turning_points.length) viewer.seek(review.turning_points.at(-1)[0]);
  });

  offer("#play-on", "is getting ready", async () => {
    const [own] = viewer.timeline.frames[viewer.ply].to_move ?? [];
    const seats = Array.from({ length: viewer.timeline.seats }, (_, seat) => (seat === own ? {} : { bot: menu.value }));
    const order = { game: form.dataset.game, seats, start: { match, ply: viewer.ply } };
    location.assign((await post("/play", order)).address);
  });
});
