"""From what somebody typed into the search for matches to a filter."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from unicodedata import combining, normalize

from compete.leaderboard.site.summary import PoolSummary
from compete.platform.errors import InputError
from compete.platform.records import name_with_version
from compete.platform.store import MatchFilter, Version

FIELDS = ("game", "bot", "against", "fault", "status", "id")


def read_search(
    wanted: dict[str, str], stored: list[Version], summary: PoolSummary | None
) -> MatchFilter:
    def versions(name: str) -> tuple[int, ...]:
        if summary and name in summary.ratings:
            return summary.ratings[name].ids
        if old := [
            row.id
            for row in stored
            if name_with_version(row.entrant.name, row.entrant.version) == name
        ]:
            return tuple(old)
        names = _similar_names(name, {row.entrant.name for row in stored})
        return tuple(row.id for row in stored if row.entrant.name in names)

    return MatchFilter(
        id=read_number(wanted["id"]),
        game=wanted["game"] or None,
        pool=summary.pool.id if summary else None,
        status=wanted["status"] or None,
        fault=wanted["fault"] or None,
        versions=tuple(versions(wanted[field]) for field in ("bot", "against") if wanted[field]),
        first_at_fault=bool(wanted["bot"]),
    )


def _similar_names(typed: str, names: Collection[str]) -> Collection[str]:
    """The name itself, or else those that hold each of its words, or else the nearest one.

    Letter case, accents and punctuation do not count.
    """
    if typed in names:
        return [typed]
    wanted = _words(typed[:200])
    plain = {name: "".join(_words(name)) for name in names}
    holding = {name for name in names if wanted and all(word in plain[name] for word in wanted)}
    nearest = () if holding else get_close_matches("".join(wanted), plain.values(), 1, 0.7)
    return holding or {name for name in names if wanted and plain[name] in nearest}


def _words(name: str) -> list[str]:
    letters = "".join(each for each in normalize("NFKD", name.casefold()) if not combining(each))
    return re.findall(r"[^\W_]+", letters)


def read_number(text: str) -> int | None:
    digits = text.strip()
    if digits and not (digits.isdecimal() and len(digits) < 18):
        raise InputError(f"{text!r} is not the number of a match or a page.")
    return int(digits) if digits else None
