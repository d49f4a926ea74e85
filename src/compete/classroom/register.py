"""Who handed in each collected bot. Real names are kept here, and never in the database."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from unicodedata import category, normalize

import msgspec

from compete.classroom.downloads import Student, System
from compete.entrants.collected import register_path
from compete.platform.errors import InputError

_COLOURS = """amber azure beige black blue bronze brown coral cream crimson cyan ebony gold green
    grey indigo ivory jade lemon lilac lime mauve navy ochre olive pearl pink plum ruby silver"""
_ANIMALS = """badger bison crane dingo eagle falcon ferret finch gecko heron ibis jackal koala lark
    lemur lynx marten moose newt orca otter owl panda puffin raven seal stoat swift tapir wren"""
_LONGEST_NAME = 50


class Check(msgspec.Struct, kw_only=True):
    """What `collect` last reported of a hand-in. It holds for as long as `inputs` is the same."""

    inputs: str
    """The hash of all that the report depends on."""
    notes: list[str]
    is_kept: bool
    """Whether the organiser's own files were checked, in place of the hand-in."""


class Enrolment(msgspec.Struct, kw_only=True):
    """One student, with their bot's name and their latest hand-in."""

    bot: str
    student: Student
    late: bool = False
    """Whether the download says so, or else `collected_late`."""
    collected_late: bool = False
    """Whether these files first came with `collect --late`."""
    problem: str = ""
    """Why it failed: one line, then any traceback. Empty if it is ready."""
    written: str = ""
    """The hash of the folder as it was written, which tells whether the organiser has edited it."""
    written_at: str = ""
    """When that was, as the database keeps times. What a run refused earlier was other files."""
    check: Check | None = None
    """None if it is yet to be checked, or if trying again might end its `problem`."""


class Register(msgspec.Struct, kw_only=True):
    anonymous: bool = False
    enrolments: dict[str, Enrolment] = msgspec.field(default_factory=dict, name="records")
    """By `Student.key`."""

    def twins(self) -> dict[str, list[str]]:
        """Give, for each bot, the others that were handed in with the very same files."""
        groups = defaultdict(list)
        for each in sorted(self.enrolments.values(), key=lambda each: each.bot):
            groups[each.written or each.bot].append(each.bot)
        return {bot: [b for b in group if b != bot] for group in groups.values() for bot in group}

    def name_bots(self, students: Sequence[Student], *, taken: Collection[str]) -> dict[str, str]:
        """Give each new student's bot a name that nobody else has, by the student's key."""
        used = {name.casefold() for name in (*taken, *(r.bot for r in self.enrolments.values()))}
        namesakes = Counter(_slug(student.name).casefold() for student in students)
        names = {}
        for student in students:
            name = base = _pseudonym() if self.anonymous else _slug(student.name)
            is_shared = not self.anonymous and (
                namesakes[name.casefold()] > 1 or name.casefold() in used
            )
            if is_shared and student.system is not System.PLAIN:
                name = base = f"{name}-{_slug(student.id)}"
            number = 1
            while name.casefold() in used:
                name = f"{base}-{(number := number + 1)}"
            used.add(name.casefold())
            names[student.key] = name
        return names


def read_register(bots: Path) -> Register:
    path = register_path(bots)
    try:
        register = msgspec.json.decode(path.read_bytes(), type=Register)
    except FileNotFoundError:
        return Register()
    except ValueError as error:
        raise InputError(f"{path} is damaged: {error}.") from None
    for enrolment in register.enrolments.values():
        if enrolment.bot != Path(enrolment.bot).name or enrolment.bot[:1] in ("", "."):
            raise InputError(f"{path} is damaged: {enrolment.bot!r} cannot be a bot's folder.")
    return register


def write_register(register: Register, bots: Path) -> None:
    path = register_path(bots)
    draft = path.with_suffix(".draft")
    draft.touch(0o600)
    draft.write_bytes(msgspec.json.format(msgspec.json.encode(register)))
    draft.replace(path)


def _slug(name: str) -> str:
    """Make a name that needs no quotes in a command, and means nothing else in a bot's spec."""
    letters = (c if category(c)[0] in "LMN" or c == "_" else " " for c in normalize("NFC", name))
    return "-".join("".join(letters).split())[:_LONGEST_NAME].strip("-_") or "student"


def _pseudonym() -> str:
    """Draw a name by chance. A classmate could work out one that followed from the real name."""
    words = secrets.choice(_COLOURS.split()), secrets.choice(_ANIMALS.split())
    return f"{words[0]}-{words[1]}-{10 + secrets.randbelow(90)}"
