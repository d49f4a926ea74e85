from collections import defaultdict

import pytest

import compete


@pytest.fixture
def book(arena):
    path = arena.folder / "book.txt"
    path.write_text("".join(f"{column}8\n" for column in "cdefghijkl"))
    return str(path)


def openings_by_pairing(matches):
    openings = defaultdict(list)
    for match in matches:
        openings[frozenset(seat.bot for seat in match.seats)].append(str(match.setup))
    return list(openings.values())


def test_every_pairing_plays_the_whole_book_in_one_order_before_any_repeats(arena, book):
    bots = ["greedy", "random", "mcts:iterations=1"]
    matches = arena.play("gomoku", bots=bots, matches=24, options={"openings": book}, seed=5)
    first, *others = openings_by_pairing(matches)
    assert others == [first, first]
    assert first[::2] == first[1::2]
    assert len(set(first[:20])) == 10
    assert first[20:] == first[:4]


def test_compare_plays_each_opening_once_from_each_side(arena, book):
    options = ["--game", "gomoku", "--option", f"openings={book}", "--matches", 8, "--jobs", 1]
    arena.cli("compare", "greedy", "random", *options, "--seed", 1)
    matches = [compete.replay(match.id, db=arena.db) for match in compete.matches(db=arena.db)]
    (openings,) = openings_by_pairing(matches)
    assert (len(openings), len(set(openings))) == (8, 4)
