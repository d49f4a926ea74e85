"""Admitting a bot: the only way from a name or a file to an entrant.

The bot is found, snapshotted and built, then loaded and constructed in the sandbox, as a match
would do it. What its author got wrong gives a `Refusal`. What the user typed wrong raises
InputError.
"""

import dataclasses
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from random import Random

import msgspec
from msgspec.structs import replace

from compete.entrants.catalogue import BUILTIN, Candidate, Spec, dropped_entry
from compete.entrants.dropped import snapshot_built, snapshot_source
from compete.entrants.engines import engine_dialect, snapshot_engine
from compete.entrants.environment import Environment
from compete.entrants.snapshot import is_from_earlier_release, named_game
from compete.entrants.versions import installed_version, with_options
from compete.platform.dialect import Briefing
from compete.platform.errors import CompeteError, InputError, unknown
from compete.platform.game import Game, hides_state, usual_seats
from compete.platform.hooks import BotEntry
from compete.platform.options import show_value
from compete.platform.records import Entrant, Fault, Limits, Pool, Skipped, name_with_version
from compete.platform.store import Reader, Store
from compete.platform.text.words import first_line
from compete.referee.in_bot.guard import NOT_ALLOWED
from compete.referee.in_bot.wire import Description, Inspect
from compete.referee.launcher import LoadError, Runnable, first_answer, for_game
from compete.referee.protocols.program import Program, ProgramPlayer


@dataclass(frozen=True)
class Admitted:
    entrant: Entrant
    description: Description
    notes: Sequence[str] = ()
    """What was chosen in its archive or notebook, or left out."""


_MISSING_LIBRARY = re.compile(
    rf"No module named '[\w.]+'(?! {NOT_ALLOWED})|Exec format error"
    r"|[\w.+-]+: cannot open shared object file"
    r"|version `GLIBC[\w.]+' not found"
)
"""How Python and the system say that a library is missing, or the processor is another."""


class _BadOptionError(InputError):
    """A program cannot take an option that the user typed, under the limits that it was given."""


class RefusalKind(Enum):
    DOES_NOT_LOAD = auto()
    OTHER_GAME = auto()


@dataclass(frozen=True)
class Refusal:
    bot: str
    kind: RefusalKind
    reason: str
    """One line, then any traceback."""

    def as_skipped(self) -> Skipped:
        return Skipped(self.bot, self.reason)

    def as_error(self) -> InputError:
        if self.kind is RefusalKind.OTHER_GAME:
            return InputError(f"{self.bot} {self.reason}.")
        public = f"{self.bot} did not load. Its author can see why with: compete check"
        return InputError(self.as_skipped().explain(), public=public)


def admit(
    bot: str | Path | list[Candidate],
    environment: Environment,
    *,
    game: Game | None,
    limits: Limits,
    seats: int | None = None,
) -> Admitted | Refusal:
    """Admit the bot of a spec or at a path, or the first candidate that is for the game.

    With no `game`, it may play any.
    """
    if isinstance(bot, str):
        candidates = environment.catalogue.find(bot, game=game.name if game else None)
    elif isinstance(bot, Path):
        entry = dropped_entry(bot.absolute())
        candidates = [Candidate(Spec(entry.name), entry)]
    else:
        candidates = bot
    environment.start_sandbox(game)
    seats = seats or (usual_seats(game) if game else 2)
    # A dropped bot for another game does not hide an installed one of its name.
    for spec, found in candidates:
        name = spec.label(spec.name)
        if found and found.searches and game and hides_state(game):
            reason = f"searches, and {game.name} gives a bot only its view"
            return Refusal(name, RefusalKind.OTHER_GAME, reason)
        entrant = None
        try:
            entrant = (
                _current(spec, found, environment, game) if found else _stored(spec, environment)
            )
            entrant = environment.mark_if_barred(entrant, path=found.path if found else None)
            description = _inspect(
                entrant, environment, name=spec.name, game=game, limits=limits, seats=seats
            )
        except LoadError as error:
            archive = environment.snapshots.get(entrant.source) if entrant else None
            named = named_game(archive) if archive else ""
            if (
                game
                and named not in ("", game.name.lower())
                and named in environment.registry.games
            ):
                description = Description(game=named)  # Its fault is that game's to report.
                continue
            notes = [f"Note: {note}." for note in _notes(found, environment)]
            reason = "\n".join([str(error), *notes]).encode(errors="replace").decode()
            return Refusal(name, RefusalKind.DOES_NOT_LOAD, reason)
        if game is None or description.game in (None, game.name):
            if not (bad_option := description.bad_option[:300]):
                return Admitted(entrant, description, _notes(found, environment))
            if entrant.options or entrant.target:  # The user typed them, or can.
                raise InputError(bad_option)
            return Refusal(name, RefusalKind.DOES_NOT_LOAD, bad_option)
    return Refusal(
        name, RefusalKind.OTHER_GAME, f"plays {description.game}, not {game and game.name}"
    )


def readmit(
    stored: Entrant, environment: Environment, *, game: Game, limits: Limits, seats: int
) -> Entrant:
    """Install a stored entrant, to play on. Raises CompeteError, rather than let it forfeit.

    One that was admitted under other rules, such as an earlier release's, is loaded again.
    """
    entrant = environment.mark_if_barred(stored)
    environment.restore(entrant)
    archive = environment.snapshots.get(entrant.source)
    if archive and (entrant != stored or is_from_earlier_release(archive)):
        try:
            _inspect(entrant, environment, name=entrant.name, game=game, limits=limits, seats=seats)
        except LoadError as error:
            name = name_with_version(entrant.name, entrant.version)
            cause = first_line(str(error))
            raise CompeteError(f"{name}, as it was stored, no longer loads: {cause}.") from None
    return entrant


def require_libraries(
    entrant: Entrant, environment: Environment, *, game: Game, pool: Pool
) -> None:
    """Load a dropped bot that was admitted earlier or elsewhere, in case a library is missing.

    That raises CompeteError. Any other failure is the bot's own, and forfeits its matches.
    """
    if not entrant.source:
        return
    limits = Limits(move_time=pool.move_time or game.move_time, bank=pool.bank or 0)
    try:
        _inspect(
            entrant, environment, name=entrant.name, game=game, limits=limits, seats=pool.seats
        )
    except _BadOptionError:
        pass  # Such as a large hash: these limits lack the run's --memory. The program did start.
    except LoadError as error:
        # Many bots print that an optional import failed, and go on. Only what ended one counts.
        cause, _, printed = str(error).partition("\n")
        if cause.startswith("raised"):
            cause += printed.partition("Traceback (most recent call last):")[2]
        elif cause.startswith("exited"):  # A program has no traceback.
            cause += printed
        if lack := _MISSING_LIBRARY.search(cause):
            raise CompeteError(f"This machine cannot load {entrant.name}: {lack[0]}.") from None


def require(verdict: Admitted | Refusal) -> Entrant:
    """Give the entrant, or raise InputError with the refusal."""
    if isinstance(verdict, Refusal):
        raise verdict.as_error()
    return verdict.entrant


def with_unique_names(entrants: Sequence[Entrant]) -> list[Entrant]:
    """Rename a bot that is entered again to `name#2`, `name#3` and so on."""
    seen: Counter[str] = Counter()
    renamed = []
    for entrant in entrants:
        name = entrant.name
        seen[name] += 1
        renamed.append(replace(entrant, name=f"{name}#{seen[name]}") if seen[name] > 1 else entrant)
    return renamed


def _current(spec: Spec, entry: BotEntry, environment: Environment, game: Game | None) -> Entrant:
    entry.require_extra()
    version, source, options = "", "", spec.options
    if entry.path is not None:
        if len(paths := environment.catalogue.namesakes(entry)) > 1:
            names = " and ".join(path.name for path in paths)
            raise LoadError(f"{names} have the same name. Keep one")
        environment.catalogue.check_link(entry.path, db=environment.db)
        environment.require_trust(entry.path.parent)
        dialects = environment.registry.dialects
        if dialect := engine_dialect(entry.path, dialects, game=game.name if game else None):
            snapshot, options = snapshot_engine(
                entry.path,
                dialect,
                options,
                confined=environment.launcher.sandbox.confined,
                is_among_rivals=environment.catalogue.is_drop_folder(entry.path.resolve().parent),
            )
        else:
            snapshot = snapshot_source(entry.path, environment)
        version, (source, archive) = snapshot.hash, snapshot_built(snapshot, environment)
        environment.snapshots[source] = archive
        environment.from_files.add(source)
    own_name = BUILTIN * spec.name.startswith(BUILTIN) + entry.name
    return Entrant(
        name=spec.label(own_name),
        version=with_options(version or installed_version(entry), options),
        target=entry.target,
        source=source,
        options=options,
        alias_of=own_name if spec.alias else "",
    )


def _stored(spec: Spec, environment: Environment) -> Entrant:
    with Store(environment.db) as store:
        reader = Reader(store)
        known = [each.entrant for each in reader.versions() if each.entrant.version]
        known = [each for each in known if each.name == spec.name]
        found = [each for each in known if each.version.startswith(spec.version)]
        if len(found) != 1:
            names = [name_with_version(each.name, each.version) for each in known]
            raise unknown("stored version", f"{spec.name}@{spec.version}", names)
        entrant = found[0]
        if entrant.source:
            environment.snapshots[entrant.source] = reader.snapshot(entrant.source)
    if spec.alias:
        return replace(entrant, name=spec.alias, alias_of=entrant.name)
    return replace(entrant, name=name_with_version(entrant.name, entrant.version))


def _inspect(
    entrant: Entrant,
    environment: Environment,
    *,
    name: str,
    game: Game | None,
    limits: Limits,
    seats: int,
) -> Description:
    """Start the bot in the sandbox. Raises LoadError, with its traceback, if that fails."""
    bot = environment.install(entrant, game)
    if isinstance(code := bot.code, Program):
        own_game = _game_name(code.game, environment)
        if game is None and own_game:
            with suppress(InputError):  # The game needs options, and none are known here.
                game = environment.registry.game(own_game)
                seats = usual_seats(game)
        if game is not None and own_game in (None, game.name):
            _greet(entrant, environment, game=game, limits=limits, seats=seats)
        settings = {key: show_value(value) for key, value in code.settings.items()}
        summary = f"A program that speaks {code.dialect.name}."
        description = Description(game=code.game, summary=summary, options=settings)
    else:
        task = Inspect(
            code=for_game(code, game, limits),
            name=name,
            options=entrant.options,
            game=game.name if game else None,
            seats=seats,
            clock=limits,
        )
        answer = environment.launcher.run_task(task, bot=bot, game=game, limits=limits)
        try:
            description = msgspec.convert(answer, Description)
        except msgspec.ValidationError:
            raise LoadError("it wrote to the referee's pipe while loading") from None
    return replace(description, game=_game_name(description.game, environment))


def _game_name(typed: str | None, environment: Environment) -> str | None:
    try:
        return None if typed is None else environment.registry.game_name(typed)
    except InputError as error:
        raise LoadError(str(error)) from None


def _greet(
    entrant: Entrant, environment: Environment, *, game: Game, limits: Limits, seats: int
) -> None:
    """Start a program, and wait until it says that it is ready."""
    try:
        setup = game.setup(seats, Random(0))
    except Exception:  # That is the rules' failure, which their matches will report.
        return
    briefing = Briefing(
        game=game, setup=setup, seat=0, seats=seats, seed=0, limits=limits, settings=entrant.options
    )
    launcher = environment.launcher
    launcher.warm(entrant, briefing)
    player = launcher.seat(entrant, briefing)
    try:
        first_answer(player)
    except LoadError as error:
        cause = first_line(str(error))
        if isinstance(player, ProgramPlayer) and player.has_bad_setting:
            if entrant.options:  # The user typed them.
                raise _BadOptionError(f"{entrant.name} cannot play: {cause}.") from None
            raise LoadError(cause) from None
        if player.forfeit and player.forfeit.fault is Fault.MEMORY and "threads" not in cause:
            raise LoadError(str(error).replace(cause, f"{cause}. Raise --memory", 1)) from None
        if advice := _advise_on_protocol(launcher.runnable(entrant), briefing, environment):
            raise LoadError(advice) from error
        raise


def _advise_on_protocol(bot: Runnable, briefing: Briefing, environment: Environment) -> str:
    """Try a program in the other dialects. If it answers in one, say how to declare that."""
    program = bot.code
    assert isinstance(program, Program)
    if program.dialect.signature:  # An engine's protocol is never a mere default.
        return ""
    for dialect in environment.registry.dialects.values():
        if dialect is program.dialect or dialect.game not in (None, briefing.game.name):
            continue
        other = dataclasses.replace(bot, code=dataclasses.replace(program, dialect=dialect))
        with suppress(LoadError):
            first_answer(environment.launcher.start_program(other, briefing))
            return (
                f"it speaks {dialect.name}, not {program.dialect.name}. "
                f'Add protocol = "{dialect.name}" to its bot.toml'
            )
    return ""


def _notes(entry: BotEntry | None, environment: Environment) -> list[str]:
    return environment.notes.get(entry.path, []) if entry and entry.path else []
