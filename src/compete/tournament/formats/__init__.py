"""Tournament formats: who meets whom, and how often."""

from collections.abc import Callable
from itertools import chain
from pkgutil import resolve_name

from msgspec.structs import replace

from compete.platform.errors import InputError, unknown
from compete.tournament.formats.fixed import gauntlet
from compete.tournament.formats.schedule import Field, Schedule

FORMATS = {
    "round-robin": "fixed:round_robin",
    "gauntlet": "fixed:gauntlet",
    "swiss": "swiss:swiss",
    "ladder": "ladder:ladder",
    "knockout": "knockout:knockout",
}
"""Each is imported when it is chosen, because the ladder brings numpy with it."""


def schedule_for(name: str, field: Field) -> Schedule:
    """A format's schedule. Settings that make no sense are refused now, before any match."""
    if name not in FORMATS:
        raise unknown("format", name, FORMATS)
    size = field.size - field.joining
    core = replace(
        field,
        size=size,
        earlier=lambda: [each for each in field.earlier() if max(each.bots) < size],
    )
    parts = []
    if not field.only_joining:
        _check(name, core)
        build: Callable[[Field], Schedule] = resolve_name(f"{__name__}.{FORMATS[name]}")
        parts.append(build(core))
        if name in ("swiss", "ladder") and core.required and not core.against and core.seats > 1:
            # Last, so that the required bots' many matches do not sway who meets whom.
            parts.append(gauntlet(replace(core, against=core.required)))
    if field.joining:
        parts.append(gauntlet(replace(field, against=tuple(range(size)))))
    return Schedule(chain(*(each.rounds for each in parts)), sum(each.total for each in parts))


def _check(name: str, field: Field) -> None:
    if field.rounds is not None and name != "swiss":
        raise InputError(
            f"--rounds is for --format swiss, not {name}. A game's own rounds are an --option."
        )
    if field.budget is not None and name != "ladder":
        raise InputError(f"--budget is for --format ladder, not {name}.")
    flag = "--against" if field.against else "--top-up" if field.top_up else ""
    if name == "swiss" and flag:
        raise InputError(f"A Swiss pairs bots by their scores in this run, so it takes no {flag}.")
    if name == "knockout" and flag:
        raise InputError(f"A knockout pairs the winners of this run, so it takes no {flag}.")
    if name == "knockout" and field.seats != 2:
        raise InputError(f"A knockout pairs bots, so it needs two seats, not {field.seats}.")
    if field.against and len(set(field.against)) >= field.size:
        raise InputError("Every bot is named in --against, so none is left to meet them.")
    # Where some bots are the opposition, they may fill several seats each.
    least = min(2, field.seats) if field.against or name == "gauntlet" else field.seats
    if field.size < least:
        raise InputError(
            f"Too few bots: {field.seats} seats need at least {least}, and there "
            f"{'is' if field.size == 1 else 'are'} {field.size}. Add more with --bot."
        )
