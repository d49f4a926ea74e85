"""Reading what course systems add to a download: their dates, receipts, indexes and file names."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import PurePosixPath

import msgspec

from compete.entrants.handins.archives import Member
from compete.platform.text.files import decode_text
from compete.referee.launcher import LoadError

GRADESCOPE_INDEX = "submission_metadata.yml"

# From the ninth copy of a name on, Canvas adds a UUID in place of a number.
_HANDED_AGAIN = re.compile(r"-(\d{1,3}|[\da-f]{8}(-[\da-f]{4}){4}[\da-f]{8})(?=(\.tar)?(\.\w+)?$)")
_CODE = r"(\.(py|ipynb|toml|[ch](c|h|pp|xx)?|java|kt|scala|rs|go|[cm]?js|ts|cs|jl|hs|rb|lua|sh))?"
_DAYS = ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%Y %m %d")
_HOURS = ("%I%M %p", "%H%M", "%H %M %S")


def read_time(text: str) -> datetime | None:
    """Read the time of an attempt, as Blackboard writes it or as Brightspace does in English."""
    text = " ".join(re.findall(r"[^\W_]+", re.sub("[:_]", "", text)))
    text = re.sub(r" (\d{3})\b", r" 0\1", text)  # Or else 105 would be read as 10:05.
    for form in (f"{day} {hour}" for day in _DAYS for hour in _HOURS):
        with suppress(ValueError):
            return datetime.strptime(text, form)
    return None


def read_receipt(data: bytes) -> tuple[str, str]:
    """Give the name and the username in Blackboard's `Name: Ada King (ak12)`, or empty text."""
    found = re.match(r".*?: *(.+) \((.+)\)", decode_text(data)[:300])
    return (found[1], found[2]) if found else ("", "")


def as_first_named(files: Sequence[Member]) -> tuple[list[Member], list[str]]:
    """Undo Canvas's renaming of bot.py to bot-1.py, and note where a later file replaces one."""
    by_name: dict[str, list[Member]] = {}
    for member in files:
        by_name.setdefault(_HANDED_AGAIN.sub("", member.path), []).append(member)
    renamed, notes = [], []
    for name, (*earlier, last) in by_name.items():
        if last.is_archive or re.fullmatch(_CODE, PurePosixPath(name).suffix.lower()):
            renamed.append(last.at(name))
            notes += [f"{last.path} replaces {each.path}" for each in earlier]
        elif any(each.path == name for each in (*earlier, last)):
            renamed += [*earlier, last]
            notes += [f"{last.path} is kept beside {each.path}" for each in earlier]
        else:  # The number in weights-2.npz may be its author's own, so data has both names.
            renamed += [last.at(name), *earlier, last]
    return renamed, notes


class Submitter(msgspec.Struct, rename=":{}".format):
    name: str = ""
    sid: str = ""
    email: str = ""


class _Submission(msgspec.Struct, rename=":{}".format):
    submitters: list[Submitter] | str = ""
    """Empty text for a submission that nobody has claimed."""


def read_index(data: bytes) -> dict[str, list[Submitter]]:
    """Give the people behind each of Gradescope's folders."""
    import yaml  # It is slow to import, and only this layout needs it.

    try:
        # This loader makes nothing but text, so a number keeps its zeros and Ruby's tags pass.
        index = msgspec.convert(yaml.load(data, yaml.BaseLoader) or {}, dict[str, _Submission])
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise LoadError(f"its {GRADESCOPE_INDEX} is damaged: {error}") from None
    return {key: e.submitters for key, e in index.items() if isinstance(e.submitters, list)}
