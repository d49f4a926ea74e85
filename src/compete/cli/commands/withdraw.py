"""`compete withdraw`"""

from pathlib import Path

import click

from compete.cli import flags
from compete.cli.output import print_json, say
from compete.cli.standings import refresh_site
from compete.platform.errors import InputError
from compete.platform.store import Reader, Store, rulings
from compete.platform.text.words import as_typed


@click.command("withdraw")
@click.argument("bot")
@click.option("--reason", default="", metavar="TEXT", help="Why. It is shown on the site.")
@click.option("--undo", is_flag=True, help="Bring the bot and its matches back.")
@flags.bots_flag
@flags.db_flag
@flags.out_flag
@flags.json_flag
def command(
    *, bot: str, reason: str, undo: bool, bots_dir: Path, db: Path, out: Path, as_json: bool
) -> None:
    """Take every version of a bot out of the standings and later runs.

    Its matches are kept, and count for nobody.
    """
    with flags.environment(bots=bots_dir, db=db) as environment:
        dropped, registry = environment.catalogue.dropped, environment.registry
    if not db.exists() and (undo or bot not in dropped):
        raise InputError(f"There is no database at {db}.")
    with Store(db, create=True) as store:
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
        refresh_site(store, registry, out, err=as_json)
