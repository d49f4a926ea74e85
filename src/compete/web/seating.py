"""What people and bots are called at one table."""

from collections.abc import Collection, Sequence

from compete.platform.errors import InputError
from compete.platform.records import Entrant
from compete.platform.terminal import harmless
from compete.tournament.roster import told_apart
from compete.tournament.specs import read_spec

PERSON = "human"
LONGEST_NAME = 40


def read_name(given: str, *, bots: Collection[str]) -> str:
    """A person's name. It must not pass for a bot's in the standings."""
    name = " ".join(harmless(given).split()) or PERSON
    if len(name) > LONGEST_NAME:
        raise InputError(f"A name may have at most {LONGEST_NAME} characters.")
    if name in bots:
        raise InputError(f"{name!r} is the name of a bot. Play under another name.")
    return name


def seat_names(specs: Sequence[str], *, people: Sequence[str], bots: Collection[str]) -> list[str]:
    """The names as the referee will give them. People take the seats whose spec is empty."""
    waiting = iter(people)
    read = [read_spec(spec, names=bots) if spec else None for spec in specs]
    names = [spec.label(spec.name) if spec else next(waiting) for spec in read]
    return [each.name for each in told_apart([Entrant(name=name, version="") for name in names])]
