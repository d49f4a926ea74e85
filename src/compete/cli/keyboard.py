"""A person's seat in the terminal."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from itertools import islice
from random import Random
from textwrap import fill

from compete.cli.output import say
from compete.leaderboard import wording
from compete.platform.errors import InputError
from compete.platform.game import Game, State
from compete.platform.records import Match
from compete.platform.replay import Ply
from compete.platform.values import Json, Move
from compete.referee.people import Abandon, Resign
from compete.web.turns import Answer, read_move
from compete.web.viewpoint import as_seen

_MOST_LISTED = 60
_WORDS = "Also: moves (list them), board, resign, quit (store nothing)."


class Keyboard:
    """Both the person and the watcher of an exhibition. It knows only what its seat may see."""

    _state: State

    def __init__(self, game: Game, *, seat: int, names: Sequence[str]) -> None:
        self.name = names[seat]
        self._game, self._seat, self._names = game, seat, names
        self._greeted = self._resigned = False
        if sys.stdin.isatty():
            with suppress(ImportError):
                import_module("readline")  # Gives `input` line editing and a history.

    def begin(self, setup: Json) -> None:
        self._state = self._game.start(setup)
        seats = ", ".join(f"seat {seat} is {name}" for seat, name in enumerate(self._names))
        say(f"{self._game.name}: {seats}. You are seat {self._seat}.")

    def see(self, state: State, ply: Ply) -> None:
        seen, replica = as_seen(ply, state=state, seat=self._seat), self._state
        parts = [f"{self._names[seat]} forfeits" for seat in seen.forfeits]
        parts += [
            f"{self._names[each.seat]}: {replica.format_move(each.move)}" for each in seen.moves
        ]
        parts.append("" if seen.forfeits else replica.describe(seen.event))
        if not self._resigned:
            say(f"{seen.number:>4}. {'   '.join(filter(None, parts))}")
        seen.advance(replica)

    def choose(self, seat: int) -> Move:
        self._show_board()
        if not self._greeted:
            self._greeted = True
            say(self._help())
        while True:
            text = _ask()
            try:
                # A move comes first, so that a game may have one called `resign` or `board`.
                return read_move(self._state, Answer(0, text=text), seat=seat)
            except InputError as error:
                self._obey(text.lower(), otherwise=str(error))

    def conclude(self, match: Match) -> None:
        self._show_board()
        for reason in wording.reasons(match):
            say(reason)
        say(f"{wording.verdict(match)}. See it again with: compete replay {match.id}")

    def _obey(self, word: str, *, otherwise: str) -> None:
        match word:
            case "resign":
                self._resigned = True
                if len(self._names) > 2:
                    say("The bots play on.")
                raise Resign
            case "quit" | "exit":
                raise Abandon
            case "board":
                self._show_board()
            case "moves":
                self._list_moves()
            case "" | "help" | "?":
                say(self._help())
            case _:
                say(otherwise)

    def _help(self) -> str:
        example = self._state.format_move(self._state.random_move(self._seat, Random(0)))
        return f"Type a move, such as: {example}\n{_WORDS}"

    def _show_board(self) -> None:
        say(f"\n{self._state.text(self._seat)}\n")

    def _list_moves(self) -> None:
        legal = self._state.legal_moves(self._seat)
        moves = [self._state.format_move(move) for move in islice(legal, _MOST_LISTED + 1)]
        listed = " | ".join(moves[:_MOST_LISTED]) + (" | and more" if moves[_MOST_LISTED:] else "")
        say(fill(listed, 100))


def _ask() -> str:
    try:
        return input("Your move: ").strip()
    except EOFError:
        say()
        raise Abandon from None
    except UnicodeDecodeError:
        return ""
