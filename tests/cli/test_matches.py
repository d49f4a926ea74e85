"""`compete matches --json` reads few columns, and must still say what the whole matches do."""

import csv
import json

import pytest
from msgspec.structs import replace
from results import POOL, duel, stored, table

import compete
from compete.platform.records import Fault, Seat
from compete.platform.store import Store, rulings

ODD = 'Zoë "\U0001f600" \x7f\x9b\u202e\\'


@pytest.fixture
def varied(arena):
    """Two games with the same bots, an earlier version, a fault, a void and a withdrawal."""
    crashed = Seat(bot=ODD, rank=2, points=0.1 + 0.2, fault=Fault.CRASH, detail=ODD, moves=3)
    seats = [crashed, Seat(bot="ada", version="1111aaaa22", rank=1, points=7, moves=4)]
    three = replace(POOL, game="other", seats=3)
    with Store(arena.db, create=True) as store:
        stored([replace(duel("a", "b", 1), seats=seats, adjudication="Agreed.")], store=store)
        stored([duel("ada/2222bbbb33", f"bot{n % 3}", n % 2) for n in range(450)], store=store)
        stored([table(["ada/1111aaaa22", "bot1", "cy"], [1, 2, 3], pool=three)] * 2, store=store)
        rulings.void(store, match=5, run=None, reason="A slip.")
        rulings.withdraw(store, "bot2", reason="")
    return [match.summary() for match in compete.matches(db=arena.db)]


@pytest.mark.parametrize(
    ("flags", "ids"),
    [
        ([], range(1, 454)),
        (["--last", "3"], [451, 452, 453]),
        (["--faults"], [1]),
        (["--game", "other"], [452, 453]),
        (["--run", "2", "--with", "bot1", "--with", "ada", "--last", "2"], [447, 450]),
        (["--run", "9"], []),
    ],
)
def test_the_listing_agrees_with_the_matches(arena, varied, flags, ids):
    printed = arena.cli_here("matches", "--json", *flags).stdout
    assert json.loads(printed) == {"matches": [varied[id_ - 1] for id_ in ids]}
    assert printed.isascii()
    assert printed.removesuffix("\n").isprintable()


@pytest.mark.parametrize(("flags", "seats"), [([], 3), (["--run", "2"], 2), (["--run", "9"], 2)])
def test_csv_has_room_for_the_largest_table_listed(arena, varied, flags, seats):
    header, *rows = csv.reader(arena.cli_here("matches", "--csv", *flags).stdout.splitlines())
    assert header[-1] == f"seat_{seats - 1}_label"
    assert all(len(row) == len(header) for row in rows)


def test_an_empty_list_blames_the_flags_or_names_the_game_to_play(arena, varied):
    assert arena.cli_here("matches", "--run", 99).stdout == "No stored match fits these flags.\n"
    assert "run --game attrition" in arena.cli_here("matches", "--game", "attrition").stdout


def test_csv_agrees_with_the_matches(arena, varied):
    rows = list(csv.reader(arena.cli_here("matches", "--csv").stdout.splitlines()))[1:]
    for row, m in zip(rows, compete.matches(db=arena.db), strict=True):
        fields = m.id, m.game, m.pool.id, m.run, m.status, m.rated, m.played_at
        assert row[:7] == [str(each) for each in fields]
    assert rows[0][16:] == ["ada", "1111aaaa22", "1", "7", "", "ada@1111aaaa", *[""] * 6]


def test_a_summary_has_these_keys(varied):
    first = {"bot": ODD, "label": ODD, "rank": 2, "points": 0.1 + 0.2, "fault": "crash"}
    second = {"bot": "ada", "label": "ada@1111aaaa", "rank": 1, "points": 7, "fault": None}
    assert varied[0] == {
        "id": 1,
        "game": "made-up",
        "status": "finished",
        "moves": 7,
        "seats": [
            first | {"version": "", "detail": ODD},
            second | {"version": "1111aaaa22", "detail": ""},
        ],
        "rated": True,
        "reason": "",
        "adjudication": "Agreed.",
    }


def test_a_match_that_has_lost_its_seats_is_called_damaged(arena, varied):
    arena.sql("DELETE FROM seats WHERE match_id = 2")
    assert "Match 2 is damaged" in arena.cli_here("replay", 2, status=1).stderr
    listed = arena.json_here("matches")["matches"]
    assert listed[1]["seats"] == []
    assert listed[2:] == varied[2:]


def test_a_run_is_exported_whole_to_a_file_and_to_the_terminal(arena, varied):
    printed = arena.cli_here("export", "--run", 2).stdout
    arena.cli_here("export", "--run", 2, "-o", "run.jsonl")
    assert (arena.folder / "run.jsonl").read_text() == printed
    ids = [json.loads(line)["id"] for line in printed.splitlines()]
    assert ids == [id_ for id_ in range(2, 452) if id_ != 5]
