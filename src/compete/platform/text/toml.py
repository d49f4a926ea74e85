"""Reading a TOML file into a typed struct, with errors that name the key."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

import msgspec

from compete.platform.errors import InputError, unknown
from compete.platform.text.files import read_text
from compete.platform.values import brief

T = TypeVar("T")
S = TypeVar("S", bound=msgspec.Struct)

# tomllib's memory grows with the square of the number of parts in a key such as a.a.a.a.
_MOST_PARTS = 32
_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_LONG_KEY = re.compile(rf"(?:^|[\[{{,])(?:{_PART}\.){{{_MOST_PARTS}}}", re.MULTILINE)


def read_toml(path: Path, *, limit: int = 4 << 20) -> dict[str, Any]:
    """Read a file's table. No error here names the file: the caller adds that."""
    # Text that is copied from a web page comes with no-break spaces.
    text = read_text(path, limit=limit).replace("\N{NO-BREAK SPACE}", " ")
    if _LONG_KEY.search(text):
        raise InputError(f"a key has more than {_MOST_PARTS} parts.")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        problem = f"{error}, so it is not valid TOML."
        if at := re.search(r"\(at line (\d+), column \d+\)$", str(error)):
            line = text.split("\n")[int(at[1]) - 1].strip()
            problem += f' The line is: {line:.80}  (Text goes in straight quotes, as in "a/b".)'
        raise InputError(problem) from None


def by_key(table: Iterable[str], known: Mapping[str, T]) -> dict[str, T]:
    """Find what each key of a table stands for. A key may have `-` for `_`."""
    spellings: dict[str, str] = {}
    for spelled in table:
        if (key := spelled.replace("-", "_")) not in known:
            raise unknown("key", spelled, known)
        if spellings.setdefault(key, spelled) != spelled:
            raise InputError(f"{key} is set twice.")
    return {spelled: known[key] for key, spelled in spellings.items()}


def convert_table(table: dict[str, Any], kind: type[S]) -> S:
    """Check a table against a struct.

    Each field's type is `Annotated[..., "what it must be, in words"]`.
    """
    fields = {field.name: field for field in msgspec.structs.fields(kind)}
    values: dict[str, Any] = {}
    for key, field in by_key(table, fields).items():
        try:
            values[field.name] = msgspec.convert(table[key], field.type)
        except msgspec.ValidationError:
            wanted = get_args(field.type)[-1]
            raise InputError(f"{key} must be {wanted}, not {brief(table[key])}.") from None
    return kind(**values)
