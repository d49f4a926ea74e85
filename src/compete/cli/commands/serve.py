"""`compete serve`"""

from contextlib import suppress
from pathlib import Path

import click

from compete.cli import flags
from compete.cli.output import say
from compete.platform.game_files import FrozenRules, known_rules
from compete.platform.registry import Registry
from compete.platform.store import Reader, Store
from compete.settings import LIMITS, Settings


@click.command("serve")
@flags.address_flags
@click.option(
    "--allow-host", "names", multiple=True, metavar="NAME", help="Also answer to this host name."
)
@click.option(
    "--allow-file",
    "files",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False),
    help="A map or book that a page may name in an option.",
)
@click.option(
    "--max-matches",
    type=click.IntRange(min=1),
    default=4,
    show_default=True,
    help="Matches at once.",
)
@click.option("--rated", is_flag=True, help="Count matches played here in the ratings.")
@click.option("--with-output", is_flag=True, help="Show what the bots printed.")
@click.option("--current", is_flag=True, help="List only each bot's latest version.")
@flags.settings(
    "game",
    "prior",
    *LIMITS,
    "unconfined",
    "bots_dir",
    "db",
    helps={"game": "A game's file, to offer beside the installed games."},
)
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

    if not settings.game_if_known:
        settings = Settings(settings.file, plugins=_last_played(settings.db), **settings.typed)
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


def _last_played(db: Path) -> list[FrozenRules]:
    """Offer the game that was last played from a file, if its stored rules are trusted."""
    with Store(db) as store:
        pool = next((pool for pool in Reader(store).pools() if pool.rules_hash), None)
    is_own = pool and pool.game not in Registry().games and Registry().kind_of(pool)
    return [rules] if pool and is_own and (rules := known_rules(pool.rules_hash)) else []
