"""Results, pools and standings in words, for pages and the terminal."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from compete.leaderboard.rows import Cycle, Rating, Standing, Standings
from compete.platform.options import REQUIRED, options_of, show_value
from compete.platform.records import Fault, Match, Pool, Seat, TimeControl
from compete.platform.redaction import redacted
from compete.platform.registry import Registry
from compete.platform.text.words import counted, exact_seconds, first_line, number
from compete.platform.values import clone

FAULTS = {
    Fault.TIMEOUT: "ran out of time",
    Fault.CRASH: "crashed",
    Fault.MEMORY: "ran out of memory",
    Fault.ILLEGAL_MOVE: "played an illegal move",
    Fault.PROTOCOL: "broke the protocol",
}

FAULT_MENU = {"": "With or without", "any": "Any fault"}
FAULT_MENU |= {fault: fault.replace("_", " ").capitalize() for fault in Fault}

_STARTS_WITH_VERB = re.compile(r"([a-z]+ed|said|was|took|ran|sent|did|plays) (?!is )")


def verdict(match: Match) -> str:
    if match.status == "void":
        return "Void"
    best = [seat.label for seat in match.seats if seat.rank == 1]
    if not best:
        return "No result"
    if match.pool.ranked_by == "points" and (points := shared_points(match)) is not None:
        return counted(points, "point")
    if len(best) == len(match.seats):
        return "Draw"
    return f"{best[0]} wins" if len(best) == 1 else f"{' and '.join(best)} share first place"


def shared_points(match: Match) -> float | None:
    """Give the points of a lone bot or a team, if every seat finished with the same."""
    points = {None if seat.forfeit_ply else seat.points for seat in match.seats}
    return points.pop() if len(points) == 1 else None


def forfeit(seat: Seat) -> str:
    """Say how a seat left the match early, if it did."""
    if seat.fault:
        return f"{seat.label} {FAULTS[seat.fault]}"
    return "" if seat.forfeit_ply is None else f"{seat.label} resigned"


def reasons(match: Match, *, private: bool = False) -> list[str]:
    """Say why a match is void or adjudicated, and why seats forfeited. `private` quotes bots."""
    match = match if private else redacted(match)
    whys = map(_why, match.seats)
    return [
        first_line(why).removesuffix(":")
        for why in (match.reason or match.adjudication, *whys)
        if why
    ]


def _why(seat: Seat) -> str:
    if seat.fault is Fault.ILLEGAL_MOVE and seat.detail.startswith("played "):
        return f"{seat.label} illegally {seat.detail}"
    return f"{forfeit(seat)}: {seat.detail}" if seat.fault else forfeit(seat)


def sentence(reason: str) -> str:
    """Make a sentence of a refusal's first line. A file's name at its start keeps its case."""
    line = reason.partition("\n")[0].rstrip(".: ")
    if _STARTS_WITH_VERB.match(line):
        return f"It {line}."
    return (
        f"{line[0].upper()}{line[1:]}." if line.startswith(("it ", "its ", "your ")) else f"{line}."
    )


def estimate(row: Standing) -> tuple[str, str, str]:
    """Show a row's value and the ends of its interval, with no more digits than they deserve."""
    if isinstance(row, Rating):
        return f"{row.elo:.0f}", f"{row.low:.0f}", f"{row.high:.0f}"
    return within_interval(row.value, row.low, row.high)


def within_interval(value: float, low: float, high: float) -> tuple[str, str, str]:
    digits = min(6, max(0, 2 - math.floor(math.log10(high - low)))) if high > low else 2
    return f"{value:z,.{digits}f}", f"{low:z,.{digits}f}", f"{high:z,.{digits}f}"


def chance(share: float | None) -> str:
    return "" if share is None else ">99%" if share > 0.99 else f"{share:.0%}"


def _in_words(options: Mapping[str, Any]) -> list[str]:
    """Put options in words, such as `size 15`."""
    shown = {name.replace("_", " "): value for name, value in options.items()}
    return [
        f"{'with' if value else 'no'} {name}"
        if isinstance(value, bool)
        else f"{name} {show_value(value)}"
        for name, value in shown.items()
    ]


def variant(pool: Pool) -> list[str]:
    """List the options that are not the game's usual ones, for a heading."""
    options = pool.options
    usual = _usual_options(pool.game, pool.rules_hash) if options else {}
    unusual = {
        name: value
        for name, value in options.items()
        if name not in usual or show_value(value) != usual[name]
    }
    return _in_words(unusual) or ["standard rules"] * bool(options)


@cache
def _usual_options(game: str, rules: str) -> dict[str, str]:
    kind = Registry().kind_of(Pool(game=game, rules_hash=rules, version=1, seats=1))
    known = options_of(kind).values() if kind else ()
    return {
        each.name: show_value(clone(each.default)) for each in known if each.default is not REQUIRED
    }


def clock(pool: Pool | TimeControl) -> list[str]:
    """Describe the clock, as in `100ms a move` and `5s bank`. Imported matches have none."""
    if pool.move_time is None or pool.bank is None:
        return []
    if pool.keeps_time:
        return [f"time control {exact_seconds(pool.bank)} + {exact_seconds(pool.move_time)}"]
    return [f"{exact_seconds(pool.move_time)} a move", f"{exact_seconds(pool.bank)} bank"]


def conditions(pool: Pool, *, every: bool = False) -> list[str]:
    """List what is unusual about a pool or, with `every`, all that sets it apart from others."""
    seats = [counted(pool.seats, "seat")] * (every or pool.seats != 2)
    options = _in_words(pool.options) if every else variant(pool)
    points = ["ranked by points"] * (pool.ranked_by == "points")
    rules = [f"rules version {pool.version}"] * (every or pool.version > 1)
    files = [f"files {pool.fingerprint[:6]}"] * (every and bool(pool.fingerprint))
    return [
        *seats,
        *options,
        *clock(pool),
        *points,
        *(rules if pool.version else ["imported"]),
        *files,
    ]


def distinguished(pools: Sequence[Pool]) -> list[tuple[int, str]]:
    """Name each pool of a game, beside its id, by the conditions that not all of them share."""
    each = {pool.id: conditions(pool, every=True) for pool in pools}
    shared = set.intersection(*map(set, each.values()))
    return [
        (id_, ", ".join(word for word in words if word not in shared) or f"pool {id_}")
        for id_, words in sorted(each.items())
    ]


def describe_pool(pool: Pool) -> str:
    """Describe a pool, as in `gomoku (size=15, rule=freestyle, 1s a move, 5s bank)`."""
    details = [f"{name}={show_value(value)}" for name, value in pool.options.items()]
    details += [counted(pool.seats, "seat")] * (pool.seats != 2)
    details += clock(pool)
    details += {0: ["imported"], 1: []}.get(pool.version, [f"rules version {pool.version}"])
    return f"{pool.game} ({', '.join(details)})" if details else pool.game


def _describe_cycle(cycle: Cycle) -> str:
    """Describe it as `a beats b (9-0-1), which beats c (8-1-1), which beats a (10-0-0)`."""
    beaten = zip([*cycle.bots[1:], cycle.bots[0]], cycle.scores, strict=True)
    links = [f"beats {bot} ({wins}-{draws}-{losses})" for bot, (wins, draws, losses) in beaten]
    return f"{cycle.bots[0]} {', which '.join(links)}"


def unlisted(standings: Standings) -> str:
    earlier = counted(len(standings.unlisted), "earlier version")
    counts = "count for bots that have met no other" if standings.scores else "still count"
    return f"Only current versions are listed. Matches against {earlier} {counts}."


def about_points(standings: Standings) -> Iterator[str]:
    least, seats = standings.pool.least_points, standings.pool.seats
    if seats > 1:
        yield "In a bot's mean, each set of bots that it sat with weighs the same."
    if standings.is_by_forfeits:
        yield "Bots are ranked by their share of forfeits first: the game gives no least_points."
    if any(score.forfeits for score in standings.scores):
        worth = "the fewest that any bot has had here" if least is None else number(least)
        others = " It does not count against the other seats." * (seats > 1)
        yield f"A forfeit scores {worth}.{others}"


def about_groups(standings: Standings) -> str:
    if standings.scores:
        return "Every match of the second group was cut short by a forfeit, so it does not compare."
    return "The groups never met, so a rating in one says nothing about another."


def about_repeats(repeats: str) -> str:
    return (
        f"{repeats} repeated an earlier one move for move, and added no certainty. "
        "Where bots keep repeating their matches, use more openings or let a bot use chance."
    )


def remarks(standings: Standings) -> Iterator[str]:
    """Say what a reader must know beside the table."""
    if seat := standings.first_seat:
        yield f"First seat's advantage: {seat.elo:+.0f} Elo ({seat.low:+.0f} to {seat.high:+.0f})."
    elif standings.ratings:
        yield "These matches cannot tell the first seat's advantage, so none is allowed for."
    if standings.scores:
        yield from about_points(standings)
    if any(rating.perfect for rating in standings.ratings):
        yield "* Won or lost everything: its true rating may be any distance further out."
    if standings.rounds:
        yield "Rounds won are for one match, as a mean over the opponents that each bot met."
    if len(standings.groups) > 1:
        yield about_groups(standings)
    if standings.repeats:
        yield about_repeats(counted(standings.repeats, "match"))
    if not all(row.latest for row in standings.rows):
        yield "name@hash is an earlier version. Enter it again with: --bot name@hash"
    if standings.unlisted:
        yield unlisted(standings)
    for bot, reason in standings.withdrawn.items():
        yield f"{bot} is withdrawn, and its matches count for nobody. {reason}".strip()
    for cycle in standings.cycles:
        yield f"Results go in a circle, which Elo cannot show: {_describe_cycle(cycle)}."
