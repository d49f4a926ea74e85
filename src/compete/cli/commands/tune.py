"""`compete tune`"""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from compete.cli import flags
from compete.cli.output import print_json, print_table, progress_bar, quoted, say
from compete.entrants.environment import Environment
from compete.leaderboard.ratings.intervals import Z_95
from compete.leaderboard.wording import about_repeats, within_interval
from compete.platform.errors import CompeteError
from compete.platform.records import Seat
from compete.platform.text.words import as_typed, counted
from compete.platform.values import decode
from compete.settings import CONDITIONS, Scope, Settings

if TYPE_CHECKING:
    from compete.tournament.tune.tuning import Tuned, Values

_ROWS, _COLUMNS = 7, 36


@click.command("tune")
@click.argument("bot")
@click.argument("ranges", metavar="NAME=LOW..HIGH...", nargs=-1, required=True)
@flags.settings(
    "game",
    "against",
    "matches",
    *CONDITIONS,
    "seed",
    "jobs",
    "scheduler",
    "unconfined",
    "bots_dir",
    "db",
    scope=Scope.MATCH,
    defaults={"matches": 2000},
    helps={
        "game": "The game to play. [default: the one that the bot names]",
        "against": "Tune BOT to do well against this opponent. [default: itself]",
        "matches": "Matches for the search, not counting the closing test. [default: 2000]",
    },
)
@flags.json_flag
def command(*, settings: Settings, bot: str, ranges: Sequence[str], as_json: bool) -> None:
    """Find the best values of a bot's options, and test them against its present values.

    For example: compete tune ada depth=1..6 greed=0..1. BOT is a bot as `run --bot` takes it. The
    matches are not rated. After Ctrl-C, type the same command to carry on.
    """
    from compete.tournament.tune.ranges import read_ranges  # These bring numpy.
    from compete.tournament.tune.tuning import Tuning

    wanted = read_ranges(ranges)
    with Environment.of(settings) as environment:
        tuning = Tuning(environment, bot, wanted)
        try:
            tuned = tuning.play(progress_bar)
        except KeyboardInterrupt:
            raise CompeteError("Interrupted. Type the same command to carry on.") from None
    if as_json:
        print_json(_as_json(tuned))
    else:
        _draw(tuned)
    for line in (*_about_faults(tuned), *_verdict(tuned, start=bot)):
        say(line, err=as_json)


def _draw(tuned: "Tuned") -> None:
    """Draw some values of each option, all on one scale."""
    rows = []
    for name, effects in tuned.effects.items():
        values, last = list(effects), len(effects) - 1
        shown = {round(row * last / (_ROWS - 1)) for row in range(_ROWS)}
        for at in sorted({*shown, values.index(tuned.best[name])}):
            mean, error = effects[values[at]]
            rows.append((name, values[at], mean, mean - Z_95 * error, mean + Z_95 * error))
    least = min(row[3] for row in rows)
    span = (max(row[4] for row in rows) - least) or 1  # Faults may have left only the best values.

    def cells(name: str, value: str, *numbers: float) -> list[str]:
        middle, low, high, zero = (
            round((each - least) / span * _COLUMNS) for each in (*numbers, 0)
        )
        marks = {zero: "|"} | dict.fromkeys(range(low, high + 1), "-") | {middle: "o"}
        drawing = "".join(marks.get(column, " ") for column in range(_COLUMNS + 1))
        effect = "best" if value == tuned.best[name] else _interval(*numbers, unit=tuned.unit)
        return [f"{name}={value}", effect, drawing]

    print_table(
        ["Value", f">Effect in {tuned.unit} (95%)", ""],
        (cells(*row) for row in rows),
        title="The search's estimates, with the other options at their best",
    )
    say()


def _interval(*numbers: float, unit: str) -> str:
    texts = map(str, map(round, numbers)) if unit == "Elo" else within_interval(*numbers)
    return "{} ({} to {})".format(*(each if "-" in each else f"+{each}" for each in texts))


def _faults(tuned: "Tuned") -> list[tuple["Values", Seat]]:
    """List the bot's forfeits, each with the values that it had."""
    return [
        (values, seat)
        for duel in (*tuned.searched, *tuned.tested)
        for side, values in enumerate(duel.values)
        for seat in duel.faults(side)
    ]


def _about_faults(tuned: "Tuned") -> Iterator[str]:
    faults = _faults(tuned)
    for kind in sorted({seat.fault or "" for _, seat in faults}):
        alike = [(values, seat) for values, seat in faults if seat.fault == kind]
        tried = [values for values, _ in alike if values]
        causes = []
        for name, best in tuned.best.items() if tried else ():
            ends = sorted((each[name] for each in tried), key=float)
            if not float(ends[0]) <= float(best) <= float(ends[-1]):
                causes.append(f"{name}={ends[0]}..{ends[-1]}")
        within = f", with {' and '.join(causes)}" if causes and len(tried) == len(alike) else ""
        yield f"It forfeited {counted(len(alike), 'match')} ({kind}){within}."
        values, seat = alike[0]
        spec = ",".join(map("=".join, values.items())) or "its own values"
        yield f"With {spec} it {seat.detail}."
        if seat.output.strip():
            yield quoted(seat.output)
        yield ""


def _verdict(tuned: "Tuned", *, start: str) -> Iterator[str]:
    test = tuned.test
    if test.pairs:
        matches = counted(test.pairs * test.size, "match")
        gain = _interval(*tuned.gain, unit=tuned.test_unit)
        yield f"The closing test measured {gain} {tuned.test_unit} over {start}, in {matches}."
    if test.repeats:
        yield about_repeats(counted(test.repeats * test.size, "match"))
    if test.verdict == "better":
        yield "The best values are better. Use them as:"
    elif test.verdict == "not_better":
        yield f"No gain found. Keep {start}. The search's choice was:"
    elif tuned.gain[1] > 0 and not test.forfeits_more:  # The whole interval is a gain.
        yield "The best values did better, but the test ended undecided. They are:"
    else:
        yield f"No gain found: the test is undecided. Keep {start}. The search's choice was:"
    yield f"  {as_typed(tuned.spec)}"


def _as_json(tuned: "Tuned") -> Mapping[str, Any]:
    test, size = tuned.test, tuned.test.size
    return {
        "best": {name: decode(value) for name, value in tuned.best.items()},
        "spec": tuned.spec,
        "verdict": test.verdict,
        "matches": size * len(tuned.searched),
        "unit": tuned.unit,
        "test": {"matches": size * len(tuned.tested), "repeats": size * test.repeats}
        | {"unit": tuned.test_unit}
        | dict(zip(("gain", "low", "high"), tuned.gain, strict=True)),
        "effects": {
            name: [
                {"value": decode(value), "effect": round(mean, 4), "error": round(error, 4)}
                for value, (mean, error) in effects.items()
            ]
            for name, effects in tuned.effects.items()
        },
        "faults": [
            {"values": {name: decode(value) for name, value in values.items()}}
            | {"fault": seat.fault, "detail": seat.detail}
            for values, seat in _faults(tuned)
        ],
    }
