"""What `compete check` shows."""

import re
import shlex
from collections.abc import Sequence
from textwrap import indent

from compete.cli.output import print_json, print_table, say
from compete.platform.hooks import BotEntry
from compete.platform.limits import show_bytes, show_seconds
from compete.platform.records import Fault, Limits, Stage
from compete.platform.values import Json
from compete.tournament.authoring.checking import Outing
from compete.tournament.settings import Conditions

_FAULTS_SHOWN = 3


def report_unfit(entry: BotEntry, reason: str, *, game: str | None, as_json: bool) -> None:
    if as_json:
        print_json(_document(entry, [], game=game, limits=None) | {"problem": reason})
        return
    first_line, _, printed = reason.partition("\n")
    say(f"{entry.name} does not load: {first_line.removesuffix('.')}.")
    _quote(printed)
    missing = re.search(r"No module named '(\w+)'", first_line)
    if missing and entry.path and entry.path.with_name(f"{missing[1]}.py").exists():
        say("A file stands alone. For helpers, make a folder with a bot.py, and check the folder.")


def report_check(
    entry: BotEntry,
    outings: Sequence[Outing],
    conditions: Conditions,
    *,
    rerun: Sequence[str],
    as_json: bool,
) -> None:
    """`rerun` has the flags with which `compete run` seats the same bots."""
    game, limits = conditions.game.name, conditions.limits
    if as_json:
        print_json(_document(entry, outings, game=game, limits=limits))
        return
    first = outings[0]
    opponent = first.match.seats[first.seat - 1].bot
    print_table(
        [">Seat", "Result", ">Moves", ">Slowest", ">Memory"],
        map(_row, outings),
        title=f"{first.result.bot} at {game}, against {opponent}",
    )
    _print_usage(outings, limits)
    faulted = [outing for outing in outings if outing.result.fault]
    if not faulted:
        say(f"\n{first.result.bot} is sound: it made no fault.")
        return
    _print_faults(faulted)
    say(f"\n{first.result.bot} forfeited {len(faulted)} of {len(outings)}.")
    say("To store these matches for compete debug, add any other flags that you gave to:")
    say(f"  compete run {shlex.join(rerun)} --seed {conditions.seed}")


def _print_faults(faulted: Sequence[Outing]) -> None:
    firsts: dict[str, Outing] = {}
    for outing in faulted:  # The same fault again would only repeat its traceback.
        firsts.setdefault(outing.result.detail, outing)
    for outing in list(firsts.values())[:_FAULTS_SHOWN]:
        result = outing.result
        say(f"\nIn seat {outing.seat}, at ply {result.forfeit_ply}, it {result.detail}.")
        _quote(result.output)


def _row(outing: Outing) -> Sequence[object]:
    result, seats = outing.result, outing.match.seats
    if result.fault:
        words = f"forfeited ({result.fault})"
    elif result.rank == 1:
        words = "won" if outing.match.winner else "drew"
    else:
        words = "lost" if len(seats) == 2 else f"ranked {result.rank} of {len(seats)}"
    slowest = show_seconds(result.slowest) if result.moves else ""
    slowest = "too slow" if _moved_too_slowly(outing) else slowest
    return outing.seat, words, result.moves, slowest, _memory(result.peak_memory)


def _moved_too_slowly(outing: Outing) -> bool:
    """Such a move was cut short, so it is not among those that were timed."""
    result = outing.result
    return result.fault is Fault.TIMEOUT and result.stage is Stage.PLAYING


def _print_usage(outings: Sequence[Outing], limits: Limits) -> None:
    used = _usage(outings, limits)
    move_time, bank = show_seconds(limits.move_time), show_seconds(limits.bank)
    if any(map(_moved_too_slowly, outings)):
        say(f"\nSlowest move: over the limit of {move_time}, and the bank of {bank}")
    else:
        say(f"\nSlowest move: {show_seconds(used['slowest'])} of {move_time}")
        say(f"Bank used:    {show_seconds(used['bank_used'])} of {bank}")
    if any(outing.result.fault is Fault.MEMORY for outing in outings):
        say(f"Peak memory:  over the limit of {show_bytes(limits.memory)}")
    else:
        say(f"Peak memory:  {_memory(used['peak_memory'])} of {show_bytes(limits.memory)}")


def _usage(outings: Sequence[Outing], limits: Limits | None) -> dict[str, float]:
    """The most of each in any one match."""
    return {
        "slowest": max((each.result.slowest for each in outings), default=0.0),
        "bank_used": max((each.bank_used(limits) for each in outings if limits), default=0.0),
        "peak_memory": max((each.result.peak_memory for each in outings), default=0),
    }


def _document(
    entry: BotEntry, outings: Sequence[Outing], *, game: str | None, limits: Limits | None
) -> Json:
    keys = ("rank", "fault", "forfeit_ply", "detail", "output", "moves", "slowest", "peak_memory")
    return {
        "bot": entry.name,
        "game": game,
        "sound": bool(outings) and not any(outing.result.fault for outing in outings),
        "problem": "",
        "limits": limits,
        **_usage(outings, limits),
        "matches": [
            {"seat": outing.seat, **{key: getattr(outing.result, key) for key in keys}}
            for outing in outings
        ],
    }


def _memory(size: float) -> str:
    return show_bytes(size) if size >= 1 << 20 else "<1M"


def _quote(printed: str) -> None:
    if printed.strip():
        say(indent(printed.rstrip(), "  | ", lambda _: True))
    if "\nPermissionError" in printed:
        say("The sandbox allows no processes and no network, and keeps a bot to its own files.")
