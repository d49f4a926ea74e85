"""`compete invite`"""

from pathlib import Path

import click

from compete.cli import flags
from compete.cli.output import print_json, say
from compete.platform.errors import InputError
from compete.platform.store import Store
from compete.tournament.config import read_config


@click.command("invite")
@click.argument("names", nargs=-1, metavar="[NAME...]")
@click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file with a name on each line, or a CSV sheet with a column of names.",
)
@click.option("--organiser", is_flag=True, help="They may run the contest, and see every bot.")
@click.option("--url", metavar="PUBLIC", help="For the links. [default: where it was last hosted]")
@flags.bots_flag
@flags.db_flag
@flags.json_flag
def command(
    *,
    names: tuple[str, ...],
    roster: Path | None,
    organiser: bool,
    url: str | None,
    bots_dir: Path,
    db: Path,
    as_json: bool,
) -> None:
    """Give people their personal links to the hosted contest.

    Inviting a name again replaces its link. It works while the server runs.
    """
    from compete.contest.client import read_url
    from compete.contest.hosting import Contest
    from compete.contest.participants import invite, read_name
    from compete.contest.roster import read_roster
    from compete.platform.store.contest import ContestStore

    url = url and read_url(url)
    wanted = [*map(read_name, names), *(read_roster(roster) if roster else ())]
    if not (wanted or organiser):
        raise InputError("Name somebody to invite, or give a file of names with --roster.")
    reserved = Contest(config=read_config(), db=db, bots=bots_dir).reserved_names()
    with Store(db, create=True) as store:
        records = ContestStore(store)
        with records.durable_transaction():
            known = {each.name for each in records.participants()}
            invited = invite(records, wanted or ["organiser"], bots=reserved, organiser=organiser)
        url = url or records.setting("url") or "http://127.0.0.1:8000"
    if as_json:
        print_json({"participants": [each.as_json(url) for each in invited]})
        return
    for each in invited:
        say(f"{each.name}\t{each.link(url)}")
    if replaced := [each.name for each in invited if each.name in known]:
        say(f"The earlier links of these no longer work: {', '.join(replaced)}.", err=True)
    say("Links are shown only now. Whoever has one can act as that participant.", err=True)
