"""A built-in bot's version must change whenever its play does, or two bots share one rating."""

from hashlib import sha256
from pkgutil import resolve_name
from random import Random

import pytest

from compete.bots import attrition, generic, gomoku, risk, rpsls
from compete.platform.bot import seat_bot
from compete.platform.values import clone, encode, freeze
from compete.plugins.attrition import Attrition
from compete.plugins.gomoku import Gomoku
from compete.plugins.risk import Risk
from compete.plugins.rpsls.rules import Rpsls

ENTRIES = {
    (entry.game, entry.name): entry
    for package in (attrition, generic, gomoku, risk, rpsls)
    for entry in package.compete_bots()
}
GAMES = {
    None: Gomoku(size=7, line=4),
    "attrition": Attrition(size=6, armies=(60, 90)),
    "gomoku": Gomoku(size=15),
    "risk": Risk(max_rounds=6),
    "rpsls": Rpsls(rounds=60),
}
# Work is fixed, and kept short for the bots that compute in floats: the last bits of a sum differ
# between processors, and a long search would sooner or later turn on them.
OPTIONS = {
    "mcts": {"iterations": 60},
    "threats": {"nodes": 200},
    "robot": {"kind": 13},
    "lstm": {"random_moves": 30, "train_at": (30,), "epochs": 60, "patience": 60, "window": 4},
}

# The start of each bot's version, and the digest of its play under that version.
RECORDED = {
    ("attrition", "greedy"): ("0b08bfa0", "711bda6b587f"),
    ("attrition", "walker"): ("603ded5f", "bd04da6b587f"),
    ("attrition", "hunter"): ("d4afa2a1", "cf9039e9cf2b"),
    ("attrition", "marshal"): ("87c7143f", "12c91a8e544d"),
    (None, "random"): ("0497a1d4", "582ef8c3c7fc"),
    (None, "mcts"): ("0edcaf0f", "4b7d0e797d54"),
    ("gomoku", "greedy"): ("8198f155", "821e7395db63"),
    ("gomoku", "alphabeta"): ("e6cbd326", "06ef20496176"),
    ("gomoku", "threats"): ("ac68bec1", "11479c2fb4ba"),
    ("risk", "aggressor"): ("34643043", "9b3c0f0bf7ca"),
    ("risk", "general"): ("e2dd1cab", "d05049a099b6"),
    ("rpsls", "nash"): ("679f94fa", "d1bc10bb36d1"),
    ("rpsls", "robot"): ("9da6feb4", "679d679d679d"),
    ("rpsls", "predictor"): ("1fd987f5", "ef70"),
    ("rpsls", "lstm"): ("60f9c988", "b3b0"),
}


def digest_of_play(entry, *, seed):
    """One match from seat 0, against random moves or, in rpsls, a pattern that can be learnt."""
    game, rng = GAMES[entry.game], Random(seed)
    state = game.start(game.setup(game.default_seats or 2, rng))
    kind, options = resolve_name(entry.target), OPTIONS.get(entry.name)
    bot = seat_bot(kind, seat=0, seed=seed, time_left=lambda: 1000.0, options=options)
    events = []
    while seats := state.to_move():
        moves = {seat: state.random_move(seat, rng) for seat in seats}
        if entry.game == "rpsls":
            moves[1] = (2, 5, 3)[state.round % 3]
        if 0 in seats:
            moves[0] = freeze(clone(bot.choose(state.copy())))
        events.append(state.resolve(moves, rng))
        bot.observe(events[-1])
        state.apply(events[-1])
    return sha256(encode(events)).hexdigest()[:4]


@pytest.mark.parametrize(("game", "name"), ENTRIES)
def test_a_built_in_bot_plays_as_it_did_when_it_got_its_version(game, name):
    entry = ENTRIES[game, name]
    if entry.extra:
        pytest.importorskip(entry.extra[1])
    seeds = [1] if name in ("lstm", "predictor") else [1, 2, 3]
    now = entry.version[:8], "".join(digest_of_play(entry, seed=seed) for seed in seeds)
    version, play = RECORDED.get((game, name), ("", ""))
    assert now[0] != version or now[1] == play, (
        f"{name} plays differently now. Give it a new version in its BotEntry."
    )
    assert now == (version, play), f"{name} has a new version. Record it: {(game, name)}: {now},"
