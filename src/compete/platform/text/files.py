"""Reading text files as people really save them."""

from pathlib import Path

from compete.platform.errors import InputError
from compete.platform.text.words import show_bytes

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_ENCODINGS = (*_UNICODE, "cp1252", "cp1251", "koi8-r", "cp932", "euc-jp")
"""With a longer list, a short file is often mistaken."""


def read_text(path: Path, *, limit: int = 4 << 20, encoding: str | None = None) -> str:
    """Read a file's text, whatever its encoding and line endings. `limit` is in bytes."""
    try:
        return decode_text(read_bytes(path, limit=limit), encoding=encoding)
    except UnicodeError:
        raise InputError(f"{path} is not in {encoding}. Give another --encoding.") from None


def read_bytes(path: Path, *, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > limit:
        raise InputError(f"{path} is too large: the limit is {show_bytes(limit)}.")
    return data


def decode_text(data: bytes, *, encoding: str | None = None) -> str:
    """Decode text in the encoding that is given, or else that chardet finds. Lines end in LF."""
    text = data.decode(encoding) if encoding else data.decode(encoding_of(data), errors="replace")
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(data: bytes) -> str:
    """Find a text's encoding. The first call takes about 60 ms, as chardet unpacks its models.

    The quicker libraries misread files: charset-normalizer valid UTF-8, cchardet short Western
    names, and chardetng all UTF-16.
    """
    import chardet  # Every bot's process imports this module, and few need the library.

    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
    return found["encoding"] or "utf-8"
