"""`compete compare`"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from time import monotonic
from typing import Any

import click
from rich.console import Console
from rich.live import Live
from rich.text import Text

from compete.cli import flags
from compete.cli.output import print_json, say
from compete.entrants.environment import Environment
from compete.leaderboard.comparison.sprt import ByWins, Comparison, Sprt
from compete.leaderboard.wording import about_repeats, within_interval
from compete.platform.errors import CompeteError
from compete.platform.records import Match
from compete.platform.text.words import counted
from compete.settings import CONDITIONS, Scope, Settings
from compete.tournament.compare import plan_comparison
from compete.tournament.run import Tournament


@click.command("compare", context_settings={"show_default": True})
@click.argument("new")
@click.argument("old")
@flags.settings(
    "game",
    "matches",
    *CONDITIONS,
    "seed",
    "luck",
    "jobs",
    "scheduler",
    "unconfined",
    "bots_dir",
    "db",
    scope=Scope.MATCH,
    defaults={"matches": 2000},
    helps={
        "matches": "Stop undecided after this many matches. [default: 2000]",
        "seats": "Seats at a table. OLD fills all but one. [default: 2, if the game allows]",
    },
)
@click.option("--elo0", type=float, default=Sprt.elo0, help="The Elo gain that NEW must exceed.")
@click.option("--elo1", type=float, default=Sprt.elo1, help="An Elo gain that must not be missed.")
@click.option("--alpha", type=float, default=Sprt.alpha, help="The risk of 'better' at --elo0.")
@click.option("--beta", type=float, default=Sprt.beta, help="The risk of 'not better' at --elo1.")
@click.option("--normalized", is_flag=True, help="Take gains as normalized Elo, as fastchess does.")
@flags.json_flag
def command(
    *,
    settings: Settings,
    new: str,
    old: str,
    as_json: bool,
    **hypotheses: Any,
) -> None:
    """Play NEW against OLD until a sequential test says whether NEW is better.

    Each is a bot as `run --bot` takes it, such as ada, ada@1f2e3d4c or alphabeta:depth=4.
    """
    with Environment.of(settings.replace(bots=[new, old])) as environment:
        tournament, comparison = plan_comparison(environment, test=Sprt(**hypotheses))
        with tournament:
            _play(tournament, comparison)
    new, old = (entrant.name for entrant in tournament.plan.entrants)
    if as_json:
        print_json(_as_json(comparison) | {"new": new, "old": old, "run": tournament.id})
    for line in _in_words(comparison, new=new, old=old):
        say(line, err=as_json)


def _play(tournament: Tournament, comparison: Comparison) -> None:
    faults: Counter[tuple[str, str]] = Counter()
    try:
        with _live_status(comparison) as redraw:

            def count(match: Match) -> None:
                faults.update((seat.bot, seat.fault) for seat in match.seats if seat.fault)
                comparison.add(match)
                redraw()

            tournament.play(count)
    except KeyboardInterrupt:
        raise CompeteError(
            "Interrupted before a verdict. Every finished match is stored."
        ) from None
    for (bot, fault), times in sorted(faults.items()):
        say(f"{bot} forfeited {times:,} of its matches ({fault}).", err=True)
    if faults:
        say(f"List them with: compete matches --run {tournament.id} --faults", err=True)


@contextmanager
def _live_status(comparison: Comparison) -> Iterator[Callable[[], None]]:
    """Gives a function that redraws a line on stderr. Away from a terminal it adds one, seldom."""
    console = Console(stderr=True)
    interval, drawn = 0.1 if console.is_terminal else 10.0, monotonic()
    live = Live(_status(comparison), console=console, auto_refresh=False, redirect_stdout=False)

    def redraw() -> None:
        nonlocal drawn
        if monotonic() - drawn > interval:
            drawn = monotonic()
            live.update(_status(comparison), refresh=True)
            if not console.is_terminal:
                console.print(live.renderable)

    with live:
        try:
            yield redraw
        finally:
            live.update(_status(comparison))
    if not console.is_terminal:
        console.line()


def _status(comparison: Comparison) -> Text:
    low, high = comparison.test.bounds
    gain = _gain(comparison) if comparison.pairs else "no estimate"
    pairs = _pairs(comparison, comparison.pairs)
    return Text(f"{pairs}, {gain}, LLR {comparison.llr:.2f} of {low:.2f} to {high:.2f}")


def _gain(comparison: Comparison) -> str:
    if isinstance(comparison, ByWins):
        return "{:+} Elo ({:+} to {:+})".format(*map(round, comparison.gain()))
    numbers = within_interval(*comparison.gain())
    return "{} points ({} to {})".format(*(each if "-" in each else f"+{each}" for each in numbers))


def _pairs(comparison: Comparison, count: int) -> str:
    return counted(count, "pair" if comparison.size == 2 else "set")


def _in_words(comparison: Comparison, *, new: str, old: str) -> Iterator[str]:
    test, pairs = comparison.test, partial(_pairs, comparison)
    unit = "normalized Elo" if test.normalized else "Elo"
    elo = ("{:g} " + unit if isinstance(comparison, ByWins) else "the equal of {:g} Elo").format
    if comparison.verdict == "better" and test.elo0 < 0:
        yield f"{new} is not worse than {old} by as much as {elo(-test.elo0)}."
    elif comparison.verdict == "better":
        yield f"{new} is better than {old}."
    elif comparison.verdict == "not_better":
        yield f"{new} is not better than {old}: any gain is less than {elo(test.elo1)}."
    elif comparison.is_stale:
        yield f"Undecided: more play between {new} and {old} adds no evidence."
    else:
        yield f"Undecided: the evidence on {new} and {old} is not enough. Try more --matches."
    if comparison.pairs:
        size = "" if comparison.size == 2 else f"{comparison.size} "
        yield f"It measured {_gain(comparison)} over {pairs(comparison.pairs)} of {size}matches."
    if comparison.pairs and (counts := _pentanomial(comparison)):
        yield f"Ptnml(0-2): {counts}, the pairs in which it scored 0, ½, 1, 1½ and 2."
        bounds = "({:.2f}, {:.2f}) [{:.2f}, {:.2f}]".format(*test.bounds, test.elo0, test.elo1)
        yield f"LLR: {comparison.llr:.2f} {bounds}, in {unit}."
    if comparison.repeats:
        yield about_repeats(pairs(comparison.repeats))
    if comparison.forfeits_more:
        yield f"{new} forfeits more often, and that comes first: the game gives no least_points."
    if comparison.void:
        yield f"Not counted: {pairs(comparison.void)} had a match with no result."


def _pentanomial(comparison: Comparison) -> list[int] | None:
    return comparison.counts if isinstance(comparison, ByWins) and comparison.size == 2 else None


def _as_json(comparison: Comparison) -> dict[str, Any]:
    key, digits = ("elo", 2) if isinstance(comparison, ByWins) else ("mean", 6)
    gain, low, high = (round(value, digits) + 0.0 for value in comparison.gain())
    return {
        "verdict": comparison.verdict,
        key: gain,
        "low": low,
        "high": high,
        "llr": round(comparison.llr, 4),
        "pairs": comparison.pairs,
        "bounds": [round(bound, 4) for bound in comparison.test.bounds],
        "pentanomial": _pentanomial(comparison),
        "repeats": comparison.repeats,
        "void": comparison.void,
    }
