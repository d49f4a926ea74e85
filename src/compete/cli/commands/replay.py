"""`compete replay`"""

from pathlib import Path

import click

from compete.cli import flags
from compete.cli.output import print_json, say
from compete.platform.errors import InputError
from compete.platform.redaction import for_author
from compete.platform.registry import Registry
from compete.platform.replay import replay_json, require_ply
from compete.platform.store import Reader, Store
from compete.settings import Settings


@click.command("replay")
@click.argument("match_id", metavar="ID", type=int)
@click.option("--ply", type=click.IntRange(min=0), metavar="N", help="Stop after this ply.")
@click.option("--steps", is_flag=True, help="Draw the position after every ply.")
@click.option(
    "--html",
    is_flag=False,
    flag_value="",
    metavar="[FILE]",
    help="Write the match as one HTML file. [default: match-ID.html]",
)
@click.option("--with-output", is_flag=True, help="Put the bots' output in the HTML file.")
@click.option("--for", "owner", metavar="BOT", help="Leave out what every other bot wrote.")
@flags.json_flag
@flags.settings("db")
def command(
    *,
    settings: Settings,
    match_id: int,
    ply: int | None,
    steps: bool,
    html: str | None,
    with_output: bool,
    owner: str | None,
    as_json: bool,
) -> None:
    """Show a stored match: its moves, its last position and what its bots printed."""
    from compete.cli.matches import print_replay

    with Store(settings.db) as store:
        match = Reader(store).match(match_id)
    if owner is not None:
        match, with_output = for_author(match, owner), True
    require_ply(match, ply or 0)
    if (ply is not None or steps) and (as_json or html is not None):
        say("--ply and --steps apply only in the terminal. This is the whole match.", err=True)
    if html is not None:
        from compete.leaderboard.site import replay_page

        path = Path(html or f"match-{match_id}.html")
        if path.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"The file for --html must end in .html, and {path} does not.")
        page = replay_page(match, Registry().game_of(match.pool), with_output=with_output)
        path.write_text(page, encoding="utf-8")
        say(f"Replay: {path}", err=as_json)
    if as_json:
        print_json(replay_json(match))
    elif html is None:
        print_replay(match, Registry(), until=ply, steps=steps)
