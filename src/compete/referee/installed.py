"""Finding the code of the built-in and the plugins' bots, which an entry may not use."""

import os
from collections.abc import Collection
from contextlib import suppress
from importlib.util import find_spec

from compete.platform.registry import Registry
from compete.referee.in_bot.wire import InstalledBots


def installed_bots(registry: Registry) -> InstalledBots:
    """Find each bot's module, and the widest subpackage around it that has no game in it."""
    games = {game.__module__ for game in registry.games.values()}
    games |= {family.module for family in registry.games.families.values()}
    classes = sorted({entry.target for entry in registry.bots if entry.target})
    modules = {target.partition(":")[0] for target in classes}
    paths, listings, targets = set[str](), set[str](), set[str]()
    for module in modules:
        parts = module.split(".")
        # A top-level package may have anything in it, such as a course's own library.
        names = (".".join(parts[:end]) for end in range(2, len(parts)))
        outer = next((name for name in names if not _holds_game(name, games)), module)
        with suppress(Exception):  # A broken plugin is reported when its bot plays.
            spec = find_spec(outer)
            assert spec
            if not spec.submodule_search_locations or _holds_game(outer, games):
                paths.add(os.path.realpath(spec.origin or os.devnull))
                continue
            folder = os.path.realpath(spec.submodule_search_locations[0])
            paths.add(folder + os.sep)
            inner = parts[outer.count(".") + 1 :]
            *above, own = (
                os.path.join(folder, *inner[:end], "__init__.py") for end in range(len(inner) + 1)
            )
            listings.update(above)
            targets.add(own)
    plugins = {module.partition(".")[0] for module in modules} - {"compete"}
    return InstalledBots(
        classes=classes,
        paths=tuple(sorted(paths)),
        listings=sorted(listings - targets),
        games=sorted(game for game in games if game.partition(".")[0] in plugins),
    )


def _holds_game(package: str, games: Collection[str]) -> bool:
    return any(f"{game}.".startswith(f"{package}.") for game in games)
