"""`compete marks`"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from compete.classroom.people import read_teams
from compete.classroom.sheets import FilledSheet, Grade, fill_sheet
from compete.cli import flags
from compete.cli.class_marks import class_marks, how_to_play
from compete.cli.output import print_json, print_table, say
from compete.leaderboard.wording import describe_pool
from compete.platform.errors import InputError
from compete.platform.store import Reader
from compete.platform.text.words import counted, listed, number
from compete.settings import Scope, Settings

if TYPE_CHECKING:
    from compete.classroom.marks import ClassMarks, Mark

_MOST_NAMED = 3
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("marks")
@click.option("--sheet", type=_FILE, help="The course system's grade sheet, as CSV.")
@click.option(
    "-o", "--output", type=_FILE, help="Where to write the filled --sheet, or else a plain CSV."
)
@click.option("--column", metavar="NAME", help="The sheet's column for marks. [default: detected]")
@click.option(
    "--key", metavar="NAME", help="The column that identifies the student. [default: detected]"
)
@click.option("--teams", type=_FILE, help="A CSV of people and teams. Members get the team's mark.")
@flags.encoding_flag
@flags.settings(
    "game",
    "bots_dir",
    "db",
    scope=Scope.RUN,
    helps={"game": "The game to mark. [default: the game last played]"},
)
@flags.pool_flag
@flags.json_flag
def command(
    *,
    settings: Settings,
    sheet: Path | None,
    output: Path | None,
    column: str | None,
    key: str | None,
    teams: Path | None,
    encoding: str | None,
    pool_id: int | None,
    as_json: bool,
) -> None:
    """Mark each student's current bot by the scheme in compete.toml, and fill in a grade sheet."""
    if (column is not None or key is not None) and sheet is None:
        raise InputError("--column and --key name columns of --sheet, so give that too.")
    if sheet and not output:
        raise InputError("Say where the filled copy of the sheet goes, with -o FILE.")
    inputs = [path for path in (sheet, teams, settings.db) if path and path.exists()]
    if output and output.exists() and any(map(output.samefile, inputs)):
        raise InputError(f"The marks would replace {output}. Give -o another name.")
    scheme = settings.marks
    if scheme is None or not scheme.total:
        raise InputError(
            "compete.toml has no scheme for marks. Add one such as:\n"
            "[marks]\nsound = 20\nbeats = { random = 50 }\nrank = 30"
        )
    notes = []
    with class_marks(settings, pool=pool_id) as (marked, store):
        if blank := [mark.author.bot for mark in marked.marks if mark.is_blank]:
            notes.append(f"No mark for {listed(blank, 20)}: see the remarks.")
        if marked.lacks_matches or marked.lacks_tests:
            notes.append(how_to_play(marked, Reader(store), settings))
    unmarked, named = list[Grade](), list[str]()
    if teams:
        marks = marked.marks
        totals = [(each.author.student, each.total) for each in marks]
        members, idle, named = read_teams(teams, totals, encoding=encoding, has_sheet=bool(sheet))
        marked.marks = [
            replace(marks[at], author=replace(marks[at].author, student=person))
            for person, at in sorted(members, key=lambda each: each[1])
        ]
        if unmarked := [Grade(person, None, "") for person in idle]:
            names = listed([person.name for person in idle], 20)
            notes.append(f"These people in {teams} have no hand-in, nor has their team: {names}.")
    filled = None
    if sheet:
        grades = [Grade(mark.author.student, mark.total, mark.comment) for mark in marked.marks]
        column = scheme.column if column is None else column
        filled = fill_sheet(
            sheet, grades + unmarked, column=column, key=key, encoding=encoding, unique_names=named
        )
        notes += _report(filled, sheet=sheet, total=scheme.total)
    elif output:
        _write_plain(marked, output)
        notes.append(f"Marks: {output}")
    if as_json:
        print_json({"marks": [_as_json(mark) for mark in marked.marks], "total": scheme.total})
    else:
        _print(marked)
    for note in notes:
        say(note, err=as_json)
    if filled and output:
        output.write_bytes(filled.data)
        say(f"The filled sheet: {output}", err=as_json)


def _as_json(mark: "Mark") -> dict[str, Any]:
    return {
        "bot": mark.author.bot,
        "id": mark.author.student.id,
        "mark": mark.total,
        "parts": mark.by_kind,
        "name": mark.author.student.name,
        "version": mark.author.version,
        "late": mark.author.late,
        "place": mark.place,
        "close_to": [each.author.bot for each in mark.close_to],
        "borderline": mark.borderline,
        "problem": mark.problem,
        "remark": mark.remark,
    }


def _rows(marked: "ClassMarks") -> tuple[list[str], list[list[Any]]]:
    """Give the parts' titles, and a row for each student."""
    titles = max(([part.title for part in mark.parts] for mark in marked.marks), key=len)
    return titles, [
        [
            *(mark.author.student.name, mark.author.bot, mark.author.student.id, mark.total),
            *(part.earned for part in mark.parts),
            *[None] * (len(titles) - len(mark.parts)),
            *(mark.place, "late" * mark.author.late, _remark(mark)),
        ]
        for mark in marked.marks
    ]


def _remark(mark: "Mark") -> str:
    if mark.problem or not mark.close_to:
        return mark.remark
    nearest = sorted(mark.close_to, key=lambda each: abs((each.place or 0) - (mark.place or 0)))
    names = listed([each.author.bot for each in nearest], _MOST_NAMED)
    return f"{mark.borderline_remark} Cannot be told apart from {names}.".strip()


def _print(marked: "ClassMarks") -> None:
    titles, rows = _rows(marked)
    print_table(
        ["Student", "Bot", ">Mark", *(f">{title}" for title in titles), ">Place", "Late", "Remark"],
        ([number(c) if isinstance(c, float) else c for c in row[:2] + row[3:]] for row in rows),
        title=f"Marks out of {number(marked.scheme.total)}, for {describe_pool(marked.pool)}",
    )
    say()


def _write_plain(marked: "ClassMarks", output: Path) -> None:
    from compete.leaderboard.reports import write_csv

    titles, rows = _rows(marked)
    # Excel reads a file as UTF-8 only if it starts with a byte-order mark.
    with output.open("w", encoding="utf-8-sig", newline="") as file:
        write_csv(file, ["student", "bot", "id", "mark", *titles, "place", "late", "remark"], rows)


def _report(filled: FilledSheet, *, sheet: Path, total: float) -> Iterator[str]:
    if filled.blank_rows:
        yield "These rows match no marked hand-in, and are left as they were:"
        yield from (f"  {row}" for row in filled.blank_rows)
    if filled.missing:
        yield f"These students have a mark, but no row in {sheet}:"
        yield from (f"  {student.name} ({student.id})" for student in filled.missing)
    if filled.replaced:
        yield f"{counted(filled.replaced, 'cell')} held another mark already, now replaced."
    if filled.maximum is not None and filled.maximum != total:
        yield f"The sheet is out of {number(filled.maximum)}, but the scheme of {number(total)}."
    rows = counted(filled.filled + len(filled.blank_rows), "row")
    yield f"Marks go in {filled.column}, for {filled.filled} of {rows}, matched on {filled.key}."
