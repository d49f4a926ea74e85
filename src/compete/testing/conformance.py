"""`check_game`: which matches are tried, and what is asked of the `Game` itself."""

from collections.abc import Mapping, Sequence
from random import Random

from compete.platform.game import Game
from compete.platform.options import read_options
from compete.platform.values import clone, same
from compete.testing.contracts import Contract, ContractError, checking, require
from compete.testing.trial import Trial


def check_game(
    game: Game | type[Game],
    *,
    seats: int | None = None,
    matches: int = 3,
    seed: int = 0,
    max_plies: int = 100_000,
) -> None:
    """Try a game over seeded random matches, and raise `ContractError` at a broken contract.

    For each allowed number of seats, or for `seats` alone, it plays `matches` matches to their
    end, and then some in which seats forfeit. Pass an instance to try other options.
    """
    game = game() if isinstance(game, type) else game
    if matches < 1:
        raise ValueError(f"matches must be at least 1, not {matches}")
    _check_declaration(game)
    if seats is not None and seats not in game.seats:
        raise ValueError(f"{game.name} is not played by {seats} seats")
    for count in game.seats if seats is None else [seats]:
        rng = Random(f"{seed} {count}")
        lengths = [
            _try(game, seats=count, rng=rng, forfeits={}, max_plies=max_plies)
            for _ in range(matches)
        ]
        midway = rng.randint(1, max(1, min(lengths) // 2))
        # A bot that fails to load forfeits in the first ply, whether or not it is to move.
        for forfeits in ({1: [count - 1]}, {1: range(count)}, {midway: None}):
            _try(game, seats=count, rng=rng, forfeits=forfeits, max_plies=max_plies)


def _try(
    game: Game,
    *,
    seats: int,
    rng: Random,
    forfeits: Mapping[int, Sequence[int] | None],
    max_plies: int,
) -> int:
    trial = Trial(game, seats=seats, rng=rng)
    try:
        trial.play(forfeits=forfeits, max_plies=max_plies)
    except ContractError as error:
        error.detail += f" Found in {game.name} with {seats} seats, at ply {trial.ply}"
        error.detail += "".join(f", after a forfeit at ply {n}" for n in forfeits if n <= trial.ply)
        error.detail += "."
        raise
    return trial.ply


def _check_declaration(game: Game) -> None:
    with checking(Contract.DECLARATION):
        name = getattr(game, "name", None)
        require(isinstance(name, str) and name, f"name is {name!r}")
        require(type(game.version) is int and game.version >= 1, f"version is {game.version!r}")
        require(min(game.seats, default=0) >= 1, f"seats is {game.seats!r}")
        require(game.default_seats in (None, *game.seats), "default_seats is not among seats")
        require(game.move_time > 0 and game.bank >= 0, "move_time or bank leaves no time")
        require(isinstance(game.fingerprint(), str), "fingerprint did not give a str")
    with checking(Contract.OPTIONS):
        stored = clone(game.options)
        rebuilt = type(game)(**read_options(type(game), stored, label=game.name))
        require(same(rebuilt.options, stored), f"{stored} is read back as {rebuilt.options}")
