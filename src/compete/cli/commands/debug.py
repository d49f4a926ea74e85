"""`compete debug`"""

import os
import sys
from contextlib import nullcontext
from pathlib import Path

import click

from compete.cli import flags
from compete.cli.output import say
from compete.platform.errors import InputError
from compete.platform.terminal import harmless


@click.command("debug")
@click.argument("match_id", metavar="MATCH", type=int)
@click.argument("file", required=False)
@click.option("--ply", type=int, metavar="N", help="[default: a forfeit, or else the last move]")
@click.option(
    "--seat",
    metavar="SEAT",
    help="A number, or the name of the bot in it. [default: FILE's own, or the one to move]",
)
@click.option(
    "--skip-earlier",
    is_flag=True,
    help="Leave out the earlier calls of choose. Quicker, but the bot may then choose otherwise.",
)
@click.option("--pdb", "post_mortem", is_flag=True, help="Open pdb where the bot raises.")
@flags.bots_flag
@flags.db_flag
@flags.json_flag
def command(
    *,
    match_id: int,
    file: str | None,
    ply: int | None,
    seat: str | None,
    skip_earlier: bool,
    post_mortem: bool,
    bots_dir: Path,
    db: Path,
    as_json: bool,
) -> None:
    """Put a bot, as it is now, at one moment of a stored match, and show what it chooses.

    The bot runs in this process and UNCONFINED, so that breakpoint() and an IDE work. FILE is a
    bot's file or folder. With no FILE, you are asked before the seat's own file is run.
    """
    orders_sets_alike = _restart_as_bots_start()
    import pdb

    from compete.cli.debug_report import announce, report_attempt
    from compete.platform.registry import Registry
    from compete.platform.store import Reader, Store
    from compete.tournament.authoring.casting import cast
    from compete.tournament.authoring.finding import find_bot, short_path
    from compete.tournament.authoring.reenactment import Reenactment
    from compete.tournament.authoring.surroundings import diverted

    registry = Registry(bots=bots_dir)
    named = None if file is None else find_bot(file, registry, drop_folder=bots_dir)
    with Store(db) as store:
        casting = cast(Reader(store), registry, match_id=match_id, ply=ply, seat=seat, named=named)
    reenactment, entry = Reenactment(casting, registry), casting.entry
    code = short_path(entry.path) if entry.path else f"the installed bot {entry.name}"
    say(f"This runs {code} UNCONFINED: with no sandbox, it can do all that you can.", err=True)
    if not orders_sets_alike:
        say(
            "Set PYTHONHASHSEED=0 for sets to be in the order that they had in the match.", err=True
        )
    with diverted(sys.stdout, to=sys.stderr) if as_json else nullcontext():
        if named is None:
            _confirm(code, match_id=match_id)
        announce(casting.moment, with_position=not as_json)
        attempt = reenactment.run(replay_earlier=not skip_earlier)
        if post_mortem and attempt.error:
            say(f"It {attempt.detail}.")
            pdb.post_mortem(attempt.error.__traceback__)
    report_attempt(casting, attempt, differed=reenactment.differed, as_json=as_json)


def _confirm(code: str, *, match_id: int) -> None:
    try:
        is_confirmed = click.confirm(harmless(f"Run {code}?"), err=True)
    except click.Abort:
        is_confirmed = False
        say(err=True)
    if not is_confirmed:
        raise InputError(
            f"Nothing was run. Answer y, or name a file: compete debug {match_id} FILE"
        )


def _restart_as_bots_start() -> bool:
    """Whether strings hash as they do for bots. Only a new interpreter can change that."""
    launcher = sys.orig_argv[1 : len(sys.orig_argv) - len(sys.argv) + 1]
    # A debugger or another program that had started this would be lost.
    is_alone = [Path(word).name for word in launcher if not word.startswith("-")] == ["compete"]
    if is_alone and os.environ.get("PYTHONHASHSEED") != "0":
        environment = {"OMP_NUM_THREADS": "1", **os.environ, "PYTHONHASHSEED": "0"}
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], environment)
    return not sys.flags.hash_randomization
