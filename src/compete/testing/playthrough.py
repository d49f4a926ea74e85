"""`check_playthrough`: one recorded match, which notices a change of rules.

The file is JSON Lines: the version and options, the setup and any deal, a line for each ply
of moves, and the ranks.
"""

import hashlib
import os
from collections.abc import Callable, Iterator, Mapping
from itertools import count
from pathlib import Path
from random import Random

from compete.platform.errors import InputError
from compete.platform.game import Game, HiddenState, State, usual_seats
from compete.platform.options import read_options
from compete.platform.text.files import read_text
from compete.platform.values import Event, Json, Move, clone, decode, encode, freeze
from compete.testing.checks import MOVES_LISTED
from compete.testing.contracts import ContractError, Recording, checking, require, require_alike

_RECORD = "COMPETE_RECORD"
_MOST_PLIES = 100_000


def check_playthrough(
    game: Game | type[Game], path: str | os.PathLike[str], *, seats: int | None = None
) -> None:
    """Raise `ContractError` if the rules play the match in `path` differently from before.

    With `COMPETE_RECORD=1` in the environment, a random match is recorded there if the file is
    missing or is of another version. A recording of this version is never replaced.
    """
    game, path = game() if isinstance(game, type) else game, Path(path)
    lines = _read(path) if path.exists() else None
    if lines is None or lines[0]["version"] != game.version:
        if os.environ.get(_RECORD) != "1":
            raise ContractError(
                Recording.CURRENT,
                f"{path} has no match of version {game.version}. "
                f"Record one by running this test with {_RECORD}=1.",
            )
        _record(game, path, seats=seats or usual_seats(game))
        lines = _read(path)
    try:
        _compare(type(game), lines)
    except ContractError as error:
        error.detail += (
            f" If the change is meant, raise {type(game).__name__}.version "
            f"and run this test with {_RECORD}=1 to record {path} again."
        )
        raise


def _read(path: Path) -> list[Json]:
    try:
        lines = [
            decode(line) for line in read_text(path, limit=1 << 28).split("\n") if line.strip()
        ]
        whole = lines[0].keys() >= {"version", "seats", "options"} and "ranks" in lines[-1]
    except (ValueError, IndexError, AttributeError, TypeError):
        whole = False
    if not whole:
        raise InputError(f"{path} is not a whole playthrough. Restore it, or delete it.")
    return lines


def _record(game: Game, path: Path, *, seats: int) -> None:
    rng = Random("moves")

    def choose(state: State, _ply: int) -> dict[int, Move]:
        return {seat: state.random_move(seat, rng) for seat in state.to_move()}

    heading = {"game": game.name, "version": game.version, "seats": seats, "options": game.options}
    lines = [heading, *_play(game, seats=seats, choose=choose)]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"".join(encode(line) + b"\n" for line in lines))


def _compare(kind: type[Game], lines: list[Json]) -> None:
    # Moves come from the file, so `random_move` and the order of `legal_moves` are free to change.
    def choose(state: State, ply: int) -> dict[int, Move]:
        moves = {int(seat): move for seat, move in lines[ply + 1].get("moves", {}).items()}
        movers = sorted(state.to_move())
        require(
            sorted(moves) == movers, f"At ply {ply}, {sorted(moves)} moved, and now {movers} do"
        )
        for seat, move in moves.items():
            reason = state.why_illegal(seat, freeze(move))
            require(reason is None, f"At ply {ply}, {move} is now illegal: {reason}")
        return moves

    with checking(Recording.UNCHANGED):
        game = kind(**read_options(kind, lines[0]["options"], label=kind.name))
        replayed = _play(game, seats=lines[0]["seats"], choose=choose)
        for ply, (then, line) in enumerate(zip(lines[1:], replayed, strict=True)):
            now = clone(line)
            digests = then.pop("digest", None), now.pop("digest", None)
            require_alike(then, now, f"At ply {ply}, then and now")
            require(len(set(digests)) == 1, f"At ply {ply}, the legal moves or a redaction differ")


def _play(
    game: Game, *, seats: int, choose: Callable[[State, int], Mapping[int, Move]]
) -> Iterator[Json]:
    setup = clone(game.setup(seats, Random("setup")))
    state, rng = game.start(clone(setup)), Random("chance")
    if (deal := state.resolve_deal(rng)) is None:
        yield {"setup": setup}
    else:
        yield {"setup": setup, "deal": deal}
        state.apply(deal)
    for ply in count(1):
        if not state.to_move():
            break
        if ply > _MOST_PLIES:
            raise ContractError(Recording.CURRENT, f"No end after {_MOST_PLIES:,} plies.")
        moves = {seat: freeze(clone(move)) for seat, move in choose(state, ply).items()}
        event = state.resolve(moves, rng)
        line = {"moves": moves, "event": event, "digest": _digest(state, event, seats=seats)}
        state.apply(event)
        yield line if (points := state.points()) is None else line | {"points": list(points)}
    yield {"ranks": list(state.ranks())}


def _digest(state: State, event: Event, *, seats: int) -> str:
    """What else the seats could have played, and what each is told of the event."""
    facts: list[Json] = [state.redact(event, seat) for seat in range(seats)]
    if isinstance(state, HiddenState):
        facts += [state.view(seat) for seat in range(seats)]
    for seat in sorted(state.to_move()):
        moves = state.legal_moves(seat)
        facts.append(len(moves) if len(moves) > MOVES_LISTED else sorted(map(encode, moves)))
    return hashlib.sha256(encode(facts)).hexdigest()[:6]
