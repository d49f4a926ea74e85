"""Cells as people write them."""

import re
from typing import TypeAlias

Cell: TypeAlias = tuple[int, int]

LETTERED = r"([a-z])\s*([0-9]{1,4})"
_NUMBERED = r"[(\[]?\s*(-?[0-9]{1,4})\s*[,\s]\s*(-?[0-9]{1,4})\s*[)\]]?"


def lettered_cell(letter: str, number: str) -> Cell:
    """The cell of a letter and a one-based number: `a1` is the top left."""
    return ord(letter) - ord("a"), int(number) - 1


def read_cell(text: str) -> Cell:
    """A cell from `7,7`, `7 7`, `[7, 7]` or `h8`."""
    text = text.strip().lower()
    if found := re.fullmatch(_NUMBERED, text):
        return int(found[1]), int(found[2])
    if found := re.fullmatch(LETTERED, text):
        return lettered_cell(found[1], found[2])
    raise ValueError("a move is x,y counted from 0 at the top left, such as 7,7")
