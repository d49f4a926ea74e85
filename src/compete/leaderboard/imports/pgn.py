"""Reading who played, and who won, from PGN. The moves are passed over."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache

from compete.leaderboard.imports.results_file import ResultRow, read_name, read_score
from compete.platform.errors import InputError
from compete.platform.text.pgn import ESSENTIAL_TAGS, error_at, games_in
from compete.platform.text.words import counted

log = logging.getLogger(__name__)

_RESULTS = ("1-0", "0-1", "1/2-1/2", "*")
_FORFEIT = re.compile(r"\+[/:-]?-|-[/:-]?[+-]|0-0|[01]f?-[01]\(?ff?\)?")
"""How pairing programs write a game for which a side did not come: `+/-`, `0-0`, `1F-0F`."""


def is_pgn(text: str) -> bool:
    return re.search(r'^[ \t]*\[\s*(White|Black)\s*"', text[:20_000], re.MULTILINE) is not None


def read_pgn(text: str, *, source: str) -> list[ResultRow]:
    """Every finished game, with White first. The first bad one is an error that names its line."""
    rows: list[ResultRow] = []
    left_out: Counter[str] = Counter()
    name_of, score_of, is_forfeit = cache(_name), cache(read_score), cache(_is_forfeit)
    for start, tags in _games(text, source):
        try:
            if missing := [tag for tag in ESSENTIAL_TAGS if tag not in tags]:
                raise ValueError(f"this game has no {missing[0]} tag")
            white, black = name_of(tags["White"]), name_of(tags["Black"])
            if tags["Result"].strip() == "*":
                left_out["unfinished"] += 1
            elif "bye" in (white.lower(), black.lower()):
                left_out["a bye"] += 1
            elif is_forfeit(tags["Result"]) or tags.get("Termination", "").lower() == "unplayed":
                left_out["forfeited without play"] += 1
            elif "?" in (white, black) or white == black:
                left_out["without two different, known players"] += 1
            else:
                rows.append((white, black, score_of(tags["Result"], "Result")))
        except ValueError as error:
            raise error_at(start, text, source, f"{error}. Nothing was imported") from None
    for why, count in left_out.items():
        log.warning("Note: left out %s of %s: %s.", counted(count, "game"), source, why)
    if not rows:
        raise InputError(f"{source} has no finished game.")
    return rows


def _games(text: str, source: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Where each game starts, and its tags. With no Result tag, the end of its moves serves."""
    try:
        for start, tags, moves in games_in(text, source=source):
            if tags and (last := moves.rsplit(maxsplit=1)[-1:]) and last[0] in _RESULTS:
                tags.setdefault("Result", last[0])
            if tags:
                yield start, tags
    except InputError as error:
        raise InputError(f"{error} Nothing was imported.") from None


def _is_forfeit(result: str) -> bool:
    return bool(_FORFEIT.fullmatch("".join(result.lower().split())))


def _name(value: str) -> str:
    return read_name(re.sub(r'\\(["\\])', r"\1", value).strip() or "?")
