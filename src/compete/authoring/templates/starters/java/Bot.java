// A bot that plays by chance. Make it better. Print to System.err: stdout is the referee's.
class Bot {
    // view:  what you may see of the position.
    // moves: every legal move, or 16 of them if there are thousands. Any legal move is accepted.
    // match: "seat", "seats", "options", "setup", "events" and "time_left" (seconds).
    //
    // Read a value as view.get("board").get(0).number(), or with text(), truth(), isNull() and
    // size(). Loop over its `items` or `fields`, or print it. Make one with Json.parse("[1, 2]").
    Json choose(Json view, Json moves, Json match) {
        return moves.get(Loop.rng.nextInt(moves.size()));
    }
}
