from hypothesis import given
from hypothesis import strategies as st

from compete.leaderboard.commentary import own_commentary
from compete.platform.notes import LARGEST_NOTE, LARGEST_TOTAL, bounded
from compete.platform.redaction import for_author, redacted
from compete.platform.values import encode
from compete.referee.in_bot.wire import read_json

NOTER = """
import numpy
from compete import Bot

class Noter(Bot):
    def choose(self, state):
        if state.round == 0:
            self.note(numpy.float32(0.25), depth=3)
            self.note(depth=4, line=[1, 2])
        if state.round == 2:
            self.note(350, plan=self, essay="SECRET" * 100_000)
        if state.round > 2:
            self.note(0.75, essay="x" * 1000)
        return 1
"""
LINES = """
import json, sys
for line in sys.stdin:
    is_start = json.loads(line)["type"] == "start"
    print(json.dumps({"protocol": 1} if is_start else {"move": 1, "note": {"value": 1, "d": 2}}))
    sys.stdout.flush()
"""
BRAIN = """#!/bin/sh
x=0
while read word rest; do case $word in
  START) echo MESSAGE hello; echo OK;;
  BEGIN) for n in 1 2 3 4; do echo MESSAGE depth $n; done; echo DEBUG no; echo 0,0;;
  TURN) echo 9,9;;
esac; done
"""


def notes_of(match, bot):
    return match.notes.get(match.seats.index(match.seat_of(bot)), {})


def test_a_note_goes_with_its_move_is_bounded_and_is_private(arena):
    arena.drop("noter.py", NOTER)
    options = {"rounds": 600}
    [match] = arena.play("rpsls", bots=["noter", "random"], matches=1, options=options)
    notes = notes_of(match, "noter")
    assert (notes[1], 2 in notes) == ({"value": 0.25, "depth": 4, "line": [1, 2]}, False)
    assert notes[3]["value_not_from_0_to_1"] == 350 and len(encode(notes[3])) <= LARGEST_NOTE
    assert notes[600] == {"value": 0.75} and len(encode(notes)) < 1.1 * LARGEST_TOTAL
    assert [ply for ply, _, _ in own_commentary(match).turning_points] == [4]

    log = arena.json_here("replay", 1)["log"]
    assert [each["note"] for each in log[:4] if "note" in each] == [notes[1]]
    assert own_commentary(redacted(match)) is own_commentary(for_author(match, "random")) is None
    assert notes_of(for_author(match, "noter"), "noter") == notes


def test_a_program_notes_with_its_move_and_a_built_in_searcher_in_public(arena):
    arena.drop("lines/bot.toml", 'command = ["python3", "lines.py"]')
    arena.drop("lines/lines.py", LINES)
    bots = ["lines", "mcts:iterations=20"]
    [match] = arena.play("rpsls", bots=bots, matches=1, options={"rounds": 2})
    assert notes_of(match, "lines") == {1: {"value": 1, "d": 2}, 2: {"value": 1, "d": 2}}
    public = redacted(match)
    assert (notes_of(public, "lines"), notes_of(public, bots[1])[2]["iterations"]) == (
        {},
        20,
    )


def test_a_brains_last_messages_go_with_its_move(arena):
    arena.drop("pbrain-talker", BRAIN).chmod(0o755)
    options = {"size": 5, "openings": "none"}
    matches = arena.play("gomoku", bots=["pbrain-talker", "random"], matches=2, options=options)
    [opened] = [match for match in matches if match.seats[0].bot != "random"]
    assert opened.notes[0] == {1: {"message": "depth 2\ndepth 3\ndepth 4"}}


texts = st.text(st.characters(), max_size=20) | st.text('é\0"[', min_size=1).map(lambda s: s * 200)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts | st.builds(object),
    lambda inner: st.lists(inner) | st.dictionaries(texts | st.just("value"), inner),
    max_leaves=20,
)


@given(values)
def test_anything_makes_a_note_that_can_be_sent(anything):
    note = bounded(anything)
    assert len(encode(note)) <= LARGEST_NOTE and 0 <= note.get("value", 0) <= 1
    assert read_json(encode([1, 1, note]))[2] == note
