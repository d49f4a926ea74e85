// Plays the first sign. It holds as many megabytes as its argument says, and makes garbage.
const kept = new Array(10 * Number(process.argv[2]));
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const start = JSON.parse(line).type === "start";
  for (let i = 0; !start && i < kept.length; i++) kept[i] = new Array(12_500).fill(0.5);
  console.log(JSON.stringify(start ? { protocol: 1 } : { move: 1 }));
});
