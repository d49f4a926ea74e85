// Plays any game by chance, and knows none of its rules.
const lines = require("node:readline").createInterface({ input: process.stdin });
const answer = (value) => console.log(JSON.stringify(value));

// Math.random() takes no seed, and with the referee's seed a match can be repeated.
let seed;
const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;

lines.on("line", (line) => {
  const request = JSON.parse(line);
  if (request.type === "start") {
    seed = request.seed || 1;
    answer({ protocol: 1 });
  } else {
    const moves = request.legal_moves ?? request.sample_moves;
    answer({ move: moves[below(moves.length)] });
  }
});
