"""`compete play`"""

import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from itertools import islice
from random import Random
from textwrap import fill

import click

from compete.cli import flags
from compete.cli.output import say
from compete.entrants.environment import Environment
from compete.leaderboard import wording
from compete.platform.errors import CompeteError, InputError
from compete.platform.game import Game, State
from compete.platform.records import Match
from compete.platform.replay import Ply
from compete.platform.text.words import counted
from compete.platform.values import Json, Move
from compete.referee.seats import Abandon, Person, Resign
from compete.settings import CONDITIONS, Scope, Settings
from compete.tournament.single_match import (
    as_seen,
    play_single_match,
    read_move,
    read_name,
    seat_names,
)

_MOST_LISTED = 60
_WORDS = "Also: moves (list them), board, resign, quit (store nothing)."


@click.command("play")
@flags.settings(
    "game",
    *CONDITIONS,
    "seed",
    "unconfined",
    "bots_dir",
    "db",
    scope=Scope.MATCH,
    helps={"seats": "Seats at the table. Opponents repeat to fill them. [default: the game's]"},
)
@click.option("--against", multiple=True, metavar="SPEC", help="An opponent. May be repeated.")
@click.option("--seat", type=click.IntRange(min=0), default=0, show_default=True, help="Your seat.")
@click.option("--name", default="", help="Your name in the stored match. [default: human]")
@click.option("--rated", is_flag=True, help="Count the match in the ratings.")
def command(
    *,
    settings: Settings,
    against: tuple[str, ...],
    seat: int,
    name: str,
    rated: bool,
) -> None:
    """Play a match against bots, in the terminal."""
    environment = Environment.of(settings)
    if "seats" not in settings.given and len(against) > 1:
        settings = settings.replace(seats=len(against) + 1)
    specs = _seated(against, seat=seat, seats=settings.pool.seats)
    bots = environment.catalogue.on_offer(settings.rules.name)
    names = seat_names(specs, people=[read_name(name, bots=bots)], bots=bots)
    person = Keyboard(settings.rules, seat=seat, names=names)
    players: list[str | Person] = [spec or person for spec in specs]
    try:
        with environment:
            match = play_single_match(
                settings, environment, players=players, watcher=person, rated=rated
            )
    except Abandon:
        say("You left the match, and nothing was stored.")
        return
    person.conclude(match)
    if match.status == "void":
        raise CompeteError(match.reason)


def _seated(against: tuple[str, ...], *, seat: int, seats: int) -> list[str]:
    """Each seat's spec. The person's is empty."""
    if not all(spec.strip() for spec in against) or (seats > 1 and not against):
        raise InputError("--against needs the name of a bot. List them with: compete bots")
    if len(against) >= seats:
        opponents = counted(len(against), "opponent")
        raise InputError(f"You and {opponents} do not fit in {counted(seats, 'seat')}.")
    if seat >= seats:
        raise InputError(f"--seat must be from 0 to {seats - 1}, not {seat}.")
    specs = [against[index % len(against)] for index in range(seats - 1)]
    return [*specs[:seat], "", *specs[seat:]]


class Keyboard:
    """A person at the terminal, who also watches the match. It knows only what its seat may see."""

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
        parts = [f"{self._names[seat]} {verb}" for seat, verb in seen.departures()]
        parts += [
            f"{self._names[each.seat]}: {replica.format_move(each.move)}" for each in seen.moves
        ]
        parts.append(seen.caption(replica))
        if any(parts) and not self._resigned:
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
                return read_move(self._state, text, seat=seat)
            except InputError as error:
                self._obey(text.lower(), otherwise=str(error))

    def conclude(self, match: Match) -> None:
        self._show_board()
        for reason in wording.reasons(match, private=True):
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
