import tracemalloc

import pytest

import compete

RANDOMS = {"bots": ["ash=random", "birch=random"], "bank": "60s"}


def test_every_stored_move_comes_with_the_state_before_it_and_its_result(arena):
    matches = arena.play("gomoku", options={"size": 4, "line": 3}, matches=2, **RANDOMS)
    arena.run("rpsls", options={"rounds": 3}, matches=1, **RANDOMS)
    found = list(compete.positions("gomoku", db=arena.db))
    assert [(p.match, p.bot, p.rank, p.move, list(p.state.stones)) for p in found] == [
        (match.id, seat.bot, seat.rank, played.move, [each.move for each in match.log[:n]])
        for match in matches
        for n, played in enumerate(match.log)
        for seat in [match.seats[played.seat]]
    ]
    rounds = [(p.state.round, p.seat) for p in compete.positions("rpsls", db=arena.db)]
    assert rounds == [(round_, seat) for round_ in range(3) for seat in (0, 1)]


def test_a_void_match_and_other_rules_are_left_out(arena, caplog):
    arena.run("rpsls", options={"rounds": 1}, matches=2, **RANDOMS)
    arena.json_here("void", "--match", 1, "--reason", "A mistake.")
    assert {p.match for p in compete.positions("rpsls", db=arena.db)} == {2}
    arena.sql("UPDATE pools SET version = 99")
    assert list(compete.positions("rpsls", db=arena.db)) == []
    assert "version 99" in caplog.text


def test_an_unknown_game_is_refused_at_once(arena):
    with pytest.raises(compete.InputError, match="Did you mean 'gomoku'"):
        compete.positions("gomuku", db=arena.db)


def test_memory_does_not_grow_with_the_matches(arena):
    def peak():
        tracemalloc.start()
        try:
            count = sum(1 for _ in compete.positions("rpsls", db=arena.db))
            return count, tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    arena.run("rpsls", options={"rounds": 300}, matches=2, **RANDOMS)
    peak()  # The first call fills caches.
    few, small = peak()
    arena.run("rpsls", options={"rounds": 300}, matches=18, **RANDOMS)
    many, large = peak()
    assert many == 10 * few
    assert large < 2 * small
