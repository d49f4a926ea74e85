"""`compete kit`"""

from pathlib import Path
from zipfile import ZipFile

import click

from compete.authoring.kit import make_kit
from compete.authoring.new import LANGUAGES
from compete.cli import flags
from compete.cli.output import quoted, say
from compete.platform.errors import InputError
from compete.settings import CONDITIONS, Scope, Settings


@click.command("kit")
@click.option(
    "-o",
    "--out",
    "path",
    type=click.Path(path_type=Path, dir_okay=False),
    default="kit.zip",
    show_default=True,
)
@click.option(
    "--language",
    "languages",
    type=click.Choice(LANGUAGES, case_sensitive=False),
    multiple=True,
    help="Add a starter beside Python's. May be repeated.",
)
@flags.settings("game", *CONDITIONS, scope=Scope.FIELD)
def command(*, settings: Settings, path: Path, languages: tuple[str, ...]) -> None:
    """Write a zip of all that a participant needs to work offline.

    It has the game, the public settings, a starter bot, a README, and this version of compete.
    """
    if path.suffix.lower() != ".zip":
        raise InputError(f"The kit is a zip, so its name must end in .zip, and {path} does not.")
    kit = make_kit(settings, languages=languages)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(kit)
    with ZipFile(path) as written:
        say(f"Wrote {path}, with:")
        say(quoted("\n".join(sorted(written.namelist()))))
