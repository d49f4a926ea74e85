"""Reading the names of the people to invite, from a list or a sheet."""

import logging
import re
from collections import Counter
from pathlib import Path

from compete.contest.participants import read_name
from compete.contest.people import Holds, columns_of, count_keys, joined, name_columns
from compete.platform.errors import InputError
from compete.platform.tables import Table, cell, words
from compete.platform.textfiles import read_text

log = logging.getLogger(__name__)


def read_roster(path: Path, *, column: str | None = None, encoding: str | None = None) -> list[str]:
    """List each team once, and each person who is in no team."""
    text = read_text(path, encoding=encoding)
    table = Table(text, source=str(path), rate=count_keys, wanted=[column])
    # In a bare list, somebody may well be called Student.
    is_header = (
        len(table.header) > 1 or not table.title.strip() or "name" in words(str(table.header))
    )
    if column or (count_keys(table.header) and is_header):
        names = _from_sheet(table, column)
    elif path.suffix.lower() not in (".csv", ".tsv"):
        names = text.splitlines()
    elif any("".join(row[1:]).strip() for row in [table.header, *table]):
        raise InputError(f"{path} has several columns. Name the one with the names, with --column.")
    else:
        names = [*table.title.splitlines(), *(cell(row, 0) for row in [table.header, *table])]
    names = [read_name(name) for name in names if words(name)]
    if not names:
        raise InputError(f"There is no name in {path}.")
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{path} has {twice[0]!r} more than once. Give each a name of their own.")
    return names


def _from_sheet(table: Table, column: str | None) -> list[str]:
    rows = table.records()
    firsts = [words(next(filter(str.strip, row))) for row in rows]
    if firsts and re.fullmatch(r"(grand )?total[ \d]*", firsts[-1]):
        log.warning("Note: the last row of %s is a total, and is left out.", table.source)
        rows.pop()
    if "points possible" in firsts:  # In Canvas's gradebook, the students are below that row.
        rows = rows[firsts.index("points possible") + 1 :]
    teams = [at for at in columns_of(table, Holds.TEAM) if "team" in words(table.header[at])]
    alone = [row for row in rows if not joined(row, teams[:1])]
    keys = [key for key in name_columns(table) if all(joined(row, key) for row in alone)]
    keys = [key for key in keys if len(key) > 1] or keys
    keys = keys or [(at,) for at in columns_of(table, Holds.ID) if all(cell(r, at) for r in alone)]
    if column:
        keys = [(table.column(column),)]
        teams, alone = (
            ([*keys[0]], []) if keys[0][0] in columns_of(table, Holds.TEAM) else ([], rows)
        )
    if len(teams) > 1 or (alone and len(keys) != 1):
        choices = table.named(range(len(table.header)))
        raise InputError(
            f"Say which column of {table.source} has the names, with --column: {choices}."
        )
    names = dict.fromkeys(joined(row, teams) for row in rows)
    return [*names, *(joined(row, keys[0]) for row in alone)]
