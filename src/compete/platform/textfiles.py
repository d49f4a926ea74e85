"""Reading text files as people really save them."""

from pathlib import Path

from compete.platform.errors import InputError

_ENCODINGS = (
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",
    "cp1251",
    "koi8-r",
    "cp932",
    "euc-jp",
)
"""What is looked for besides UTF-8. With a longer list, a short file is often mistaken."""
_SAMPLE = 1 << 16


def read_text(path: Path, *, limit: int = 4 << 20) -> str:
    """A file's text, whatever its encoding and line endings. `limit` is in bytes."""
    return decode_text(read_bytes(path, limit=limit))


def read_bytes(path: Path, *, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > limit:
        most = f"{limit / (1 << 20):g} MB" if limit >> 20 else f"{limit >> 10} KB"
        raise InputError(f"{path} is too large: the limit is {most}.")
    return data


def decode_text(data: bytes) -> str:
    """Text in UTF-8, or else in the encoding that chardet finds. Lines end in LF."""
    text = data.decode(encoding_of(data), errors="replace")
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(data: bytes) -> str:
    start = 0
    try:
        if 0 not in data[:200]:  # UTF-16 with no byte-order mark can otherwise pass for UTF-8.
            data.decode()
            return "utf-8"
    except UnicodeDecodeError as error:
        # In a long file, the first line that tells anything may come late.
        start = data.rfind(b"\n", 0, error.start) + 1
    import chardet  # Every bot's process imports this module, and few need the library.

    found = chardet.detect(data[start : start + _SAMPLE], include_encodings=_ENCODINGS)
    return found["encoding"] or "utf-8"
