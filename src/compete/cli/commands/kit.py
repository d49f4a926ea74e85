"""`compete kit`"""

from pathlib import Path
from typing import Any
from zipfile import ZipFile

import click

from compete.authoring.kit import make_kit
from compete.authoring.new import LANGUAGES
from compete.cli import flags
from compete.cli.output import quoted, say
from compete.platform.errors import InputError
from compete.platform.store import Reader, Store
from compete.platform.text.words import as_typed
from compete.settings import CONDITIONS, Scope, Settings


@click.command("kit")
@click.option(
    "-o",
    "--out",
    "path",
    type=click.Path(path_type=Path, dir_okay=False),
    default="kit.zip",
    show_default=True,
    help="The zip to write.",
)
@click.option(
    "--language",
    "languages",
    type=click.Choice(LANGUAGES, case_sensitive=False),
    multiple=True,
    help="Add a starter bot in this language. May be repeated.",
)
@flags.settings("game", *CONDITIONS, scope=Scope.FIELD)
def command(*, settings: Settings, path: Path, languages: tuple[str, ...]) -> None:
    """Write a zip of all that a participant needs to work offline.

    It has the game, the public settings, a starter bot, a README, and this version of compete.
    If no game is named, the latest run gives the game and its conditions.
    """
    if path.suffix.lower() != ".zip":
        raise InputError(f"The kit is a zip, so its name must end in .zip, and {path} does not.")
    if "game" not in settings.given:
        settings = _with_latest_run(settings)
    kit = make_kit(settings, languages=languages)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(kit)
    with ZipFile(path) as written:
        say(f"Wrote {path}, with:")
        say(quoted("\n".join(sorted(written.namelist()))))


def _with_latest_run(settings: Settings) -> Settings:
    """Lay these settings over the game and the conditions of the latest run, if there is one."""
    with Store(settings.db) as store:
        plans: list[Any] = [run.plan for run in Reader(store).runs() if run.kind == "run"]
    given = plans[0].get("settings", {}) if plans else {}
    if "game" not in given:
        return settings
    latest = Settings(**{name: given[name] for name in ("game", *CONDITIONS) if name in given})
    # The database may be somebody else's, so a file that it names must be trusted first.
    if (file := latest.game_file) and not file.was_trusted():
        raise InputError(
            f"You have not run {file} as it is now. "
            f"To run it and make its kit: compete kit --game {as_typed(str(file))}"
        )
    settings = Settings({**latest.given, **settings.file}, **settings.typed)
    words = [as_typed(word) for flag in settings.as_flags(latest.given) for word in flag]
    say(f"No game is named, so the kit follows the latest run: {' '.join(words)}")
    return settings
