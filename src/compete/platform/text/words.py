"""Counts, numbers, durations, sizes and commands, as people read them."""

import re
import shlex
import sys
from collections.abc import Sequence


def first_line(text: str) -> str:
    """A reason without its traceback, which quotes source."""
    return text.strip().partition("\n")[0]


def place(rank: int | None) -> str:
    if rank is None:
        return ""
    suffix = "th" if rank % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(rank % 10)
    return f"{rank}{suffix or 'th'}"


def number(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".")


def percent(share: float) -> str:
    """Rounding never makes a score look perfect."""
    return f"{share:.0%}" if share in (0, 1) else f"{min(0.999, max(0.001, share)):.1%}"


def plural(count: float, noun: str) -> str:
    """Give the noun as it follows this count: `ply` for 1, and else `plies`."""
    if count == 1:
        return noun
    return re.sub(r"(?<=[^aeiou])y$", "ie", noun) + "e" * noun.endswith(("ch", "s")) + "s"


def counted(count: float, noun: str) -> str:
    return f"{number(count)} {plural(count, noun)}"


def listed(names: Sequence[str], most: int = 4) -> str:
    """Write `a, b and c`, or `a, b and 3 more` if there are more than `most`."""
    shown = [f"{name:.80}" for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else shown[0]


def moment(timestamp: str) -> str:
    return timestamp[:16].replace("T", " ")


def exact_seconds(seconds: float) -> str:
    """Write a limit. It is not rounded, so that two pools' clocks never read the same."""
    return f"{seconds * 1000:.9g}ms" if 0 < seconds < 1 else f"{seconds:.12g}s"


def show_seconds(seconds: float) -> str:
    """Write a measured time: `250µs`, `1.25ms` or `1.5s`."""
    if not 0 < seconds < 0.9995:
        return f"{round(seconds, 2):g}s"
    return f"{seconds * 1e3:.3g}ms" if seconds >= 0.0009995 else f"{seconds * 1e6:.3g}µs"


def show_bytes(size: float) -> str:
    if size < 1 << 20:
        return f"{size / (1 << 10):.0f}K"
    return f"{size / (1 << 30):.3g}G" if size >= 1 << 30 else f"{size / (1 << 20):.0f}M"


def show_memory(size: float) -> str:
    """Write a measured peak of memory, which is not known to less than a megabyte."""
    return show_bytes(size) if size >= 1 << 20 else "<1M"


def as_typed(*words: object) -> str:
    """Quote words as they are typed into this system's shell."""
    from subprocess import list2cmdline  # Not at the top: bots' processes load this module.

    return (list2cmdline if sys.platform == "win32" else shlex.join)([*map(str, words)])
