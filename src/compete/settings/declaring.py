"""Declaring a setting once, for `compete.toml`, the flags and the Python keywords."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, ClassVar, Generic, Self, TypeVar

from compete.platform.errors import InputError, unknown
from compete.platform.text.toml import by_key
from compete.platform.values import brief
from compete.settings.kinds import Kind, OutOfRange

T = TypeVar("T")


class Scope(IntEnum):
    """How much of `compete.toml` a command reads. Each scope includes those above it."""

    FOLDER = 1
    """What every command needs, such as where the database is."""
    MATCH = 2
    """The conditions of play."""
    FIELD = 3
    """Who plays, and on what machines."""
    RUN = 4
    FLAG = 5
    """No command reads this from the file."""


@dataclass
class Setting(Generic[T]):
    """An attribute of a `Section`: the value that was given, or else the default."""

    kind: Kind[T]
    default: T | Callable[[Any], T]
    """Or a function of the section, if it depends on other settings."""
    help: str = ""
    """For its flag. With none, the setting has no flag."""
    scope: Scope = Scope.FOLDER
    key: str = ""
    """Its key in the file, where that is not its name."""
    flag: str = ""
    """Its flag, where that is not its key."""
    public: bool = False
    """Whether it goes into the kit. The conditions of play always do."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.key = name, self.key or name
        self.flag = self.flag or f"--{self.key.replace('_', '-')}"

    def __get__(self, section: "Section", owner: type) -> T:
        default: Any = self.default
        if self.name in section.given:
            value = section.given[self.name]
        else:
            value = default(section) if callable(default) else default
        return vars(section).setdefault(self.name, value)  # type: ignore[no-any-return]

    def read(self, given: Any, *, spelled: str) -> T:
        """Check a value. An error calls the setting what the user has `spelled` it."""
        try:
            return self.kind.convert(given)
        except InputError:
            raise
        except (ValueError, TypeError, OverflowError) as error:
            wanted = self.kind.wanted
            if isinstance(error, OutOfRange):
                wanted = str(error) if self.kind.flag_type is int else f"{wanted}, {error}"
            raise InputError(f"{spelled} must be {wanted}, not {brief(given)}.") from None


class Section:
    """Some settings. The keywords are checked at once, and one that is None is not given."""

    declared: ClassVar[dict[str, Setting[Any]]]

    def __init_subclass__(cls) -> None:
        cls.declared = {name: each for name, each in vars(cls).items() if isinstance(each, Setting)}

    def __init__(self, **keywords: Any) -> None:
        for name in keywords.keys() - self.declared.keys():
            raise unknown("setting", name, self.declared)
        self.given = {
            name: self.declared[name].read(value, spelled=name.replace("_", " "))
            for name, value in keywords.items()
            if value is not None
        }

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> Self:
        """Read a TOML table, whose errors name the key."""
        keys = {each.key: each for each in cls.declared.values()}
        found = by_key(table, keys)
        return cls(**{each.name: each.read(table[key], spelled=key) for key, each in found.items()})


def table_of(name: str, kind: type[T], read: Callable[[Any], T]) -> Kind[T]:
    """Make the kind of a table inside the file, such as `[marks]`."""

    def convert(given: Any) -> T:
        try:
            return given if isinstance(given, kind) else read({**given})
        except InputError as error:
            raise InputError(f"under [{name}], {str(error).removesuffix('.')}.") from None

    return Kind("a table", convert)
