"""Reading CSV as people and spreadsheets save it. Every table that users hand in is read here."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any
from unicodedata import normalize

from compete.platform.errors import InputError, unknown

Row = list[str]

_DELIMITERS = ",;\t|"
_TITLE_LINES, _LONGEST_LINE = 100, 100_000
_NO_WORD = re.compile(r"[\s_\x00-\x2f:-@\[-`{-\xbf\u2000-\u206f\u3001\u30fb\ufeff]+")


class Table:
    """A text's header, and the rows below it.

    `rate` says how well some cells would serve as the header. Of the first lines, split at each
    usual separator, the best is taken, and the earliest of equals. What is above it is the title.
    Headings that the user has named, in `wanted`, count before anything else.
    """

    def __init__(
        self,
        text: str,
        *,
        source: str,
        rate: Callable[[Row], Any],
        wanted: Iterable[str | None] = (),
    ) -> None:
        if text.startswith("PK\3\4") or "\x11" in text[:3]:
            raise InputError(f"{source} is a workbook or an archive. Save its sheet as CSV first.")
        self.source, self._text = source, text.removeprefix("\ufeff").rstrip("\x1a")
        head = io.StringIO(self._text[: 2 * _LONGEST_LINE], newline="")
        lines = list(islice(head, _TITLE_LINES))
        if any(len(line) > _LONGEST_LINE for line in lines):
            raise InputError(f"{source} has a line of over {_LONGEST_LINE:,} characters.")
        readings: list[tuple[int, str, Row]] = []
        for start in range(len(lines)):
            for delimiter in _DELIMITERS:
                with suppress(csv.Error):
                    cells = next(_reader(lines[start:], delimiter, padded=True))
                    readings += [(start, delimiter, cells)] * any(map(str.strip, cells))
        named = {words(each) for each in wanted if each and not each.isdecimal()}

        def merit(reading: tuple[int, str, Row]) -> tuple[Any, ...]:
            start, _, cells = reading
            return len(named.intersection(map(words, cells))), rate(cells), -start, len(cells)

        self._start, self.delimiter, self.header = max(readings, key=merit, default=(0, ",", []))
        self.title = "\ufeff" * text.startswith("\ufeff") + "".join(lines[: self._start])
        self._header_line = lines[self._start] if lines else ""
        self.line = self._start + 1
        """Where the row that was last given starts."""

    def __iter__(self) -> Iterator[Row]:
        """Give the cells of each row below the header as they are, even of an empty row."""
        lines = islice(io.StringIO(self._text, newline=""), self._start, None)
        reader = _reader(lines, self.delimiter, padded=f'{self.delimiter} "' in self._text)
        first = self._start + 1
        try:
            self.header = next(reader, [])
            self.line = first + reader.line_num
            for cells in reader:
                yield cells
                self.line = first + reader.line_num
        except csv.Error as error:
            problem = f"a quote is never closed, or a cell goes on after it ({error})"
            raise InputError(f"{self.source}, line {self.line}: {problem}.") from None

    def is_filled(self, row: Row) -> bool:
        """Say whether a row holds something, and is not the header repeated."""
        return any(map(str.strip, row)) and row != self.header

    def column(self, heading: str) -> int:
        """Find the column that a user has named: by its heading, or else by its number."""
        wanted = words(heading)
        found = [at for at, each in enumerate(self.header) if wanted and words(each) == wanted]
        if len(found) > 1:
            numbers = " or ".join(str(at + 1) for at in found)
            raise InputError(f"{self.source} has {heading!r} twice. Give its number: {numbers}.")
        numbered = [at for at in range(len(self.header)) if heading == str(at + 1)]
        if not (found or numbered):
            raise unknown("column", heading, self.header)
        return (found or numbered)[0]

    def named(self, columns: Iterable[int]) -> str:
        return ", ".join(repr(self.header[at].strip()) for at in columns)

    def unclear(self, job: str, *, flag: str, among: Sequence[int] = ()) -> InputError:
        """Make the refusal that names the candidates for a job, and the flag that chooses."""
        choices = self.named(among or range(len(self.header)))
        return InputError(f"Say which column of {self.source} {job}, with {flag}: {choices}.")

    def written(self, rows: Iterable[Row]) -> str:
        """Write the table with these rows, in its own separator, quoting and line ends."""
        line = self._header_line.rstrip("\r\n")
        is_quoted = line == self.delimiter.join(f'"{each}"' for each in self.header)
        file = io.StringIO()
        csv.writer(
            file,
            delimiter=self.delimiter,
            lineterminator=self._header_line[len(line) :] or "\n",
            quoting=csv.QUOTE_ALL if is_quoted else csv.QUOTE_MINIMAL,
        ).writerows([self.header, *rows])
        return self.title + file.getvalue()


def _reader(lines: Iterable[str], delimiter: str, *, padded: bool) -> Any:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=padded, strict=True)


def cell(row: Sequence[str], at: int) -> str:
    return row[at].strip() if at < len(row) else ""


def words(text: str) -> str:
    """Give a heading or a name in lower case, with one space for any spaces and punctuation."""
    return _NO_WORD.sub(" ", normalize("NFKC", text).casefold()).strip()
