"""`compete serve`"""

from contextlib import suppress

import click

from compete.cli import flags
from compete.cli.output import say
from compete.settings import LIMITS, Settings


@click.command("serve")
@flags.address_flags
@click.option("--allow-host", "names", multiple=True, metavar="NAME", help="Answer to this name.")
@click.option(
    "--allow-file",
    "files",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False),
    help="A map or book that a page may name in an option.",
)
@click.option(
    "--max-matches", type=click.IntRange(min=1), default=4, show_default=True, help="At once."
)
@click.option("--rated", is_flag=True, help="Count matches played here in the ratings.")
@click.option("--with-output", is_flag=True, help="Show what the bots printed.")
@click.option("--current", is_flag=True, help="List each bot's latest version alone.")
@flags.settings("prior", *LIMITS, "unconfined", "bots_dir", "db")
def command(
    *,
    settings: Settings,
    port: int,
    host: str,
    names: tuple[str, ...],
    files: tuple[str, ...],
    max_matches: int,
    rated: bool,
    with_output: bool,
    current: bool,
) -> None:
    """Show the standings and every replay in a browser, and let people play the bots."""
    from compete.web.config import Config
    from compete.web.server import Server

    config = Config(
        settings=settings,
        current=current,
        with_output=with_output,
        rated=rated,
        most_matches=max_matches,
        server_names=(host, *names),
        files=files,
    )
    server = Server(config, address=host, port=port)
    say(f"Serving {server.url} until Ctrl-C.")
    with suppress(KeyboardInterrupt):
        server.serve_forever()
