//! A bot that plays by chance. Make it better. Print with eprintln!: stdout is the referee's.
use crate::{Json, Rng};

#[derive(Default)]
pub struct Bot {
    // What you want to remember between moves.
}

impl Bot {
    /// view:  what you may see of the position.
    /// moves: every legal move, or 16 of them if there are thousands. Any legal move is accepted.
    /// game:  "seat", "seats", "options", "setup", "events" and "time_left" (seconds).
    ///
    /// Read a value as view["board"][0][2].number(), or with text(), truth() and is_null().
    /// Loop over its `items` or `keys`, or print it. Make one with Json::parse("[1, 2]").
    #[allow(unused_variables)]
    pub fn choose(&mut self, view: &Json, moves: &[Json], game: &Json, rng: &mut Rng) -> Json {
        moves[rng.below(moves.len())].clone()
    }
}
