import json
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from small_games import TicTacToe, game_of

from compete.platform.dialect import CHATTER, Briefing, ProtocolError
from compete.platform.records import Fault, Limits
from compete.platform.registry import Registry
from compete.referee.protocols.jsonl import MOST_LISTED, JsonLines

SCRIPT = """
    import json, sys
    {prelude}
    start = input()
    print('{{"protocol": 1}}')
    for line in sys.stdin:
        request = json.loads(line)
        moves = request["legal_moves"] or request["sample_moves"]
        answer = json.dumps({{"move": moves[0]}})
        {before_answer}
        print(answer)
"""


def drop_script(arena, name, *, prelude="", before_answer="", info=""):
    arena.drop(f"{name}/main.py", SCRIPT.format(prelude=prelude, before_answer=before_answer))
    arena.drop(f"{name}/bot.toml", f"command = [{sys.executable!r}, '-S', 'main.py']\n{info}")


def greeted(sent):
    briefing = Briefing(
        game=game_of(TicTacToe),
        setup={"seats": 2},
        seat=1,
        seats=2,
        seed=2**62 + 5,
        limits=Limits(move_time=0.1, bank=2),
        settings={"depth": 3},
    )
    dialect = JsonLines(briefing, lambda line: sent.append(json.loads(line)))
    dialect.greet()
    return dialect


def ready():
    dialect = greeted([])
    assert dialect.hear(b'\xef\xbb\xbf{"protocol": 1, "name": "ada"}') is None
    return dialect


def test_version_1_keeps_its_keys():
    dialect = greeted(sent := [])
    state = TicTacToe()
    state.apply(4)
    dialect.ask(state, events=[4], time_left=0.1, bank=2)
    assert sent == [
        {"type": "start", "protocol": 1, "game": "small", "rules_version": 1, "options": {}}
        | {"seat": 1, "seats": 2, "seed": 5, "move_time": 0.1, "bank": 2, "keeps_time": False}
        | {"info": {"depth": 3}, "setup": {"seats": 2}},
        {"type": "move", "time_left": 0.1, "bank": 2, "view": None, "events": [4]}
        | {"legal_moves": [0, 1, 2, 3, 5, 6, 7, 8]},
    ]


@pytest.mark.parametrize("name", ["gomoku", "rpsls", "risk", "attrition"])
def test_the_manual_names_every_key_of_each_view(name):
    game = Registry().game(name)
    view = game.start(game.setup(2, Random(0))).view(0)
    page = (Path(__file__).parents[3] / "docs" / "games" / f"{name}.md").read_text("utf-8")
    passage = page.partition("another language](../protocols.md)")[2].partition("\n#")[0]
    assert [key for key in view if f"`{key}`" not in passage and f'"{key}"' not in passage] == []


@pytest.mark.parametrize("count", [MOST_LISTED + 1, 10**30])
def test_moves_too_many_to_list_are_sampled_and_never_walked(count):
    class Endless(Sequence):
        def __len__(self):
            return count

        def __getitem__(self, index):
            raise AssertionError("the moves were walked")

    class Vast(TicTacToe):
        def legal_moves(self, seat):
            return Endless()

        def random_move(self, seat, rng):
            return rng.randrange(count)

    greeted(sent := []).ask(Vast(), events=[], time_left=1, bank=0)
    assert sent[1]["legal_moves"] is None
    assert len(set(sent[1]["sample_moves"])) == 16


@pytest.mark.parametrize("version", ["2", "true", '"1"'])
def test_another_version_is_refused(version):
    with pytest.raises(ProtocolError, match="of jsonl, and this referee speaks 1"):
        greeted([]).hear(b'{"protocol": %s}' % version.encode())


@pytest.mark.parametrize("line", ["[7, 7]", "thinking", '{"mvoe": 1}', '{"move": [7, 7]'])
def test_an_answer_without_a_move_is_quoted(line):
    with pytest.raises(ProtocolError) as error:
        ready().hear(line.encode())
    assert repr(line) in str(error.value)


PIECES = [b'{"move":', b"}", b"[", b"]", b"[" * 3000, b"1e999", b"9" * 5000, b'"\\ud800"', b"7"]


@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=3), max_size=6).map(b"".join))
def test_any_line_is_json_or_chatter_or_a_protocol_error(rest):
    for line in (rest, b'{"move":%s}' % rest):
        with suppress(ProtocolError):
            move = ready().hear(line)
            assert move is CHATTER or move == json.loads(line.removeprefix(b"\xef\xbb\xbf"))["move"]


def test_neither_hidden_cards_nor_the_seed_reach_a_program(arena):
    spy = """
        if "cards" in line: print(*(e for e in request["events"] if "cards" in e), file=sys.stderr)
        if start: start = print(start[:400], file=sys.stderr)
    """.strip()
    drop_script(arena, "spy", before_answer=spy)
    options = {"setup": "random", "max_rounds": 6}
    (match,) = arena.play(
        "risk", bots=["spy", "random"], seats=2, matches=1, options=options, seed=987654321
    )
    heard = match.seat_of("spy").output
    assert "'cards': [None]" in heard
    told = json.loads(heard[heard.index('"seed":') + 7 :].partition(",")[0])
    assert told not in (987654321, match.seed, match.seed % 2**31)


def test_a_specs_options_reach_a_program_with_the_types_of_its_info_table(arena):
    tell = "print(json.loads(start)['info'], file=sys.stderr)"
    drop_script(arena, "ada", before_answer=tell, info="[info]\ndepth = 1\nbook = 'a'\nfast = true")
    bots = ["a=ada:depth=4,book=7,style=wild", "random"]
    (match,) = arena.play("rpsls", bots=bots, matches=1, options={"rounds": 1})
    info = {"depth": 4, "book": "7", "fast": True, "style": "wild"}
    assert match.seat_of("a").output.strip() == str(info)


@pytest.mark.usefixtures("backend")
def test_a_program_forfeits_as_any_bot_does(arena):
    scripts = {
        "slow": ("import time; time.sleep(600)", Fault.TIMEOUT),
        "wild": ("answer = '{\"move\": 99}'", Fault.ILLEGAL_MOVE),
        "chatty": ("print('hmm')", Fault.PROTOCOL),
        "quitter": ("sys.exit('no more')", Fault.CRASH),
        "hungry": ("hoard = b'x' * (200 << 20); import time; time.sleep(600)", Fault.MEMORY),
    }
    for name, (before_answer, _) in scripts.items():
        drop_script(arena, name, before_answer=before_answer)
    limits = {"move_time": "1s", "bank": 0, "memory": "64M"}
    run = arena.run("rpsls", bots=[*scripts], against=["random"], matches=1, **limits)
    faults = {seat.bot: seat.fault for match in run.matches for seat in match.seats}
    assert faults == {"random": None} | {name: fault for name, (_, fault) in scripts.items()}


@pytest.mark.usefixtures("backend")
def test_a_program_that_cannot_start_or_greet_is_reported_once_and_left_out(arena):
    drop_script(arena, "banner", prelude="print('Welcome!')")
    drop_script(arena, "broken", prelude="import no_such_library")
    drop_script(arena, "silent", prelude="sys.stdout = open(1, 'w')")
    bots = ["banner", "broken", "silent", "random", "random"]
    run = arena.run("rpsls", bots=bots, options={"rounds": 1}, load_time="1s")
    reasons = {each.bot: each.reason.partition("\n")[0] for each in run.skipped}
    assert "printed 'Welcome!' where {\"protocol\": 1} was due" in reasons["banner"]
    assert "No module named 'no_such_library'" in reasons["broken"]
    assert "flush" in reasons["silent"]
    assert {seat.bot for match in run.matches for seat in match.seats} == {"random", "random#2"}
