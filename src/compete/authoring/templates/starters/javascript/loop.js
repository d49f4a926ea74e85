// Talks to the referee, in one line of JSON at a time. Your own code goes in bot.js.
const { choose } = require("./bot.js");

// Math.random() takes no seed, and with the referee's seed a match can be repeated.
let seed;
const match = { below: (limit) => (seed = (seed * 48271) % 2147483647) % limit };

// JavaScript would send 1.0 back as 1, which is another move. So copy a listed move's own text.
function textOf(line, key, index) {
  const scalar = /"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g;
  const quoted = JSON.parse(line.replace(scalar, (text) => JSON.stringify(text)));
  return JSON.stringify(quoted[`"${key}"`][index]).replace(scalar, (text) => JSON.parse(text));
}

function answer(line) {
  Object.assign(match, JSON.parse(line));
  if (match.type === "start") {
    seed = match.seed % 2147483647 || 1;
    return '{"protocol": 1}';
  }
  const key = match.legal_moves ? "legal_moves" : "sample_moves";
  const listed = match[key].map((move) => JSON.stringify(move));
  const text = JSON.stringify(choose(match.view, match[key], match) ?? null);
  const index = listed.indexOf(text);
  return `{"move": ${index < 0 ? text : textOf(line, key, index)}}`;
}

const lines = require("node:readline").createInterface({ input: process.stdin });
lines.on("line", (line) => process.stdout.write(answer(line) + "\n"));
