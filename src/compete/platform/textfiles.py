"""Reading text files as people really save them."""

import codecs
from pathlib import Path

from compete.platform.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: Path, *, limit: int = 4 << 20) -> str:
    """A file's text, whatever its encoding and line endings. `limit` is in bytes."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > limit:
        raise InputError(f"{path} is too large: the limit is {limit / (1 << 20):g} MB.")
    return decode_text(data)


def decode_text(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, and Windows-1252 for what is none of them. Lines end in LF."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    if encoding is None and data[:200].count(0) * 3 > len(data[:200]):
        encoding = "utf-16-le" if data[1:200:2].count(0) > data[:200:2].count(0) else "utf-16-be"
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        text = data.removeprefix(codecs.BOM_UTF8).decode(encoding or "cp1252", errors="replace")
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
