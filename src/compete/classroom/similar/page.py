"""One page that shows alike entries side by side, and needs no other file."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from compete.classroom.similar.comparison import Comparison, Pair, Passage
from compete.classroom.similar.sources import SourceFile
from compete.leaderboard.site.pages import load_templates
from compete.platform.text.terminal import escaped


class _Piece(NamedTuple):
    text: str
    match: int | None = None
    """For a shared passage, the number of one on the other side that has its start."""


class _Listing(NamedTuple):
    path: str
    lines: int
    pieces: list[_Piece]


_Side = Sequence[tuple[SourceFile, list[Passage]]]


def write_page(
    path: Path, comparison: Comparison, pairs: Sequence[Pair], *, notes: Sequence[str]
) -> None:
    def sides(pair: Pair) -> list[Iterator[_Listing]]:
        left = list(comparison.passages(*pair.bots))
        right = list(comparison.passages(*reversed(pair.bots)))
        return [_listings(left, beside=right), _listings(right, beside=left)]

    template = load_templates(Path(__file__).parents[1] / "templates").get_template("similar.html")
    page = template.render(alone=True, pairs=pairs, sides=sides, notes=notes)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o600)
    path.write_text(escaped(page), "utf-8")


def _listings(side: _Side, *, beside: _Side) -> Iterator[_Listing]:
    numbers: dict[int, int] = {}
    for number, passage in enumerate(each for _, passages in beside for each in passages):
        for fingerprint in passage.fingerprints:
            numbers.setdefault(fingerprint, number)
    for file, passages in side:
        pieces, done = [], 0
        for start, end, fingerprints in passages:
            pieces.append(_Piece(file.text[done:start]))
            pieces.append(_Piece(file.text[start:end], numbers[fingerprints[0]]))
            done = end
        pieces.append(_Piece(file.text[done:].rstrip()))
        yield _Listing(file.path, file.text.rstrip().count("\n") + 1, pieces)
