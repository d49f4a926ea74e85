"""Reading `[alias=]name[:key=value,...]`, and `[alias=]name@version` for a stored bot."""

import re
from collections.abc import Container, Mapping
from typing import NamedTuple
from unicodedata import normalize

from compete.platform.errors import InputError
from compete.platform.records import split_version
from compete.platform.text.terminal import escaped


class Spec(NamedTuple):
    name: str
    alias: str = ""
    version: str = ""
    options: Mapping[str, str] = {}

    def label(self, name: str) -> str:
        """What the bot called `name` plays as: its alias, or else its name with its options."""
        options = ",".join(f"{key}={value}" for key, value in sorted(self.options.items()))
        return self.alias or (f"{name}:{options}" if options else name)


def read_spec(text: str, *, names: Container[str] = ()) -> Spec:
    """`names` are taken as they are, even with `=`, `:` or `@` in them."""
    text = normalize("NFC", escaped(text).replace("\n", "\\n"))
    if text in names:
        return Spec(text)
    head, colon, tail = text.partition(":")
    alias, equals, name = (part.strip() for part in head.rpartition("="))
    if not name or (equals and not alias):
        raise InputError(f"{text!r} is not a bot. Write [alias=]name[:key=value,...].")
    # A stored name may have options in it, so the version is looked for at the very end.
    stored, version = split_version(f"{name}{colon}{tail}")
    if version and name not in names:
        return Spec(stored, alias=alias, version=version)
    options = {}
    # A comma starts a new option only before `key=`, so that a value may be a list.
    for pair in re.split(r",(?=\s*\w+\s*=)", tail) if colon else ():
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not key or not equals:
            raise InputError(f"In {text!r}, {pair!r} is not an option. Write key=value.")
        if key in options:
            raise InputError(f"In {text!r}, the option {key} is given twice.")
        options[key] = value
    return Spec(name, alias=alias, options=options)
