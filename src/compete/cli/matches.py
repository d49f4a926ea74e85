"""Stored matches in the terminal and as JSON: listed, or one in full."""

import sys
from collections.abc import Iterator, Mapping
from itertools import islice

from compete.cli.output import ascii_json, print_table, quoted, say
from compete.leaderboard.commentary import describe_note
from compete.platform.game import State
from compete.platform.game_files import UntrustedError
from compete.platform.options import show_value
from compete.platform.records import Match, MatchSummary, Played
from compete.platform.registry import Registry
from compete.platform.replay import Ply, Replay
from compete.platform.text.words import show_seconds
from compete.platform.values import Json, json_text

_AT_ONCE = 200


def print_matches_json(matches: Iterator[MatchSummary], others: Mapping[str, Json] = {}) -> None:
    """Print one document, whose last key is `matches`, without holding them all in memory."""
    sys.stdout.write(ascii_json({**others, "matches": []}).removesuffix("]}"))
    for index, some in enumerate(iter(lambda: list(islice(matches, _AT_ONCE)), [])):
        sys.stdout.write("," * bool(index) + ascii_json(some, spaces=False)[1:-1])
    sys.stdout.write("]}\n")


def outcome(match: Match) -> str:
    if match.status == "void":
        return "void"
    best = [seat.label for seat in match.seats if seat.rank == 1]
    result = "draw" if len(best) == len(match.seats) else f"{' and '.join(best)} won"
    if not best:
        result = "no result"
    elif match.pool.ranked_by == "points":
        result = ", ".join(f"{seat.points or 0:g}" for seat in match.seats) + " points"
    forfeits = [
        f"{seat.label}: {seat.fault or 'resigned'}" for seat in match.seats if seat.forfeit_ply
    ]
    forfeits += ["adjudicated"] * bool(match.adjudication)
    return f"{result} ({', '.join(forfeits)})" if forfeits else result


def print_replay(match: Match, registry: Registry, *, until: int | None, steps: bool) -> None:
    options = " ".join(f"{key}={show_value(value)}" for key, value in match.pool.options.items())
    say(f"Match {match.id}: {match.game} {options}\n")
    try:
        game = registry.game_of(match.pool) if match.plies else None
    except UntrustedError as error:
        game = None
        for each in match.log:
            if until is None or each.ply <= until:
                say(f"{each.ply:>5}. {match.seats[each.seat].label}: {json_text(each.move)}")
        say(f"\nThe positions are left out. {error}\n", err=True)
    if game:
        replay = Replay(match, game, until=until)
        for ply in replay:
            if steps:
                say(f"{replay.state.text()}\n")
            say(_line(match, replay.state, ply))
        say(f"\n{replay.state.text()}\n")
    if until is None or until == match.plies:
        _print_result(match)


def _line(match: Match, state: State, ply: Ply) -> str:
    parts = [f"{match.seats[seat].label} {verb}" for seat, verb in ply.departures()]
    parts += [
        f"{match.seats[each.seat].label}: {state.format_move(each.move)} ({_remarks(each, match)})"
        for each in ply.moves
    ]
    return f"{ply.number:>5}. {'   '.join([*parts, ply.caption(state)])}".rstrip()


def _remarks(played: Played, match: Match) -> str:
    note = match.notes.get(played.seat, {}).get(played.ply, {})
    # On one line, so that a bot cannot print a ply of its own.
    return "; ".join(
        filter(None, [show_seconds(played.seconds), " ".join(describe_note(note).split())])
    )


def _print_result(match: Match) -> None:
    print_table(
        [">Seat", "Bot", ">Rank", ">Points", ">Slowest", "Fault"],
        (
            (index, seat.label, seat.rank, seat.points, show_seconds(seat.slowest), seat.fault)
            for index, seat in enumerate(match.seats)
        ),
    )
    say(f"\nResult: {outcome(match)}. {match.reason or match.adjudication}".rstrip())
    for seat in match.seats:
        if seat.forfeit_ply:
            say(f"At ply {seat.forfeit_ply}, {seat.label} {seat.detail}.")
    for seat in match.seats:
        if seat.output:
            say(f"\n{seat.label} printed:\n{quoted(seat.output)}")
