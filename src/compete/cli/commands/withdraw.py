"""`compete withdraw`"""

import click

from compete.cli import flags
from compete.cli.output import print_json, say
from compete.cli.standings import refresh_site
from compete.entrants.environment import Environment
from compete.platform.errors import InputError
from compete.platform.store import Reader, Store, rulings
from compete.platform.text.words import as_typed
from compete.settings import Settings


@click.command("withdraw")
@click.argument("bot")
@click.option("--reason", default="", metavar="TEXT", help="The reason, which the site shows.")
@click.option("--undo", is_flag=True, help="Bring the bot and its matches back.")
@flags.settings("bots_dir", "db", "out")
@flags.json_flag
def command(*, settings: Settings, bot: str, reason: str, undo: bool, as_json: bool) -> None:
    """Take every version of a bot out of the standings and later runs.

    Its matches are kept, and count for nobody.
    """
    with Environment.of(settings) as environment:
        dropped, registry = environment.catalogue.dropped, environment.registry
    if not settings.db.exists() and (undo or bot not in dropped):
        raise InputError(f"There is no database at {settings.db}.")
    with Store(settings.db, create=True) as store:
        if undo:
            rulings.reinstate(store, bot)
            say(f"{bot} is back, and its matches count again.", err=as_json)
        else:
            rulings.withdraw(store, bot, reason=reason, unplayed=dropped)
            say(f"{bot} is withdrawn. Its matches are kept, and count for nobody.", err=as_json)
            say(f"Undo it with: compete withdraw {as_typed(bot)} --undo", err=as_json)
        if as_json:
            withdrawn = Reader(store).withdrawn().items()
            print_json({"withdrawn": [{"bot": name, "reason": why} for name, why in withdrawn]})
        refresh_site(store, registry, settings, err=as_json)
