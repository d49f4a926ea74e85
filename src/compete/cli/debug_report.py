"""What `compete debug` shows."""

from collections.abc import Sequence

from compete.cli.output import print_json, say
from compete.platform.game import State
from compete.platform.limits import show_seconds
from compete.platform.records import Fault
from compete.platform.values import Json, same
from compete.tournament.authoring.casting import Casting
from compete.tournament.authoring.moment import Moment
from compete.tournament.authoring.reenactment import Attempt

_PLIES_LISTED = 5


def announce(moment: Moment, *, with_position: bool) -> None:
    """Before the bot runs, so that this is on the screen at a breakpoint."""
    match, bot = moment.match, moment.result.bot
    say(f"Match {match.id}, {match.game}, ply {moment.ply}: {bot} in seat {moment.seat}")
    if with_position:
        say(f"\n{moment.position().text(moment.seat)}\n")
    if moment.is_forfeit and moment.result.fault is Fault.TIMEOUT:
        say("No clock stops it here. If it never answers, Ctrl-C shows where it is.")


def report_attempt(
    casting: Casting, now: Attempt, *, differed: Sequence[int], as_json: bool
) -> None:
    moment = casting.moment
    position, then = moment.position(), _stored_attempt(moment)
    is_same = same(then.move, now.move) if then.has_moved and now.has_moved else None
    if as_json:
        print_json(
            {
                "match": moment.match.id,
                "ply": moment.ply,
                "seat": moment.seat,
                "bot": moment.result.bot,
                "file": casting.entry.path and str(casting.entry.path),
                "view": position.view(moment.seat),
                "then": _as_json(then),
                "now": _as_json(now) | {"ply": now.ply, "traceback": now.traceback()},
                "same": is_same,
                "differed": differed,
            }
        )
        return
    if now.error:
        say(now.traceback())
    verdict = {True: ", the same move", False: ", another move", None: ""}[is_same]
    if now.ply != moment.ply:
        verdict = f", on the way, at ply {now.ply}" if now.ply else ", as it loaded"
    say(f"Then: {_in_words(then, position)}")
    say(f"Now:  {_in_words(now, position)}{verdict}")
    if now.seconds > moment.limits.move_time:
        say(f"That is over the move time of {show_seconds(moment.limits.move_time)}.")
    if differed:
        listed = ", ".join(map(str, differed[:_PLIES_LISTED]))
        say(
            f"It now chose otherwise at {'ply' if len(differed) == 1 else 'plies'} {listed}"
            f"{', ...' * (len(differed) > _PLIES_LISTED)}, and was shown the stored moves. "
            "Its code has changed, or it depends on the clock."
        )


def _stored_attempt(moment: Moment) -> Attempt:
    if moment.is_forfeit:
        return Attempt(ply=moment.ply, fault=moment.result.fault, detail=moment.result.detail)
    if played := moment.turns()[-1].played:
        return Attempt(ply=moment.ply, has_moved=True, move=played.move, seconds=played.seconds)
    return Attempt(ply=moment.ply, detail="made no move that counted, as another seat forfeited")


def _as_json(attempt: Attempt) -> Json:
    return {key: getattr(attempt, key) for key in ("move", "seconds", "fault", "detail")}


def _in_words(attempt: Attempt, position: State) -> str:
    if attempt.detail:
        return f"it {attempt.detail}" + (f" ({attempt.fault})" if attempt.fault else "")
    return f"{position.format_move(attempt.move)} ({show_seconds(attempt.seconds)})"
