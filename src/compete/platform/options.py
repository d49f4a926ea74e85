"""Typed options, read from the keyword parameters of a game's or a bot's `__init__`.

An option's type is its annotation, or else the type of its default. `Annotated` adds a line of
help and, for integers, a range: `size: Annotated[int, range(3, 27), "Cells a side."] = 19`.
"""

import inspect
import math
import sys
from collections.abc import Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from compete.platform.errors import InputError, unknown

REQUIRED: Any = inspect.Parameter.empty

_TRUTHS = {"true": True, "yes": True, "on": True, "1": True}
_TRUTHS |= {"false": False, "no": False, "off": False, "0": False}


class Option(NamedTuple):
    name: str
    type: Any
    default: Any
    help: str
    bounds: range | None


def options_of(owner: type) -> dict[str, Option]:
    """The options that a class takes, by name."""
    return _read_signature(owner)


@cache
def _read_signature(owner: type) -> dict[str, Option]:
    initialiser = inspect.getattr_static(owner, "__init__")
    if not inspect.isfunction(initialiser):
        return {}
    _, *parameters = inspect.signature(initialiser).parameters.values()
    module = sys.modules.get(owner.__module__)
    scope = {**(vars(module) if module else {}), **initialiser.__globals__}
    return {
        parameter.name: _describe(parameter, scope)
        for parameter in parameters
        if parameter.kind in (parameter.KEYWORD_ONLY, parameter.POSITIONAL_OR_KEYWORD)
    }


def _describe(parameter: inspect.Parameter, scope: dict[str, Any]) -> Option:
    kind, default = parameter.annotation, parameter.default
    if isinstance(kind, str):
        try:
            kind = eval(kind, scope)
        except NameError:  # Imported only for type checkers.
            kind = REQUIRED
    if kind is REQUIRED:
        kind = Any if default is REQUIRED or default is None else type(default)
    notes: list[Any] = []
    if get_origin(kind) is Annotated:
        kind, *notes = get_args(kind)
    return Option(
        name=parameter.name,
        type=kind,
        default=default,
        help=next((note for note in notes if isinstance(note, str)), ""),
        bounds=next((note for note in notes if isinstance(note, range)), None),
    )


def read_options(owner: type, given: Mapping[str, Any], *, label: str) -> dict[str, Any]:
    """Check `given` against the options of `owner`, turning text into each option's type."""
    values = {name: read_option(owner, name, value, label=label) for name, value in given.items()}
    for option in options_of(owner).values():
        if option.default is REQUIRED and option.name not in values:
            raise InputError(f"{label} needs a value for its option {option.name}.")
    return values


def read_option(owner: type, name: str, value: Any, *, label: str) -> Any:
    known = options_of(owner)
    if name not in known:
        raise unknown(f"{label} option", name, known)
    option = known[name]
    try:
        return _convert(value, option.type, option.bounds)
    except (ValueError, KeyError, TypeError, OverflowError):
        wanted = expectation(option.type, option.bounds)
        raise InputError(f"{label} option {name} must be {wanted}, not {value!r}.") from None


def _convert(value: Any, kind: Any, bounds: range | None) -> Any:
    origin, arguments = get_origin(kind) or kind, get_args(kind)
    text = str(value).strip()
    if origin in (Union, UnionType):
        if NoneType in arguments and text.lower() == "none":
            return None
        return _first_fit(value, [each for each in arguments if each is not NoneType], bounds)
    if origin is Literal:
        return {str(choice).lower(): choice for choice in arguments}[text.lower()]
    if origin in (tuple, list):
        parts = value.split(",") if isinstance(value, str) else value
        parts = parts if isinstance(parts, list | tuple) else [parts]
        return origin(_convert(part, arguments[0] if arguments else Any, bounds) for part in parts)
    if kind is bool:
        return _TRUTHS[text.lower()]
    if kind is int and (bounds is None or int(text) in bounds):
        return int(text)
    if kind is float and math.isfinite(float(text)):
        return float(text)
    if kind in (int, float):
        raise ValueError(text)
    if kind is str:
        return str(value)
    return _first_fit(value, [int, float, str], None) if isinstance(value, str) else value


def _first_fit(value: Any, kinds: list[Any], bounds: range | None) -> Any:
    for kind in kinds[:-1]:
        try:
            return _convert(value, kind, bounds)
        except (ValueError, KeyError):
            continue
    return _convert(value, kinds[-1], bounds)


def expectation(kind: Any, bounds: range | None = None) -> str:
    """What a value of this type looks like, in words."""
    origin, arguments = get_origin(kind) or kind, get_args(kind)
    if origin in (Union, UnionType):
        return " or ".join(expectation(each, bounds) for each in arguments)
    if origin is Literal:
        return "one of " + ", ".join(map(str, arguments))
    if origin in (tuple, list):
        each = expectation(arguments[0] if arguments else Any, bounds)
        return f"a comma-separated list, each {each}"
    if kind is int:
        return "a whole number" + (f" from {bounds[0]} to {bounds[-1]}" if bounds else "")
    words = {bool: "true or false", float: "a number", str: "text", NoneType: "none"}
    return words.get(kind, "any value")


def show_value(value: Any) -> str:
    """An option's value as one would type it."""
    if isinstance(value, list | tuple):
        return ",".join(map(show_value, value))
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)
