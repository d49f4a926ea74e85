"""Splitting PGN into games. Nothing here knows the rules of chess."""

import re
from collections.abc import Iterator

from compete.platform.errors import InputError

_TOKEN = re.compile(
    r"""
      \[\s*+(?P<tag>\w++)\s*+"(?P<value>(?:[^"\\\n]++|\\.|"(?!\s*+\]))*+)"\s*+\]
    | (?P<comment>\{[^}]*+\}?|;.*|^%.*)
    | (?P<broken>\[.*)
    | (?P<moves>[^\s\[{;][^\[{;\n]*+)
    """,
    re.MULTILINE | re.VERBOSE,
)
ESSENTIAL_TAGS = ("White", "Black", "Result")


def games_in(text: str, *, source: str) -> Iterator[tuple[int, dict[str, str], str]]:
    """Give where each game starts, its tags, and its moves without their comments.

    Whatever comes before the first tag is given as a game with no tags.
    """
    start = 0
    tags: dict[str, str] = {}
    moves: list[str] = []
    for token in _TOKEN.finditer(text):
        if tag := token["tag"]:
            if moves or (tag in tags and tag in (*ESSENTIAL_TAGS, "FEN")):
                yield start, tags, " ".join(moves)
                tags, moves = {}, []
            if not tags:
                start = token.start()
            tags[tag] = token["value"]
        elif token["moves"]:
            moves.append(token["moves"])
        elif token["broken"]:
            raise error_at(token.start(), text, source, 'a tag must read like [White "name"]')
        elif token[0].startswith("{") and not token[0].endswith("}"):
            raise error_at(token.start(), text, source, "this comment's { is never closed")
    if tags or moves:
        yield start, tags, " ".join(moves)


def error_at(place: int, text: str, source: str, problem: str) -> InputError:
    line = text.count("\n", 0, place) + 1
    return InputError(f"{source}, line {line}: {problem}.")
