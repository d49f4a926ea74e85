"""What `compete compare` shows, while it plays and after."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

from rich.console import Console
from rich.live import Live
from rich.text import Text

from compete.leaderboard.comparison import Comparison, estimate


@contextmanager
def live_status(comparison: Comparison) -> Iterator[Callable[[], None]]:
    """Gives a function that redraws a line on stderr. Away from a terminal it adds one, seldom."""
    console = Console(stderr=True)
    interval, drawn = 0.1 if console.is_terminal else 10.0, monotonic()
    # Refreshing by itself takes a thread, and workers are forked meanwhile.
    live = Live(
        Text(_status(comparison)), console=console, auto_refresh=False, redirect_stdout=False
    )

    def redraw() -> None:
        nonlocal drawn
        if monotonic() - drawn > interval:
            drawn = monotonic()
            live.update(Text(_status(comparison)), refresh=True)
            if not console.is_terminal:
                console.print(live.renderable)

    with live:
        try:
            yield redraw
        finally:
            live.update(Text(_status(comparison)))
    if not console.is_terminal:
        console.line()


def _status(comparison: Comparison) -> str:
    low, high = comparison.test.bounds
    gain = _gain(comparison) if comparison.pairs else "no estimate"
    return (
        f"{_pairs(comparison.pairs)}, {gain}, LLR {comparison.llr:.2f} of {low:.2f} to {high:.2f}"
    )


def _gain(comparison: Comparison) -> str:
    elo, low, high = map(round, estimate(comparison.counts))
    return f"{elo:+} Elo ({low:+} to {high:+})"


def _pairs(count: int) -> str:
    return f"{count:,} pair{'s' * (count != 1)}"


def in_words(comparison: Comparison, *, new: str, old: str) -> Iterator[str]:
    test, pairs = comparison.test, _pairs(comparison.pairs)
    if comparison.verdict == "better" and test.elo0 < 0:
        yield f"{new} is not worse than {old} by as much as {-test.elo0:g} Elo."
    elif comparison.verdict == "better":
        yield f"{new} is better than {old}."
    elif comparison.verdict == "not_better":
        yield f"{new} is not better than {old}: any gain is less than {test.elo1:g} Elo."
    elif comparison.is_stale:
        yield f"Undecided: more play between {new} and {old} adds no evidence."
    else:
        yield f"Undecided: the evidence on {new} and {old} is not enough. Try more --matches."
    if comparison.pairs:
        yield f"It measured {_gain(comparison)} over {pairs} of matches."
        yield f"Pairs in which it scored 0, ½, 1, 1½, 2: {', '.join(map(str, comparison.counts))}."
    if comparison.repeats:
        yield f"Not counted: {_pairs(comparison.repeats)} repeated an earlier one, move for move."
    if comparison.is_stale and comparison.repeats > comparison.void:
        yield "The bots keep repeating the same matches. Vary the setup, or let a bot use chance."
    if comparison.void:
        yield f"Not counted: {_pairs(comparison.void)} had a void match."


def as_json(comparison: Comparison) -> dict[str, Any]:
    gain = estimate(comparison.counts)
    return {
        "verdict": comparison.verdict,
        **{key: round(value, 2) + 0.0 for key, value in gain._asdict().items()},
        "llr": round(comparison.llr, 4),
        "pairs": comparison.pairs,
        "bounds": [round(bound, 4) for bound in comparison.test.bounds],
        "pentanomial": comparison.counts,
        "repeats": comparison.repeats,
        "void": comparison.void,
    }
