"""`compete collect`"""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from compete.classroom.collect import Change, Collected, Collector, open_downloads
from compete.classroom.downloads import System
from compete.cli import flags
from compete.cli.output import print_json, print_table, progress_bar, quoted, say
from compete.entrants.collected import register_path
from compete.entrants.environment import Environment
from compete.leaderboard.wording import sentence
from compete.platform.game import Game
from compete.settings import LIMITS, Scope, Settings


@click.command("collect")
@click.argument(
    "files",
    nargs=-1,
    required=True,
    metavar="FILE...",
    type=click.Path(exists=True, path_type=Path),
)
@click.option(
    "--from",
    "system",
    type=click.Choice([each.value for each in System], case_sensitive=False),
    metavar="SYSTEM",
    help=f"The course system: {', '.join(System)}. [default: detected from the file names]",
)
@click.option("--late", is_flag=True, help="Record the new and changed hand-ins as late.")
@click.option("--on-time", metavar="BOT", multiple=True, help="Undo --late for BOT. '*' means all.")
@click.option("--anonymous", is_flag=True, help="Give the bots pseudonyms, from now on.")
@flags.settings(
    "game",
    "options",
    *LIMITS,
    "bots_dir",
    "db",
    scope=Scope.MATCH,
    helps={"game": "The game that the bots must play. [default: any]"},
)
@flags.json_flag
def command(
    *,
    settings: Settings,
    files: tuple[Path, ...],
    system: str | None,
    late: bool,
    on_time: tuple[str, ...],
    anonymous: bool,
    as_json: bool,
) -> None:
    """Unpack a class's hand-ins into bots/, build them, and try each in the sandbox.

    FILE is a course system's download, or a folder or an archive with an entry for each student.
    The exit status is 0 even if some hand-ins fail.
    """
    if late and on_time:
        raise click.UsageError("Collect with --late first, and then again with --on-time.")
    with (
        Environment.of(settings) as environment,
        open_downloads(
            files, bots=settings.bots_dir, system=System(system) if system else None
        ) as download,
    ):
        rules = settings.rules if settings.game else None
        collector = Collector(
            environment,
            game=rules,
            limits=settings.limits_for(rules or Game),
            anonymous=anonymous,
        )
        for pattern in on_time:
            collector.undo_late(pattern)
        progress = partial(progress_bar, "hand-ins")
        results = collector.collect(download.handins, late=late, progress=progress)
    anonymous = collector.register.anonymous
    if collector.renamed and settings.db.exists():
        say(
            f"Matches already in {settings.db} keep the real names. Publish from a new --db.",
            err=True,
        )
    if download.strays:
        strays = len(download.strays) if anonymous else ", ".join(download.strays[:20])
        say(f"Files left out, as they are nobody's hand-in: {strays}.", err=True)
    twins = collector.register.twins()
    rows = [_row(each, twins[each.enrolment.bot], anonymous=anonymous) for each in results]
    missing = Counter(filter(None, (result.missing_library for result in results)))
    system = ", ".join(dict.fromkeys(handin.student.system for handin in download.handins))
    if as_json:
        print_json({"system": system, "submissions": rows, "missing_libraries": dict(missing)})
        return
    say(f"Read as a download from: {system}. --from chooses another system.\n")
    _print(rows)
    if missing:
        libraries = ", ".join(f"{name} ({count})" for name, count in missing.most_common())
        say(f"Missing libraries, with how many bots stopped at each: {libraries}.")
        listing = "" if settings.libraries is None else ", add them to `libraries` in compete.toml,"
        say(f"Install those that you trust{listing} and collect again.")
        say("A name may be a forgotten helper.")
    if anonymous:
        register = register_path(settings.bots_dir).name
        say(f"The real names are in {register}. Keep it, and keep it private.")


def _row(result: Collected, same_as: list[str], *, anonymous: bool) -> dict[str, Any]:
    enrolment = result.enrolment
    is_name = enrolment.student.system is System.PLAIN
    return {
        "bot": enrolment.bot,
        "id": enrolment.bot if anonymous and is_name else enrolment.student.id,
        "status": "failed" if enrolment.problem else "ready",
        "problem": enrolment.problem,
        "late": enrolment.late,
        "change": result.change,
        "same_as": same_as,
        "notes": result.notes,
    }


def _print(rows: Sequence[dict[str, Any]]) -> None:
    for row in rows:
        if details := row["problem"].partition("\n")[2].rstrip():
            say(f"{row['bot']}:\n{quoted(details)}\n")
    print_table(
        ["Bot", "Id", "Status", "Late", "Change", "Same as", "To tell the student"],
        (
            [
                *(row["bot"], row["id"], row["status"], "late" * row["late"], row["change"]),
                ", ".join(row["same_as"][:3]) + ", ..." * (len(row["same_as"]) > 3),
                " ".join(map(sentence, filter(None, [row["problem"], *row["notes"]]))),
            ]
            for row in rows
        ),
    )
    failed = sum(row["status"] == "failed" for row in rows)
    kept = sum(row["change"] is Change.KEPT for row in rows)
    counts = f"{len(rows) - failed} ready, {failed} failed, {sum(row['late'] for row in rows)} late"
    say(f"\n{counts}{f', {kept} left as you edited them' if kept else ''}.")
