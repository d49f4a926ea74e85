"""The forms that managers and brains both read."""

import re

RULE_NUMBERS = {"freestyle": 0, "exact": 1, "renju": 4, "freestyle-caro": 8, "caro": 9}
"""The README of Gomocup's judge gives 8 for the Caro league, but its records of 2023 follow 9: in
uoftcprg/gomocup-results, Caro/0_1_0_0.psq and Caro/0_2_1_0.psq go on after a line of six."""
NO_LIMIT = 2**31 - 1
"""What `INFO time_left` says of a match that has no time limit."""

_NUMBER = re.compile(r"\s*[-+]?[0-9]{1,18}\s*")


def split_command(line: str) -> tuple[str, str]:
    """A line's first word, in capitals, and the rest."""
    word, rest = [*line.split(maxsplit=1), "", ""][:2]
    return word.upper(), rest.strip()


def read_numbers(text: str, *, count: int) -> tuple[int, ...] | None:
    """Whole numbers between commas, if there are just this many."""
    parts = text.split(",")
    if len(parts) == count and all(map(_NUMBER.fullmatch, parts)):
        return tuple(int(part.strip()) for part in parts)
    return None
