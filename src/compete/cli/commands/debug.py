"""`compete debug`"""

import os
import pdb
import sys
from contextlib import nullcontext
from pathlib import Path

import click

from compete.authoring.debug import Attempt, Debugger, short_path
from compete.authoring.position import StoredPosition
from compete.cli import flags
from compete.cli.output import print_json, say
from compete.entrants.environment import Environment
from compete.platform.errors import InputError
from compete.platform.game import State
from compete.platform.records import Fault
from compete.platform.text.terminal import diverted, escaped
from compete.platform.text.words import exact_seconds, plural, show_seconds
from compete.platform.values import Json, same
from compete.settings import Settings

_PLIES_LISTED = 5


@click.command("debug")
@click.argument("match_id", metavar="MATCH", type=int)
@click.argument("file", required=False)
@click.option(
    "--ply",
    type=int,
    metavar="N",
    help="The ply to show. [default: the bot's forfeit, or else its last move]",
)
@click.option(
    "--seat",
    metavar="SEAT",
    help="A seat's number, or its bot's name. [default: FILE's own seat, or the one to move]",
)
@click.option(
    "--skip-earlier",
    is_flag=True,
    help="Leave out the earlier calls of choose. Quicker, but the bot may then choose otherwise.",
)
@click.option("--pdb", "post_mortem", is_flag=True, help="Open pdb where the bot raises.")
@flags.settings("bots_dir", "db")
@flags.json_flag
def command(
    *,
    settings: Settings,
    match_id: int,
    file: str | None,
    ply: int | None,
    seat: str | None,
    skip_earlier: bool,
    post_mortem: bool,
    as_json: bool,
) -> None:
    """Put a bot, as it is now, in one position of a stored match, and show what it chooses.

    The bot runs in this process and UNCONFINED, so that breakpoint() and an IDE work. FILE is a
    bot's file or folder. With no FILE, you are asked before the seat's own file is run.
    """
    orders_sets_alike = _restart_with_bots_hash_seed()
    environment = Environment.of(settings)
    named = None if file is None else environment.catalogue.find_file(file)
    debugger = Debugger(environment, match_id=match_id, ply=ply, seat=seat, named=named)
    entry = debugger.entry
    code = short_path(entry.path) if entry.path else f"the installed bot {entry.name}"
    say(f"This runs {code} UNCONFINED: with no sandbox, it can do all that you can.", err=True)
    if not orders_sets_alike:
        say(
            "Set PYTHONHASHSEED=0 for sets to be in the order that they had in the match.", err=True
        )
    with diverted(sys.stdout, to=sys.stderr) if as_json else nullcontext():
        if named is None and not _is_confirmed(code):
            raise InputError(
                f"Nothing was run. Answer y, or name a file: compete debug {match_id} FILE"
            )
        _announce(debugger.position, with_position=not as_json)
        attempt = debugger.run(replay_earlier=not skip_earlier)
        if post_mortem and attempt.error:
            say(f"It {attempt.detail}.")
            pdb.post_mortem(attempt.error.__traceback__)
    _report(debugger, attempt, as_json=as_json)


def _is_confirmed(code: str) -> bool:
    try:
        return click.confirm(escaped(f"Run {code}?"), err=True)
    except click.Abort:
        say(err=True)
        return False


def _restart_with_bots_hash_seed() -> bool:
    """Restart Python so that strings hash as they do for bots. False if that cannot be done."""
    launcher = sys.orig_argv[1 : len(sys.orig_argv) - len(sys.argv) + 1]
    # A debugger or another program that had started this would be lost.
    is_alone = [Path(word).name for word in launcher if not word.startswith("-")] == ["compete"]
    if is_alone and os.environ.get("PYTHONHASHSEED") != "0":
        environment = {"OMP_NUM_THREADS": "1", **os.environ, "PYTHONHASHSEED": "0"}
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], environment)
    return not sys.flags.hash_randomization


def _announce(position: StoredPosition, *, with_position: bool) -> None:
    """Show the position before the bot runs, so that it is on the screen at a breakpoint."""
    match, bot = position.match, position.result.label
    say(f"Match {match.id}, {match.game}, ply {position.ply}: {bot} in seat {position.seat}")
    if with_position:
        say(f"\n{position.replica().text(position.seat)}\n")
    if position.is_forfeit and position.result.fault is Fault.TIMEOUT:
        say("No clock stops it here. If it never answers, Ctrl-C shows where it is.")


def _report(debugger: Debugger, now: Attempt, *, as_json: bool) -> None:
    position, differed = debugger.position, debugger.differed
    state, then = position.replica(), _stored_attempt(position)
    is_same = same(then.move, now.move) if then.has_moved and now.has_moved else None
    if as_json:
        print_json(
            {
                "match": position.match.id,
                "ply": position.ply,
                "seat": position.seat,
                "bot": position.result.bot,
                "label": position.result.label,
                "file": debugger.entry.path and str(debugger.entry.path),
                "view": state.view(position.seat),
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
    if now.ply != position.ply:
        verdict = f", on the way, at ply {now.ply}" if now.ply else ", as it loaded"
    say(f"Then: {_in_words(then, state)}")
    say(f"Now:  {_in_words(now, state)}{verdict}")
    if now.seconds > position.limits.move_time and not position.limits.keeps_time:
        say(f"That is over the move time of {exact_seconds(position.limits.move_time)}.")
    if differed:
        listed = ", ".join(map(str, differed[:_PLIES_LISTED]))
        say(
            f"It now chose otherwise at {plural(len(differed), 'ply')} {listed}"
            f"{', ...' * (len(differed) > _PLIES_LISTED)}, and was shown the stored moves. "
            "Its code has changed, or it depends on the clock."
        )


def _stored_attempt(position: StoredPosition) -> Attempt:
    if position.is_forfeit:
        return Attempt(ply=position.ply, fault=position.result.fault, detail=position.result.detail)
    if played := position.requests()[-1].played:
        return Attempt(ply=position.ply, has_moved=True, move=played.move, seconds=played.seconds)
    return Attempt(ply=position.ply, detail="made no move that counted, as another seat forfeited")


def _as_json(attempt: Attempt) -> Json:
    return {key: getattr(attempt, key) for key in ("move", "seconds", "fault", "detail")}


def _in_words(attempt: Attempt, state: State) -> str:
    if attempt.detail:
        return f"it {attempt.detail}" + (f" ({attempt.fault})" if attempt.fault else "")
    return f"{state.format_move(attempt.move)} ({show_seconds(attempt.seconds)})"
