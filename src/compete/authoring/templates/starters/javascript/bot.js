// A bot that plays by chance. Make it better. Print with console.error: stdout is the referee's.

// view:  what you may see of the position.
// moves: every legal move, or 16 of them if there are thousands. Any legal move is accepted.
// match: seat, seats, options, setup, events, time_left (seconds), and below(n) for chance.
exports.choose = function (view, moves, match) {
  return moves[match.below(moves.length)];
};
