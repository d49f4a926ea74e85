"""Reading the names of the people to invite, from a list or a sheet."""

from collections import Counter
from pathlib import Path

from compete.classroom.people import (
    Holds,
    columns_of,
    count_keys,
    joined,
    name_columns,
    people_rows,
)
from compete.hosting.participants import read_name
from compete.platform.errors import InputError
from compete.platform.text.files import read_text
from compete.platform.text.tables import Table, cell, words


def read_roster(path: Path, *, column: str | None = None, encoding: str | None = None) -> list[str]:
    """List each team once, and each person who is in no team."""
    text = read_text(path, encoding=encoding)
    table = Table(text, source=str(path), rate=count_keys, wanted=[column])
    is_sheet = path.suffix.lower() in (".csv", ".tsv")
    # Further down a bare list, somebody may well be called Student.
    is_clear = "name" in words(str(table.header)) or (is_sheet and len(table.header) > 1)
    if column or (count_keys(table.header) and (is_clear or not words(table.title))):
        names = _from_sheet(table, column)
    elif not is_sheet:
        names = text.splitlines()
    elif any("".join(row[1:]).strip() for row in [table.header, *table]):
        raise InputError(f"{path} has several columns. Name the one with the names, with --column.")
    else:
        names = [*table.title.splitlines(), *(cell(row, 0) for row in [table.header, *table])]
    if not (names := [read_name(name) for name in names if name.strip(",;| \t")]):
        raise InputError(f"There is no name in {path}.")
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{path} has {twice[0]!r} more than once. Give each a name of their own.")
    return names


def _from_sheet(table: Table, column: str | None) -> list[str]:
    rows, groups = people_rows(table), columns_of(table, Holds.TEAM)
    if column:
        names = [cell(row, at) for at in [table.column(column)] for row in rows]
        return list(dict.fromkeys(names)) if table.column(column) in groups else names
    teams = [at for at in groups if "team" in words(table.header[at])]  # A group may be a class.
    alone = [row for row in rows if not joined(row, teams)]
    keys = [key for key in name_columns(table) if all(joined(row, key) for row in alone)]
    ids = [(at,) for at in columns_of(table, Holds.ID) if all(cell(row, at) for row in alone)]
    keys = [key for key in keys if len(key) > 1] or keys or [*ids]
    if len(teams) > 1 or (alone and len(keys) != 1):
        raise table.unclear("has the names", flag="--column")
    return [*dict.fromkeys(joined(row, teams) for row in rows), *(joined(r, *keys) for r in alone)]
