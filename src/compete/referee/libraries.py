"""The libraries that an entry may import: those listed, the game's, and what compete needs."""

import inspect
import re
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.metadata import Distribution, distributions, entry_points, packages_distributions
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from compete.platform.errors import InputError
from compete.platform.game import Game
from compete.platform.imports import read_imports
from compete.referee.in_bot.wire import Libraries

_providers = cache(packages_distributions)


@cache
def allowed_libraries(listed: tuple[str, ...], game: type[Game]) -> Libraries:
    """Name the top-level modules that an entry may import, beside the standard library."""
    needed = with_dependencies(["compete", *find_listed(listed), *needs_of(game)])
    modules = {"compete", "game", game.__module__.partition(".")[0]}
    modules.update(*map(modules_of, needed.values()), _own_modules(game))
    return Libraries(listed=listed, modules=frozenset(modules))


def find_listed(listed: Sequence[str]) -> list[str]:
    """Give a requirement for each name, which may be pip's (scikit-learn) or Python's (sklearn).

    Raises InputError if one is not installed.
    """
    found = []
    for text in listed:
        try:
            wanted = Requirement(text)
        except InvalidRequirement:
            raise InputError(f"libraries has {text!r}, which is not a library's name.") from None
        top, installed = wanted.name.partition(".")[0], _installed(wanted.name)
        if installed and modules_of(installed):
            if not wanted.specifier.contains(installed.version, prereleases=True):
                raise InputError(f"libraries has {text}, and {installed.version} is installed.")
            found.append(text)
        elif top not in sys.stdlib_module_names:
            if not (providers := [text] * bool(installed) + _providers().get(top, [])):
                raise InputError(
                    f"libraries has {text}, which is not installed. Install it with pip, "
                    "or take it out of compete.toml."
                )
            found += providers
    return found


def needs_of(game: type[Game]) -> list[str]:
    """Give a game's package, with any extra of the game's name, or else what its files import."""
    if package := package_of(game):
        return [f"{package.name}[{game.name.partition('/')[0]}]"]
    sources = (file.read_text("utf-8", errors="replace") for file in _sources(game))
    tops = {each.top for source in sources for each in read_imports(source)}
    tops -= {"compete", *sys.stdlib_module_names, *_own_modules(game)}
    return sorted({name for top in tops for name in _providers().get(top, [])})


def package_of(game: type[Game]) -> Distribution | None:
    """Find the installed package that a game is part of."""
    top = game.__module__.partition(".")[0]
    points = entry_points(group="compete")
    return next((each.dist for each in points if each.module.partition(".")[0] == top), None)


def with_dependencies(wanted: Iterable[str], *, portable: bool = False) -> dict[str, Distribution]:
    """Find these and all that they need, by name. If `portable`, only what every system needs."""
    found, seen, waiting = {}, set(), [*map(Requirement, wanted)]
    while waiting:
        requirement = waiting.pop()
        name = canonicalize_name(requirement.name)
        extras = {extra for extra in ("", *requirement.extras) if (name, extra) not in seen}
        if not extras or (installed := _installed(name)) is None:
            continue
        found[str(name)] = installed
        seen |= {(name, extra) for extra in extras}
        for each in map(Requirement, installed.requires or ()):
            if not each.marker or (
                any(each.marker.evaluate({"extra": extra}) for extra in extras)
                and not (portable and re.search("platform|python|_name", str(each.marker)))
            ):
                waiting.append(each)
    return found


def modules_of(package: Distribution) -> set[str]:
    """Name a package's top-level modules. An editable one may list none but its plugins'."""
    paths = re.findall(
        r"(?m)^(\w+)(?:/|[.\w-]*\.(?:py|so|pyd),)", package.read_text("RECORD") or ""
    )
    names = {*paths, *(package.read_text("top_level.txt") or "").split()}
    names |= {
        each.module.partition(".")[0] for each in package.entry_points.select(group="compete")
    }
    names = {name for name in names if not name.startswith("__")}
    if not names and package.read_text("direct_url.json"):
        return {canonicalize_name(package.name).replace("-", "_")}
    return names


def _installed(name: str) -> Distribution | None:
    return next(iter(distributions(name=name)), None)


def _sources(game: type[Game]) -> list[Path]:
    """List the Python files of a game that is in no installed package."""
    top = sys.modules[game.__module__.partition(".")[0]]
    folders = map(Path, getattr(top, "__path__", ()))
    return [file for each in folders for file in each.rglob("*.py")] or [
        Path(inspect.getfile(game))
    ]


def _own_modules(game: type[Game]) -> set[str]:
    files = [] if package_of(game) else _sources(game)
    return {name for file in files for name in (file.stem, file.parent.name)}
