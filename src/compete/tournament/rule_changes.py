"""Finding out whether an edit to a game's file, with `version` unchanged, has changed its rules."""

from collections.abc import Iterator
from contextlib import suppress
from random import Random

from compete.platform.errors import CompeteError, InputError
from compete.platform.game import Game, HiddenState
from compete.platform.game_files import rules_of
from compete.platform.records import Match, Pool
from compete.platform.registry import Registry, with_options
from compete.platform.replay import Replay
from compete.platform.store import MatchFilter, Reader, Store
from compete.platform.values import encode
from compete.referee.verify import disagreement

_COMPARED = 20
"""How many of a pool's setups and matches are also put to the earlier rules, side by side."""


def require_same_rules(store: Store, game: Game) -> None:
    """Raise InputError if a stored match of this game's version would go otherwise now."""
    if problem := rule_change(store, game):
        latest = max(pool.version for pool in Reader(store).pools(game.name))
        raise InputError(
            f"The rules of {game.name} have changed, and its version has not: {problem}. "
            f"Raise it to `version = {latest + 1}`, so that old and new matches are rated apart."
        )


def rule_change(store: Store, game: Game) -> str | None:
    """Say how a stored match of this game's version would go otherwise under it, if one would."""
    reader, rules = Reader(store), rules_of(type(game))
    own_hash = rules.hash if rules else ""
    for pool in reader.pools(game.name):
        is_edited = pool.version == game.version and pool.rules_hash != own_hash
        if is_edited and (problem := _first_difference(reader, pool, type(game))):
            return problem
    return None


def _first_difference(reader: Reader, pool: Pool, kind: type[Game]) -> str | None:
    if not (ids := list(reader.ids(MatchFilter(pool=pool.id, status="finished")))):
        return None
    try:
        new = with_options(kind, pool.options)
    except InputError as error:
        return f"match {ids[0]} has options that no longer hold ({str(error).removesuffix('.')})"
    old = None
    with suppress(CompeteError):  # If the earlier rules are not trusted, only replay the matches.
        old = Registry().game_of(pool)
    for number, match in enumerate(map(reader.match, ids)):
        if problem := disagreement(new, match):
            return f"in match {match.id}, {problem}"
        if old and number < _COMPARED and (problem := _compare(old, new, match)):
            return f"in match {match.id}, {problem}"
    before = _setups(old, pool.seats) if old else []
    if before and before != _setups(new, pool.seats):
        return "setup() gives other maps or openings"
    return None


def _compare(old: Game, new: Game, match: Match) -> str | None:
    """Find what a replay alone would miss: a move that has become legal, or a secret told."""
    with suppress(Exception):  # Mending an error in the earlier rules changes no result.
        choices = zip(_choices(old, match), _choices(new, match), strict=False)
        for ply, (before, after) in enumerate(choices, start=1):
            if before != after:
                return f"at ply {ply}, a bot would have other moves or another view"
    return None


def _choices(game: Game, match: Match) -> Iterator[list[object]]:
    replay = Replay(match, game)
    state, has_views = replay.state, isinstance(replay.state, HiddenState)
    for ply in replay:
        movers = [each.seat for each in ply.moves]
        yield [
            [len(state.legal_moves(seat)) for seat in movers],
            [encode(state.view(seat)) for seat in movers if has_views],
            [encode(ply.seen_by(state, seat).event) for seat in range(len(match.seats))],
        ]


def _setups(game: Game, seats: int) -> list[bytes]:
    try:
        return [encode(game.setup(seats, Random(seed))) for seed in range(_COMPARED)]
    except Exception:
        return []
