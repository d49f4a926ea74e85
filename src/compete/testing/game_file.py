"""The conformance checks for a game's file, in words for its author. This runs in the sandbox."""

import re
from contextlib import suppress
from inspect import getfile, getsourcelines
from pathlib import Path
from random import Random

from compete.platform.errors import InputError
from compete.platform.game import Game, State, usual_seats
from compete.platform.game_files import game_in
from compete.platform.game_modules import describe_error, place, raised_at
from compete.platform.registry import with_options
from compete.platform.values import Json
from compete.testing.conformance import check_game
from compete.testing.contracts import Contract, ContractError

_METHODS = {
    Contract.OPTIONS: "__init__",
    Contract.SETUP: "setup",
    Contract.START: "start",
    Contract.TO_MOVE: "to_move",
    Contract.LEGAL_MOVES: "legal_moves why_illegal random_move",
    Contract.ILLEGAL_MOVES: "why_illegal legal_moves",
    Contract.NOTATION: "parse_move format_move",
    Contract.RESOLVE: "resolve",
    Contract.CHANCE: "resolve",
    Contract.COPIES: "copy",
    Contract.EVENTS: "resolve apply",
    Contract.REDACT: "redact",
    Contract.REPLICAS: "redact apply",
    Contract.SECRETS: "redact view",
    Contract.VIEWS: "view",
    Contract.SAMPLE: "sample",
    Contract.FORFEITS: "forfeit to_move",
    Contract.ENDING: "to_move",
    Contract.RANKS: "ranks",
    Contract.NUMBERS: "points value gauges",
    Contract.PICTURES: "scene view text describe",
    Contract.LEARNING: "all_moves observation observation_of",
    Contract.CLICKS: "scene",
}
"""The methods to look at when a contract is broken. For one not listed, that is `apply`."""


def report(folder: str, options: Json, **checks: int) -> dict[str, str]:
    """Give the game's name, and what its rules got wrong. `checks` are for `check_game`."""
    try:
        game = with_options(game_in(Path(folder)), options)
    except InputError as error:
        return {"game": "", "problem": str(error)}
    try:
        check_game(game, **checks)
    except ContractError as error:
        if (cause := error.__cause__) and raised_at(cause):
            # Most likely a plain bug, so the contract that was being checked comes last.
            raised = error.detail.replace(repr(cause), describe_error(cause))
            problem = f"{raised}\nThat was during the check that {error.contract}."
            return {"game": game.name, "problem": problem}
        return {"game": game.name, "problem": f"{error}{_places(game, error)}"}
    except Exception as error:
        return {"game": game.name, "problem": f"The rules failed: {describe_error(error)}."}
    return {"game": game.name, "problem": ""}


def _places(game: Game, error: ContractError) -> str:
    """Point to the author's own methods that bear on a broken contract."""
    owners: list[Game | State] = [game]
    with suppress(Exception):
        owners.append(game.start(game.setup(usual_seats(game), Random(0))))
    names = _METHODS.get(Contract(error.contract), "apply").split()
    names += re.findall(
        r"\b(resolve_deal|random_move|sample|value|gauges|text|scene)\b", error.detail
    )
    places = [
        f"\nLook at {name}() in {where}."
        for name in dict.fromkeys(names)
        for owner in owners
        if (code := getattr(getattr(owner, name, None), "__code__", None))
        and (where := place(code.co_filename, code.co_firstlineno))
    ]
    if error.contract == Contract.DECLARATION or not places:
        kind = type(owners[0 if error.contract == Contract.DECLARATION else -1])
        with suppress(OSError, TypeError):
            where = place(getfile(kind), getsourcelines(kind)[1])
            return f"\nLook at {kind.__name__} in {where}." * bool(where)
    return "".join(places)
