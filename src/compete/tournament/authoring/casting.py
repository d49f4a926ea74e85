"""Which seat of a stored match is meant, and which code takes it now. None of that code is run."""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from compete.platform.dropped import dropped_entry
from compete.platform.errors import InputError, unknown
from compete.platform.hooks import BotEntry
from compete.platform.records import Entrant, Match
from compete.platform.registry import Registry
from compete.platform.store import Reader
from compete.tournament.authoring.finding import dropped_paths
from compete.tournament.authoring.moment import Moment, find_moment
from compete.tournament.specs import Spec


@dataclass(frozen=True, kw_only=True)
class Casting:
    moment: Moment
    entry: BotEntry
    stored_options: Mapping[str, str]
    """Those that the seat's bot had. The code of today may no longer take them all."""
    typed_options: Mapping[str, str]


def cast(
    reader: Reader,
    registry: Registry,
    *,
    match_id: int,
    ply: int | None,
    seat: str | None,
    named: tuple[BotEntry, Spec] | None,
) -> Casting:
    """`seat` is a number or a bot's name. With no bot `named`, the seat's own is looked for."""
    match = reader.match(match_id)
    versions = {
        (each.entrant.name, each.entrant.version): each.entrant for each in reader.versions()
    }
    entrants = [versions[each.bot, each.version] for each in match.seats]
    files = {n: _file_name(each, reader) for n, each in enumerate(entrants) if each.source}
    seats = list(range(len(entrants)))
    if seat is not None:
        seats = _seats_called(seat, match)
    elif named:
        seats = [n for n, file in files.items() if _bot_name(file) == named[0].name] or seats
    game = registry.game_of(match.pool)
    moment = find_moment(match, game, ply=ply, seats=seats, preferred=files)
    entrant = entrants[moment.seat]
    entry = named[0] if named else _current(entrant, files.get(moment.seat), registry)
    if entry is None:
        raise InputError(
            f"No file was found for {entrant.name}. Name the one to run: "
            f"compete debug {match.id} FILE --ply {moment.ply}"
        )
    return Casting(
        moment=moment,
        entry=entry,
        stored_options=entrant.options,
        typed_options=named[1].options if named else {},
    )


def _seats_called(text: str, match: Match) -> list[int]:
    numbers = {str(number): number for number in range(len(match.seats))}
    if text in numbers:
        return [numbers[text]]
    if seats := [number for number, seat in enumerate(match.seats) if seat.bot == text]:
        return seats
    raise unknown("seat", text, [*numbers, *(seat.bot for seat in match.seats)])


def _file_name(entrant: Entrant, reader: Reader) -> str:
    """What its file or folder was called, whatever alias it played under."""
    with zipfile.ZipFile(io.BytesIO(reader.snapshot(entrant.source))) as archive:
        return archive.namelist()[0].partition("/")[0]


def _bot_name(file: str) -> str:
    return dropped_entry(Path(file)).name


def _current(entrant: Entrant, file: str | None, registry: Registry) -> BotEntry | None:
    if file is None:
        # Never the stored target itself: a database from elsewhere could name any code.
        installed = (entry for entry in registry.bots if entry.target)
        return next((entry for entry in installed if entry.target == entrant.target), None)
    path = dropped_paths(registry).get(_bot_name(file), Path(file))
    return dropped_entry(path.absolute()) if path.exists() else None
