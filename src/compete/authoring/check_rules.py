"""`compete check` for a game's file. It runs in the sandbox, in case it is somebody's bot."""

from contextlib import suppress
from pathlib import Path

import msgspec

from compete.entrants.environment import Environment
from compete.platform.errors import InputError
from compete.platform.game_files import GameFile, kind_of_script
from compete.platform.game_modules import MAIN
from compete.platform.registry import Registry
from compete.platform.text.files import read_text
from compete.referee.in_bot.wire import Preload
from compete.referee.launcher import LoadError
from compete.settings import Settings


class Report(msgspec.Struct, frozen=True):
    game: str
    problem: str


def game_file_at(path: Path, settings: Settings) -> GameFile | None:
    """Tell a game from a bot by its text. What is among the bots, or holds one, is a bot."""
    with suppress(InputError, OSError, ValueError):
        game = GameFile(path, bots=settings.bots_dir, private={settings.db, settings.out})
        if game == settings.game_file:
            return settings.game_file
        if "game" in settings.typed or path.resolve().is_relative_to(settings.bots_dir.resolve()):
            return None
        if path.is_dir():
            is_bot = any(path.glob("[Bb]ot.*")) and not (path / "compete.toml").exists()
            return game if (path / MAIN).is_file() and not is_bot else None
        source = read_text(path) if path.suffix.lower() == ".py" else ""
        return game if kind_of_script(source) == "game" else None
    return None


def check_rules(file: GameFile, environment: Environment, settings: Settings) -> Report:
    """Run the conformance checks. Rules that pass are remembered, as the user has named them."""
    if not (file.is_typed or file.was_trusted()):
        environment.require_trust(file.path.parent)
    folder = str(file.frozen.folder)
    given = settings.given if file == settings.game_file else settings.typed
    checks = {name: given[name] for name in ("seats", "matches", "seed") if name in given}
    try:
        answer = environment.launcher.call(
            "compete.testing.game_file:report",
            Preload(rules=folder),
            folder=folder,
            options=given.get("options", {}),
            **checks,
        )
        report = msgspec.convert(answer, Report)
    except (LoadError, msgspec.ValidationError) as error:
        text = str(error).replace(f"{folder}/", "").replace(" for loading", " for the checks")
        return Report("", f"Its process {text}")
    if report.game in Registry().games:
        return Report(report.game, f"A game named {report.game} is installed. Choose another name.")
    if not report.problem:
        with suppress(OSError):
            file.remember()
    return report
