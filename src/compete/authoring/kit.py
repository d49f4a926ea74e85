"""The kit: all that a participant needs to work offline, under the contest's own conditions.

Nothing gets in merely by being in the contest's folder. Each file is made here, or is named by a
public setting.
"""

import inspect
import logging
import os
import sys
from collections.abc import Sequence
from importlib.metadata import Distribution
from pathlib import Path
from typing import Any

from compete.authoring.new import render, starter_files
from compete.authoring.wheels import PURE, tag_of, wheel_of
from compete.platform.binaries import zipped
from compete.platform.game import Game
from compete.platform.registry import Registry
from compete.platform.text.files import read_bytes
from compete.platform.values import encode
from compete.referee.installed import installed_bots
from compete.referee.libraries import find_listed, needs_of, package_of, with_dependencies
from compete.settings import PUBLIC, Settings
from compete.settings.manifest import Manifest

log = logging.getLogger(__name__)

_LARGEST_NAMED_FILE = 256 << 20
"""As large as a book of openings may be."""


def make_kit(settings: Settings, *, languages: Sequence[str] = ()) -> bytes:
    """Give the zip. It has a starter in Python, and one in each of `languages`."""
    game, registry = settings.rules, settings.registry()
    values = {name: settings.given[name] for name in PUBLIC if name in settings.given}
    # Given outright, so that a participant's own bots are held to the rule for entries.
    values |= {"game": game.name, "allow_installed_bots": settings.allow_installed_bots}
    values["seats"] = settings.pool.seats
    values["options"], files = _with_named_files(settings.options)
    if settings.game_file:
        folder = f"{game.name}/" * str(settings.game_file).endswith("/")
        rules = settings.game_file.frozen.files
        files |= {folder + name: data for name, data in rules.items()}
        values["game"] = folder or next(iter(rules))
    wheels, pins, lacks_bots = _packages(settings, game, registry)
    if lacks_bots:
        values["bots"] = ["starter", "random"]
    texts = {
        "compete.toml": _toml(values),
        "requirements.txt": "".join(f"{line}\n" for line in [*(f"./{e}" for e in wheels), *pins]),
        "README.md": render(
            "kit.md",
            settings=settings,
            rules=inspect.cleandoc(type(game).__doc__ or ""),
            python="{}.{}".format(*sys.version_info),
        ),
    }
    for language in dict.fromkeys(["python", *languages]):
        name = "starter" if language == "python" else f"starter-{language}"
        starter = starter_files(
            name, language, game=game.name, registry=registry, options=settings.options
        )
        texts |= {f"bots/{path}": text for path, text in starter.items()}
    return zipped(files | wheels | {name: text.encode() for name, text in texts.items()})


def _with_named_files(options: dict[str, Any]) -> tuple[dict[str, Any], dict[str, bytes]]:
    """Give the options as the kit has them, and the files that they name, such as a map."""
    options, files = dict(options), {}
    for key, value in options.items():
        if isinstance(value, str) and os.path.isfile(path := Path(os.path.expanduser(value))):
            is_inside = not path.is_absolute() and ".." not in path.parts
            options[key] = path.as_posix() if is_inside else f"{key}/{path.name}"
            files[options[key]] = read_bytes(path, limit=_LARGEST_NAMED_FILE)
    return options, files


def _packages(
    settings: Settings, game: Game, registry: Registry
) -> tuple[dict[str, bytes], list[str], bool]:
    """Give the wheels, the pins, and whether a plugin's bots were left out of its wheel."""
    listed, own = find_listed(settings.libraries or ()), package_of(type(game))
    wanted = ["compete", *listed, *needs_of(type(game))]
    everywhere = with_dependencies(wanted, portable=True)
    unpinned = with_dependencies(["compete"]).keys() - with_dependencies(listed).keys()
    bots = installed_bots(registry).paths
    loaded = {getattr(each, "__file__", None) for each in [*sys.modules.values()]}
    loaded = {os.path.realpath(file) for file in loaded if isinstance(file, str)}
    contests = [settings.bots_dir, settings.out, Path("compete.toml")]
    left_out = []

    def is_private(path: Path) -> bool:
        """Tell a plugin's bots, which are the staff's, and the contest's files from its rules."""
        real = path.resolve()
        if str(real).startswith(bots) and str(real) not in loaded:
            left_out.append(path)
            return True
        is_database = str(real).startswith(str(settings.db.resolve()))
        return is_database or any(real.is_relative_to(each.resolve()) for each in contests)

    wheels, pins = {}, []
    for name, package in sorted(with_dependencies(wanted).items()):
        if name == "compete" or (own and own.name == package.name) or _is_on_no_index(package):
            file, data = wheel_of(package, is_private=None if name == "compete" else is_private)
            wheels[f"wheels/{file}"] = data
        elif name in everywhere and name not in unpinned:
            pins.append(f"{name}=={package.version.partition('+')[0]}")
    for entry in registry.installed_bots(game.name).values():
        module = entry.target.partition(":")[0]
        if not module.startswith("compete.") and module in sys.modules:
            log.warning(
                "The kit has the source of the bot %s, since the game loads %s. "
                "To keep it out, move it to a module that the game does not import.",
                *(entry.name, module),
            )
    return wheels, pins, bool(left_out)


def _is_on_no_index(package: Distribution) -> bool:
    """Tell whether it came from a folder or a URL, as a course's own library does."""
    is_direct = package.read_text("direct_url.json") and tag_of(package) == PURE
    return bool(is_direct) and "conda" not in (package.read_text("INSTALLER") or "")


def _toml(values: dict[str, Any]) -> str:
    """Write text, numbers and lists as JSON, which TOML reads alike."""
    lines, tables = [], []
    for name in filter(values.__contains__, Settings.declared):
        setting, value = Settings.declared[name], values[name]
        if isinstance(value, Manifest):
            tables += ["", f"[{setting.key}]", value.as_toml().decode().strip()]
        elif isinstance(value, dict):
            pairs = ", ".join(f"{key} = {encode(each).decode()}" for key, each in value.items())
            lines += [f"{setting.key} = {{ {pairs} }}"] * bool(value)
        else:
            is_plain = setting.kind.flag_type is not str
            text = encode(value if is_plain else setting.kind.show(value)).decode()
            lines.append(f"{setting.key} = {text}")
    return "\n".join([*lines, *tables, ""])
