"""Where a map comes from: it is the classic one, or in a file."""

from functools import cache
from pathlib import Path

from compete.plugins.risk.board import Board
from compete.plugins.risk.mapfile import read_map


def load_board(source: str) -> Board:
    return classic_board() if is_classic(source) else read_map(Path(source))


def is_classic(source: str) -> bool:
    return source.strip().lower() == "classic"


@cache
def classic_board() -> Board:
    return read_map(Path(__file__).with_name("classic.map"))
