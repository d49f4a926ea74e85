"""`compete invite`"""

from pathlib import Path

import click

from compete.cli import flags
from compete.cli.output import print_json, say
from compete.platform.errors import InputError
from compete.settings import ContestSettings, Scope, Settings


@click.command("invite")
@click.argument("names", nargs=-1, metavar="[NAME...]")
@click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file with a name on each line, or a CSV sheet with a column of names.",
)
@click.option("--column", metavar="NAME", help="The roster's column of names. [default: detected]")
@flags.encoding_flag
@click.option(
    "--organiser", is_flag=True, help="Let these people run the contest, and see every bot."
)
@click.option(
    "--replace", is_flag=True, help="Give these people new links. Their old links stop working."
)
@click.option(
    "--deadline",
    metavar="TIME",
    help="Give these people their own deadline, such as 2027-03-08T12:00Z. They keep their links.",
)
@click.option("--url", metavar="PUBLIC", help="The address in the links. [default: as last hosted]")
@flags.settings("bots_dir", "db", scope=Scope.FIELD)
@flags.json_flag
def command(
    *,
    settings: Settings,
    names: tuple[str, ...],
    roster: Path | None,
    column: str | None,
    encoding: str | None,
    organiser: bool,
    replace: bool,
    deadline: str | None,
    url: str | None,
    as_json: bool,
) -> None:
    """Give people their personal links to the hosted contest.

    A name that has a link already is refused, unless you pass --replace or --deadline.
    The command works while the server runs.
    """
    from compete.hosting.client import read_url
    from compete.hosting.contest import Contest
    from compete.hosting.participants import TakenError, invite, read_name
    from compete.hosting.roster import read_roster
    from compete.platform.store.contest import ContestStore
    from compete.platform.text.words import moment

    url = url and read_url(url)
    until = (
        None
        if deadline is None
        else ContestSettings.declared["deadline"].read(deadline, spelled="--deadline")
    )
    listed = read_roster(roster, column=column, encoding=encoding) if roster else ()
    wanted = [*map(read_name, names), *listed]
    if not (wanted or organiser):
        raise InputError("Name somebody to invite, or give a file of names with --roster.")
    wanted = list(dict.fromkeys(wanted or ["organiser"]))
    contest = Contest(settings)
    reserved = contest.reserved_names()
    with ContestStore.open(settings.db, create=True) as store:
        with store.durable_transaction():
            known = {each.name for each in store.participants()}
            keeping_links = known if until and not (replace or organiser) else set()
            new = [name for name in wanted if name not in keeping_links]
            try:
                invited = invite(store, new, bots=reserved, organiser=organiser, replace=replace)
            except TakenError as error:
                raise InputError(f"{error} To do that, pass --replace.") from None
            if until:
                for name in wanted:
                    contest.extend(store, name, to=until)
        url = url or store.get("url") or "http://127.0.0.1:8000"
    if as_json:
        rows = {name: {"name": name, "token": None, "link": None} for name in wanted}
        links = {each.name: each.as_json(url) for each in invited}
        own = {"deadline": until.isoformat()} if until else {}
        print_json({"participants": [{**row, **own} for row in (rows | links).values()]})
        return
    for each in invited:
        say(f"{each.name}\t{each.link(url)}")
    if until:
        for name in wanted:
            who = name if name in known else f"{name}, who is new to the contest,"
            say(f"{who} has until {moment(until.isoformat())} UTC.", err=True)
    if replaced := [each.name for each in invited if each.name in known]:
        say(f"The earlier links of these no longer work: {', '.join(replaced)}.", err=True)
    if invited:
        say("Links are shown only now. Whoever has one can act as that participant.", err=True)
