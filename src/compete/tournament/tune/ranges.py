"""Reading `depth=1..6`, and listing the values that are tried in it."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from compete.platform.errors import InputError
from compete.referee.in_bot.wire import Description

MOST_OPTIONS = 40
_MOST_LEVELS = 101
_NUMBER = r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?"
_RANGE = re.compile(rf"\s*(\w[^=,]*?)\s*=\s*({_NUMBER})\s*\.\.(?!\.)\s*({_NUMBER})\s*", re.ASCII)


class Range(NamedTuple):
    name: str
    low: str
    high: str

    def values(self, bot: Description) -> list[str]:
        """List evenly spaced values, as one would type them.

        A range such as 0.001..1, whose ends differ over a hundredfold, is spaced by equal ratios.
        """
        low, high = float(self.low), float(self.high)
        is_by_ratio = 0 < 100 * low < high
        values = (np.geomspace if is_by_ratio else np.linspace)(low, high, _MOST_LEVELS)
        typed = (self.low, self.high, bot.options.get(self.name, ""))
        if self.name not in bot.fractional and not any(map(_is_fraction, typed)):
            return [str(value) for value in sorted(set(map(round, values.tolist())))]
        # Each is rounded to the first digit in which it must differ from its neighbours.
        digits = (-math.floor(math.log10(gap) + 1e-9) for gap in np.gradient(values))
        inner = [round(value, n) + 0.0 for value, n in zip(values.tolist(), digits, strict=True)]
        return [str(value) for value in sorted({low, *inner[1:-1], high})]


def read_ranges(texts: Sequence[str]) -> list[Range]:
    if not 0 < len(texts) <= MOST_OPTIONS:
        raise InputError(f"Name from 1 to {MOST_OPTIONS} options to tune, such as depth=1..6.")
    ranges: dict[str, Range] = {}
    for text in texts:
        if not (found := _RANGE.fullmatch(text)):
            raise InputError(f"{text!r} is not a range. Write NAME=LOW..HIGH, as in depth=1..6.")
        name, low, high = found.groups()
        if name in ranges:
            raise InputError(f"The option {name} has two ranges. Keep one.")
        if (size := max(abs(float(low)), abs(float(high)))) > 1e15:
            raise InputError(f"In {text!r}, each end must be within 1e15 of zero.")
        if float(high) - float(low) <= max(size * 1e-12, 1e-100):
            raise InputError(f"In {text!r}, the first number must be below the second.")
        ranges[name] = Range(name, low, high)
    return list(ranges.values())


def _is_fraction(text: str) -> bool:
    return bool(re.fullmatch(_NUMBER, text)) and not text.lstrip("+-").isdigit()
