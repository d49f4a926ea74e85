"""`compete trust`"""

from pathlib import Path

import click

from compete.cli.output import say
from compete.entrants.trust import set_trust, trust_file


@click.command("trust")
@click.argument("folder", type=click.Path(path_type=Path), default=".")
@click.option("--undo", is_flag=True, help="Take the folder off the list.")
def command(*, folder: Path, undo: bool) -> None:
    """Let a folder's bots play on a system with no sandbox, such as Windows or macOS.

    They can then do whatever you can. It covers the bots in FOLDER and in FOLDER/bots, and those
    stored in a database there, now and later. Where there is a sandbox it changes nothing.
    """
    project = set_trust(folder, trusted=not undo)
    if undo:
        say(f"The bots in {project} are not trusted.")
    else:
        say(f"Where there is no sandbox, the bots in {project} will run with all your rights.")
    say(f"The list of trusted folders is {trust_file()}")
