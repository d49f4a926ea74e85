import json
import os
import time
from pathlib import Path
from types import ModuleType, SimpleNamespace

import pytest
from played import random_match, store_run
from serving import SMALL, eventually, next_with, order, serving
from small_games import game_of

from compete import State, hookimpl
from compete.entrants.environment import Environment
from compete.platform.records import Fault
from compete.platform.registry import Registry
from compete.platform.store import rulings
from compete.referee.verify import disagreement
from compete.web.play import live
from compete.web.play.offers import offers

RISK = {"setup": "random", "max_rounds": "4"}
PICKY = """
from compete import Bot

class Picky(Bot):
    def __init__(self):
        assert self.seat != 2

    def choose(self, state):
        return state.random_move(self.seat, self.rng)
"""


def children():
    """The processes that this one has started and not yet ended."""
    found = set()
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            parent = stat.read_text().rpartition(")")[2].split()[1]
        except OSError:
            continue
        if int(parent) == os.getpid():
            found.add(stat.parent.name)
    return found


def test_an_illegal_or_stale_move_is_refused_and_asked_for_again(server):
    address = server.start(order("", "random"))
    with server.follow(address) as updates:
        turn = next_with(updates, "turn")["id"]
        for wrong in ({"move": [9, 9]}, {"move": None}, {"text": "middle"}, {"move": {"x": 1}}):
            assert server.post(f"{address}/move", {"turn": turn, **wrong})[0] == 400
        assert server.post(f"{address}/move", {"turn": turn, "text": "3,3"})[0] == 200
        assert server.post(f"{address}/move", {"turn": turn, "text": "0,0"})[0] == 400
        server.post(f"{address}/resign")
        assert next_with(updates, "ending")["reasons"] == ["human resigned"]
    [match] = server.stored()
    assert [each.move for each in match.log if each.seat == 0] == [(3, 3)]
    assert (match.winner, match.rated, match.seats[0].fault) == ("random", False, None)


def test_a_page_that_reconnects_gets_only_the_frames_that_it_lacks(arena):
    with serving(arena, rated=True) as server:
        address = server.start(order("random", "random"))
        with server.follow(address) as updates:
            frames = [frame for update in updates for frame in update["frames"]]
        with server.follow(address, **{"Last-Event-ID": "3"}) as updates:
            assert next(updates)["frames"] == frames[3:]
        [match] = server.stored()
    assert (len(frames), match.rated) == (match.plies + 1, True)


def test_a_person_is_never_sent_another_seats_cards(server):
    def cards(*bots):
        address = server.start(order(*bots, game="risk", options=RISK))
        seen = set()
        with server.follow(address) as updates:
            for update in updates:
                scenes = [frame["scene"] for frame in update["frames"]]
                if turn := update["turn"]:  # It never attacks, so it never draws a card.
                    scenes.append(turn["scene"])
                    moves = [move for move, _ in turn["moves"]]
                    move = ["end"] if ["end"] in moves else moves[0]
                    server.post(f"{address}/move", {"turn": turn["id"], "move": move})
                shapes = [shape for scene in scenes for shape in scene if isinstance(shape, dict)]
                seen |= {shape["title"] for shape in shapes if " card" in shape.get("title", "")}
        return seen

    assert any(" card: " in title for title in cards("random", "random", "random"))
    assert cards("", "random", "random") == {"A hidden card"}


def test_bad_orders_are_refused_with_their_cause(server, arena):
    arena.drop("typo.py", "raise KeyError('SECRET')")
    path = str(arena.drop("__kept/ada.py", ""))
    named = order("", "random") | {"seats": [{"name": "random"}, {"bot": "random"}]}
    tuned = order("", "") | {"seats": [{}, {"bot": "random", "options": "depth=3"}]}
    causes = {
        "Unknown game": order("", "random", game="whist"),
        "Unknown bot 'nobody'": order("", "nobody"),
        f"Unknown bot '{path}'": order("", path),
        "cannot be played with 3 seats": order("", "", ""),
        "size must be a whole number": order("", "", options={"size": "99"}),
        "cannot share a screen": order("", "", game="risk", options={}),
        "is the name of a bot": named,
        "option 'depth'": tuned,
        "typo did not load": order("", "typo"),
        "cannot be read": {"game": 3},
    }
    for cause, bad in causes.items():
        status, reply = server.post("/play", bad)
        assert (status, cause in reply["error"]) == (400, True), reply
        assert "SECRET" not in reply["error"]
    assert server.stored() == []


def test_a_page_may_name_only_the_files_that_were_allowed(arena, monkeypatch):
    monkeypatch.chdir(arena.folder)
    Path("notes").write_text("SECRET")
    Path("tiny.map").write_text(
        "[Continents]\nAll=1\n[Territories]\nA,1,1,All,B,C\nB,9,1,All,A\nC,5,9,All,A"
    )
    with serving(arena, files=["tiny.map"]) as server:
        for name in ("notes", " notes", "./notes", str(arena.folder / "notes"), "~/x", "gone.txt"):
            for bad in (
                order("", "", options=SMALL | {"openings": name}),
                order("", "") | {"seats": [{}, {"bot": "random", "options": f"book={name}"}]},
            ):
                status, reply = server.post("/play", bad)
                assert (status, "--allow-file" in reply["error"]) == (400, True)
        server.start(order("", "random", game="risk", options={"map": "tiny.map"}))


def test_matches_are_capped_and_a_restart_takes_its_own_place(arena):
    with serving(arena, most_matches=1) as server:
        address = server.start(order("", ""))
        with server.follow(address) as updates:
            next_with(updates, "turn")
            assert server.post("/play", order("", ""))[0] == 503
            status, reply = server.post(f"{address}/restart")
            assert next_with(updates, "ending")["verdict"] == "Abandoned"
        assert (status, server.get(reply["address"])[0]) == (200, 200)
        eventually(lambda: server.post("/play", order("", ""))[0] == 200)  # Nobody watches it.
        assert server.stored() == []


def test_a_match_that_no_page_shows_is_kept_until_its_place_is_needed(arena, monkeypatch):
    before, now = children(), time.monotonic
    with serving(arena, most_matches=2) as server:
        address = server.start(order("", "random"))
        with server.follow(address) as updates:
            turn = next_with(updates, "turn")["id"]
        bots = children() - before
        monkeypatch.setattr(live, "time", SimpleNamespace(monotonic=lambda: now() + 86_400))
        with server.follow(server.start(order("", ""))) as other:
            next_with(other, "turn")
            assert server.post(f"{address}/move", {"turn": turn, "text": "3,3"})[0] == 200
            assert bots & children()
            eventually(lambda: server.post("/play", order("", ""))[0] == 200)
        with server.follow(address) as updates:
            assert next_with(updates, "ending")["verdict"] == "Abandoned"
        eventually(lambda: not bots & children())
        assert server.stored() == []


def test_a_program_is_offered_only_for_its_game(arena):
    arena.drop("pbrain-tiny", "#!/bin/sh\n").chmod(0o755)
    arena.drop("engine/bot.toml", 'command = ["sh"]\nprotocol = "piskvork"')
    arena.drop("any/bot.toml", 'command = ["sh"]')
    offered = {
        game["name"]: [bot["name"] for bot in game["bots"] if bot["dropped"]]
        for game in offers(Environment(bots=arena.bots))
    }
    assert (offered["gomoku"], offered["risk"]) == (["any", "engine", "pbrain-tiny"], ["any"])


def test_a_bot_is_offered_whatever_the_case_of_its_game_and_its_blank_lines(arena):
    arena.drop("loud.py", b"\n" * 200_000 + b"class Loud:\n    game = 'RPSLS'\n")
    offered = [
        game["name"]
        for game in offers(Environment(bots=arena.bots))
        if "loud" in [bot["name"] for bot in game["bots"]]
    ]
    assert offered == ["rpsls"]


def test_a_refusal_names_the_field_that_is_wrong(server, arena):
    arena.drop("typo.py", "(")
    seated = lambda *seats: order() | {"seats": seats}  # noqa: E731
    for field, cause, bad in [
        ("option size", "a whole number", order("", "", options={"size": "1 5"})),
        ("options", "does not fit", order("", "", options={"size": "3"})),
        ("seats", "share a screen", order("", "", game="risk", options={})),
        ("seat 0", "name of a bot", seated({"name": "random"}, {})),
        ("seat 1", "option 'depth'", seated({}, {"bot": "random", "options": "depth=3"})),
        ("seat 0", "did not load", order("typo", "")),
    ]:
        reply = server.post("/play", bad)[1]
        assert (reply["field"], cause in reply["error"]) == (field, True), reply


def play_on(match, ply):
    mover = next((each.seat for each in match.log if each.ply > ply), 0)
    seats = [{} if seat == mover else {"bot": "random"} for seat in range(len(match.seats))]
    return {"game": match.game, "seats": seats, "start": {"match": match.id, "ply": ply}}


def test_a_match_played_on_keeps_its_start_is_unrated_and_verifies(arena):
    game = Registry().game("risk", RISK)
    match = arena.play("risk", bots=["random"] * 3, options=RISK, matches=1, seed=1)[0]
    drawn = next(at for at, event in enumerate(match.events, start=1) if "cards" in event)
    with serving(arena, rated=True) as server:
        for ply, cause in ((drawn, f"From ply {drawn} on"), (9999, "no ply"), (-1, "no ply")):
            assert cause in server.post("/play", play_on(match, ply))[1]["error"]
        address = server.start(play_on(match, drawn - 1))
        with server.follow(address) as updates:
            assert ["end"] in [move for move, _ in next_with(updates, "turn")["moves"]]
            server.post(f"{address}/resign")
            next_with(updates, "ending")
        again = server.stored()[-1]
    assert again.events[: drawn - 1] == match.events[: drawn - 1]
    assert (again.rated, again.seat_of("human").forfeit_ply, disagreement(game, again)) == (
        False,
        drawn,
        None,
    )


def test_a_match_played_on_meets_fresh_chance_and_can_be_played_on_again(server, arena):
    game = Registry().game("rpsls", {"rounds": 40})
    arena.play("rpsls", bots=["random"] * 2, options={"rounds": 40}, matches=1)
    for ply in (10, 15, 5, 0):
        before = server.stored()[-1]
        bots = play_on(before, ply) | {"seats": [{"bot": "random"}] * 2}
        with server.follow(server.start(bots)) as updates:
            next_with(updates, "ending")
        after = server.stored()[-1]
        assert after.events[:ply] == before.events[:ply]
        assert after.events[ply:] != before.events[ply:]
        assert disagreement(game, after) is None


def test_a_bot_that_fails_to_load_forfeits_after_the_plies_that_were_taken_over(server, arena):
    arena.drop("picky.py", PICKY)
    game = Registry().game("risk", RISK)
    [match] = arena.play("risk", bots=["random"] * 3, options=RISK, matches=1, seed=1)
    seats = [{"bot": bot} for bot in ("random", "random", "picky")]
    with server.follow(server.start(play_on(match, 2) | {"seats": seats})) as updates:
        next_with(updates, "ending")
    again = server.stored()[-1]
    assert (again.status, again.events[:2]) == ("finished", list(match.events[:2]))
    assert (again.seat_of("picky").fault, disagreement(game, again)) == (Fault.CRASH, None)


def test_a_void_match_is_not_played_on_from(server, store, gomoku):
    [match] = store_run(store, [random_match(gomoku, ["ada", "bob"])])
    rulings.void(store, match=match.id, reason="Late")
    assert "is void" in server.post("/play", play_on(match, 1))[1]["error"]


def test_only_an_installed_bot_reviews(server, arena, store, gomoku):
    store_run(store, [random_match(gomoku, ["ada", "bob"])])
    path = str(arena.drop("ada.py", ""))
    for bad in ({"bot": "ada"}, {"bot": path}, {"bot": "mcts:iterations=999999999"}, {"match": 2}):
        assert server.post("/reviews", {"match": 1, "bot": "random"} | bad)[0] == 400


def test_a_game_of_a_family_is_offered_when_asked_for_with_bots_that_can_play_it(server):
    pytest.importorskip("pyspiel")
    page = server.get("/play?game=openspiel/kuhn_poker")[1]
    game = json.loads(page.partition('type="application/json">')[2].partition("</")[0])["games"][-1]
    assert (game["name"], [bot["name"] for bot in game["bots"]]) == (
        "openspiel/kuhn_poker",
        ["random"],
    )
    assert "<option>openspiel/chess</option>" in page


class OneThrow(State):
    """A lone seat picks its score."""

    score = 0

    def to_move(self):
        return () if self.score else (0,)

    def legal_moves(self, seat):
        return [1, 7]

    def resolve(self, moves, rng):
        return moves[0]

    def apply(self, event):
        self.score = event

    def forfeit(self, seat):
        self.score = -1

    def ranks(self):
        return [1]

    def points(self):
        return [self.score]


def test_a_game_may_have_an_option_named_sides(arena):
    def with_a_die(self, sides=6):
        self.sides = sides

    kind = type(game_of(lambda seats: OneThrow(), seats=(1,), __init__=with_a_die))
    plugin = ModuleType("dice")
    plugin.compete_games = hookimpl(lambda: [kind])
    with serving(arena, plugins=[plugin]) as server:
        assert server.get(server.start(order("", game="small", options={})))[0] == 200


def test_a_person_who_plays_alone_is_told_their_points_and_not_that_they_won(arena):
    kind = type(game_of(lambda seats: OneThrow(), seats=(1,)))
    plugin = ModuleType("alone")
    plugin.compete_games = hookimpl(lambda: [kind])
    with serving(arena, plugins=[plugin]) as server:
        address = server.start(order("", game="small", options={}))
        with server.follow(address) as updates:
            server.post(f"{address}/move", {"turn": next_with(updates, "turn")["id"], "move": 7})
            assert next_with(updates, "ending")["verdict"] == "You scored 7"
