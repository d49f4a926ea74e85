"""Reading the map files of Conquest and of Domination."""

import os
from pathlib import Path
from unicodedata import normalize

from compete.platform.errors import InputError
from compete.platform.textfiles import read_text
from compete.plugins.risk.board import Board, name_key
from compete.plugins.risk.mapfile import conquest, domination
from compete.plugins.risk.mapfile.draft import Draft, Line, MapError, Section

_LARGEST_FILE = 1 << 20


def read_map(path: Path) -> Board:
    """The map in a file of either format. Raises InputError, with the line and the cause."""
    text = read_text(Path(os.path.expanduser(path)), limit=_LARGEST_FILE)
    try:
        return parse_map(text)
    except MapError as error:
        where = f"{path}, line {error.line}" if error.line else str(path)
        raise InputError(f"{where}: {error.cause}.") from None


def parse_map(text: str) -> Board:
    sections = _sections(normalize("NFC", text))
    if not sections.keys() & {"territories", "countries"}:
        raise MapError(0, "this is not a map: it has no [Territories] or [countries] section")
    reader = conquest if "territories" in sections else domination
    for name in reader.SECTIONS:
        if name not in sections:
            raise MapError(0, f"the map has no [{name}] section")
    draft: Draft = reader.read(sections)
    return draft.finish()


def _sections(text: str) -> dict[str, Section]:
    """The lines under each heading, without padding, comments and blanks."""
    sections: dict[str, Section] = {}
    current: Section = []
    for number, raw in enumerate(text.split("\n"), start=1):
        line = " ".join(raw.split()).strip(", ")  # A spreadsheet pads its rows with commas.
        heading, bracket, rest = line.partition("]")
        if heading.startswith("[") and bracket and rest.lstrip()[:1] in ("", ";"):
            current = sections.setdefault(name_key(heading[1:]), [])
        elif line and not line.startswith(";"):
            current.append(Line(number, line))
    return sections
