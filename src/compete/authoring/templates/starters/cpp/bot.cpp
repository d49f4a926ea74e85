// A bot that plays by chance. Make it better. Print to std::cerr: stdout is the referee's.
#include "loop.hpp"

// view:  what you may see of the position.
// moves: every legal move, or 16 of them if there are thousands. Any legal move is accepted.
// match: "seat", "seats", "options", "setup", "events" and "time_left" (seconds).
//
// Read a value as view["board"][0][2].number(), or with text(), truth(), is_null() and size().
// Loop over its `items` or `keys`, and print its `source`. Make one with Json::parse("[1, 2]").
Json choose(const Json& view, const Json& moves, const Json& match) {
    return moves[rng() % moves.size()];
}
