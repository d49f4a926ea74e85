"""`compete void`"""

import click

from compete.cli import flags
from compete.cli.output import print_json, say
from compete.cli.standings import refresh_site
from compete.platform.errors import InputError
from compete.platform.registry import Registry
from compete.platform.store import Store, rulings
from compete.platform.text.words import counted
from compete.settings import Settings


@click.command("void")
@click.option("--match", type=flags.FROM_ONE, metavar="ID", help="Void this match.")
@click.option("--run", type=flags.FROM_ONE, metavar="ID", help="Void the matches of this run.")
@click.option("--reason", default="", metavar="TEXT", help="The reason, which the site shows.")
@click.option("--undo", is_flag=True, help="Give the matches their results back.")
@flags.settings("db", "out")
@flags.json_flag
def command(
    *,
    settings: Settings,
    match: int | None,
    run: int | None,
    reason: str,
    undo: bool,
    as_json: bool,
) -> None:
    """Make a match, or a whole run, count for nobody. Nothing is deleted."""
    if not settings.db.exists():
        raise InputError(f"There is no database at {settings.db}.")
    with Store(settings.db) as store:
        if undo:
            ids = rulings.restore(store, match=match, run=run)
        else:
            ids = rulings.void(store, match=match, run=run, reason=reason)
        say(f"{'Restored' if undo else 'Voided'} {counted(len(ids), 'match')}.", err=as_json)
        if as_json:
            print_json({"restored" if undo else "voided": ids})
        refresh_site(store, Registry(), settings, err=as_json)
