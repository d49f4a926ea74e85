"""The keys of a bot's `bot.toml`, which are also those of the organiser's `[submission]`."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from compete.platform.errors import InputError
from compete.platform.text.toml import convert_table
from compete.platform.values import encode

_Word = Annotated[str, Meta(pattern="^[^\0]*$")]
_Setting = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)] | float | bool | str


class Manifest(Struct, frozen=True, omit_defaults=True):
    """The keys of `bot.toml`."""

    command: Annotated[list[_Word], 'a list of words, such as ["node", "bot.js"]'] = []
    build: Annotated[list[_Word], 'a list of words, such as ["make"]'] = []
    script: Annotated[_Word, 'the path of a Python bot, such as "src/agent.py"'] = ""
    game: Annotated[str, "a name in quotes"] = ""
    protocol: Annotated[str, "a name in quotes"] = "jsonl"
    public_notes: Annotated[bool, "true or false"] = False
    info: Annotated[dict[str, _Setting], "a table of numbers and text, after every other key"] = {}

    def as_toml(self) -> bytes:
        """Its text, lists and numbers are written as JSON, which TOML reads alike."""
        table = msgspec.to_builtins(self)
        pairs = [(key, value) for key, value in table.items() if key != "info"]
        lines = [b"%s = %s" % (key.encode(), encode(value)) for key, value in pairs]
        lines += [b"info.%s = %s" % (encode(key), encode(each)) for key, each in self.info.items()]
        return b"\n".join(lines) + b"\n"


def check_manifest(table: dict[str, Any]) -> Manifest:
    manifest = convert_table(table, Manifest)
    if misplaced := sorted(manifest.info.keys() & {"command", "build", "game", "protocol"}):
        raise InputError(f"{misplaced[0]} must come before the line [info]")
    if manifest.script and manifest.command:
        raise InputError("it has both a command and a script. Keep one")
    if not (manifest.command or manifest.script):
        raise InputError('command must be a list of words, such as ["node", "bot.js"]')
    return manifest
