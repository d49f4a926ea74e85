import json
import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from risk_positions import random_events, ring_map, start

from compete import InputError
from compete.plugins.risk import Risk
from compete.plugins.risk.mapfile import MapError, parse_map, read_map

CONQUEST = """\
[Map]
image=isles.bmp
[Continents]
North Isles=2
Côte=0
[Territories]
High Moor,10,10,North Isles,Fen,Étang
Fen,50,10,North Isles,High Moor,Dunes
Dunes,50,60,Côte,Fen,Étang
Étang,10,60,Côte,Dunes
"""
DOMINATION = """\
; Four territories
name Isles
[files]
pic isles.png
[continents]
North_Isles 2 yellow
Côte 0
[countries]
1 High_Moor 1 10 10
2 Fen 1 50 10
3 Dunes 2 50 60
4 Étang 2 10 60
[borders]
1 2 4
2 1 3
3 2 4
4 3
"""


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "isles.map"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def test_both_formats_give_the_same_board():
    board = parse_map(CONQUEST)
    assert board == parse_map(DOMINATION)
    assert board.names == ("High Moor", "Fen", "Dunes", "Étang")
    assert board.neighbours == ((1, 3), (0, 2), (1, 3), (2,))
    assert board.continents == (("North Isles", 2, (0, 1)), ("Côte", 0, (2, 3)))
    assert board.counts() == {"continents": 2, "territories": 4, "borders": 4, "one_way": 1}


SAVINGS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "windows-1252": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "utf-16": lambda text: text.encode("utf-16"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "no final newline": str.rstrip,
    "blank lines": lambda text: text.replace("\n", "\n \n\n"),
    "padding": lambda text: re.sub(r"([,=\n\]\[ ])", " \\1\t", text),
    "trailing commas": lambda text: text.replace("\n", ",,\n"),
    "heading case": lambda text: re.sub(r"\[\w+\]", lambda found: found[0].upper(), text),
    "reference case": lambda text: text.replace(",Étang", ",éTANG").replace(",Côte", ",CÔTE"),
    "repeats": lambda text: text.replace(",Fen,", ",Fen,Fen,").replace("\n1 2 4", "\n1 2 2 1 4"),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("text", [CONQUEST, DOMINATION], ids=["conquest", "domination"])
def test_how_a_file_was_saved_changes_nothing(saved, text, saving):
    assert read_map(saved(SAVINGS[saving](text))) == parse_map(text)


@pytest.mark.parametrize(
    ("text", "old", "new", "message"),
    [
        (CONQUEST, "Moor,Dunes", "Moor,Dune", "line 8: unknown neighbour 'Dune'"),
        (
            CONQUEST,
            "Dunes,50",
            "FEN,50",
            "line 9: duplicate territory 'FEN', first given on line 8",
        ),
        (CONQUEST, "Côte=0", "north isles=0", "line 5: duplicate continent"),
        (CONQUEST, "60,Côte,Fen", "60,Cot,Fen", "line 9: unknown continent 'Cot'"),
        (CONQUEST, "Côte=0", "Côte=some", "line 5: the bonus of Côte must be a whole number"),
        (CONQUEST, "Côte=0", "Côte=-1", "line 5: the bonus of Côte must be 0 to 1000"),
        (CONQUEST, "Fen,50", "Fen,left", "line 8: a coordinate must be a number, not 'left'"),
        (CONQUEST, "Fen,Étang", "Fen", "line 10: Étang cannot be reached from High Moor"),
        (CONQUEST, "Côte,Dunes", "Côte", "line 10: High Moor cannot be reached from Étang"),
        (CONQUEST, "[Continents]", "", "has no [continents] section"),
        (CONQUEST, "[Territories]", "", "this is not a map"),
        (DOMINATION, "4 3\n", "4 3 9\n", "line 17: unknown neighbour 9"),
        (DOMINATION, "4 3\n", "7 3\n", "line 17: unknown country 7"),
        (DOMINATION, "3 Dunes", "2 Dunes", "line 11: duplicate country 2"),
        (DOMINATION, "3 Dunes", "3 Fen", "line 11: duplicate territory 'Fen'"),
        (DOMINATION, "Dunes 2", "Dunes 0", "line 11: unknown continent 0"),
        (DOMINATION, "Dunes 2 50 60", "Dunes", "line 11: a country is written"),
        (DOMINATION, "[borders]\n1 2 4\n2 1 3", "[borders]\n1 2\n2 1", "line 11: Dunes cannot be"),
    ],
    ids=lambda value: value[:24],
)
def test_a_broken_map_gets_its_line_and_cause(saved, text, old, new, message):
    with pytest.raises(InputError, match=r"isles\.map.*" + re.escape(message)):
        read_map(saved(text.replace(old, new)))


def test_a_map_may_have_a_thousand_territories_and_no_more(saved):
    assert len(read_map(saved(ring_map(1000))).names) == 1000
    with pytest.raises(InputError, match="line 1104: the map is too large"):
        read_map(saved(ring_map(1001)))


def test_a_continent_with_no_territories_pays_nobody(saved):
    state = start(map=str(saved(CONQUEST.replace("Côte=0", "Côte=0\nAtlantis=9"))))
    assert state.income(0) == 3


edits = st.tuples(st.integers(0, 200), st.integers(0, 9), st.text("[],=; _\n019-é\0²", max_size=4))


@settings(max_examples=300)
@given(st.sampled_from([CONQUEST, DOMINATION]), st.lists(edits, max_size=3))
def test_a_mangled_map_is_read_or_refused_with_a_cause(text, changes):
    for place, length, insertion in changes:
        text = text[:place] + insertion + text[place + length :]
    try:
        board = parse_map(text)
    except MapError as error:
        assert error.cause
        assert 0 <= error.line <= text.count("\n") + 1
    else:
        assert all(board.neighbours)
        assert len(board.continent_of) == len(set(board.names))


def test_a_one_way_border_is_crossed_one_way(saved):
    state = start(map=str(saved(CONQUEST)))
    state.owners, state.armies, state.turn = [0, 0, 0, 1], [2] * 4, 0
    assert (0, 3) in state.attacks()
    state.turn = 1
    assert state.attacks() == [(3, 2)]


def test_real_maps_load_with_their_counts_and_play_to_an_end(reference_data):
    folder = reference_data / "risk" / "maps"
    for name, counts in json.loads((folder / "expected.json").read_text()).items():
        state = start(3, map=str(folder / name))
        assert state.board.counts() == counts
        for _ in random_events(state, wild=0):
            pass
        assert len(state.playing) == 1, name


def test_an_edit_changes_the_fingerprint_but_another_encoding_does_not(saved):
    versions = [CONQUEST, CONQUEST.encode("utf-16"), CONQUEST.replace("Isles=2", "Isles=3")]
    first, recoded, edited = (Risk(map=str(saved(each))).fingerprint() for each in versions)
    assert first == recoded != edited


def test_a_replay_outlives_its_map_file(arena, saved):
    path = saved(DOMINATION)
    arena.run("risk", bots=["random"] * 3, matches=1, options={"map": str(path)})
    path.unlink()
    assert "High Moor" in arena.cli("replay", 1).stdout


def test_the_map_command_counts_a_good_map_and_explains_a_bad_one(arena, saved):
    counts = arena.json("risk", "map", saved(CONQUEST))
    assert counts == {"continents": 2, "territories": 4, "borders": 4, "one_way": 1}
    broken = saved(CONQUEST.replace("Moor,Dunes", "Moor,Dune"))
    assert "line 8: unknown neighbour" in arena.cli("risk", "map", broken, status=2).stderr
