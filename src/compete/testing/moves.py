"""Checks on listing, judging and writing the moves of a seat that is to move."""

from collections.abc import Iterator, Mapping, Sequence
from random import Random

from compete.platform.game import State
from compete.platform.values import Json, Move, brief, clone, encode, freeze, same
from compete.testing.contracts import Contract, checking, require
from compete.testing.portraits import MOVES_LISTED, spread

_JUNK: Json = (None, True, False, 0, 1, -1, 1.0, 0.5, 10**18, "", "é\n", (), {}, {"x": [1]}, ((),))
_JUNK_TEXT = ("", " ", "?", "-1", "9" * 30, "a b c d e", ",", "[", "{}", "é²", "\x00")


def draw_move(state: State, seat: int, rng: Random) -> Move:
    """A random move, as the referee would hand it to the rules."""
    with checking(Contract.LEGAL_MOVES):
        move = freeze(clone(state.random_move(seat, rng)))
        reason = state.why_illegal(seat, move)
        require(reason is None, f"random_move({seat}) gave {brief(move)}, refused as {reason!r}")
    return move


def check_legal_moves(state: State, seat: int) -> None:
    with checking(Contract.LEGAL_MOVES):
        moves = state.legal_moves(seat)
        require(len(moves), f"Seat {seat} is to move, and has no legal move")
        for move in spread(moves, 12):
            received = freeze(clone(move))
            require(received == move, f"{brief(move)} reaches the rules as {brief(received)}")
            reason = state.why_illegal(seat, received)
            require(reason is None, f"{brief(move)} is listed, but refused as {reason!r}")
    with checking(Contract.CHANCE):
        once, again = ([state.random_move(seat, Random(n)) for n in range(4)] for _ in range(2))
        require(once == again, "random_move gave different moves from equal generators")


def check_illegal_moves(
    state: State, seat: int, *, moves: Mapping[int, Move], earlier: Sequence[Move]
) -> None:
    """Offer junk, near misses of a legal move, and moves that were once legal."""
    legal = state.legal_moves(seat)
    with checking(Contract.LEGAL_MOVES):
        require(_is_listed(moves[seat], legal), f"random_move gave {brief(moves[seat])}, unlisted")
    for move in (*_JUNK, *_near_misses(moves[seat]), *earlier):
        with checking(Contract.ILLEGAL_MOVES):
            try:
                reason = state.why_illegal(seat, move)
            except Exception as error:
                require(False, f"why_illegal({seat}, {brief(move)}) raised {error!r}")
            if reason is None:
                require(_is_listed(move, legal), f"{brief(move)} is accepted, but is not listed")
                state.resolve({**moves, seat: move}, Random(0))
            else:
                is_words = isinstance(reason, str) and reason
                require(is_words, f"The reason against {brief(move)} is {reason!r}")


def _is_listed(move: Move, legal: Sequence[Move]) -> bool:
    return len(legal) > MOVES_LISTED or any(move == each and same(move, each) for each in legal)


def _near_misses(move: Json) -> Iterator[Json]:
    yield (move,)
    if isinstance(move, tuple):
        yield from (move[:-1], move + move[-1:], encode(move).decode())
        for at, part in enumerate(move[:4]):
            for other in (*_near_misses(part), None, {"x": 1}):
                yield (*move[:at], other, *move[at + 1 :])
    elif isinstance(move, dict):
        for key, part in move.items():
            yield {name: value for name, value in move.items() if name != key}
            yield from ({**move, key: clone(other)} for other in _near_misses(part))
    elif isinstance(move, str):
        yield from (move.swapcase(), move[:-1], move * 2, 0)
    elif isinstance(move, int):
        yield from (float(move), bool(move), str(move), move + 1, -move - 1, move + 10**6)


def check_notation(state: State, seat: int) -> None:
    with checking(Contract.NOTATION):
        for move in spread(state.legal_moves(seat), 12):
            text = state.format_move(move)
            require(isinstance(text, str) and text, f"{brief(move)} is written as {text!r}")
            read = state.parse_move(text)
            require(read == move, f"{brief(move)} is written {text!r}, and read as {brief(read)}")
        for junk in (*_JUNK_TEXT, text[:-1], text + text):
            try:
                read = state.parse_move(junk)
            except ValueError:
                continue
            except Exception as error:
                require(False, f"parse_move({junk!r}) raised {error!r}, not ValueError")
            with checking(Contract.ILLEGAL_MOVES):
                state.why_illegal(seat, read)
