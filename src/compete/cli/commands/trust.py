"""`compete trust`"""

from contextlib import suppress
from pathlib import Path

import click

from compete.cli.output import say
from compete.platform import trust
from compete.platform.errors import CompeteError
from compete.platform.game_files import FrozenRules
from compete.platform.registry import Registry
from compete.platform.store import Reader, Store
from compete.platform.store.connection import has_stored_rules
from compete.settings import Scope, read_settings


@click.command("trust")
@click.argument("folder", type=click.Path(path_type=Path), default=".")
@click.option("--undo", is_flag=True, help="Stop trusting the folder.")
def command(*, folder: Path, undo: bool) -> None:
    """Let a folder's rules run, and its bots too on a system with no sandbox.

    Such code can do whatever you can. The rules are those that FOLDER's compete.toml names, and
    those that its databases hold now. The bots are those in FOLDER, in FOLDER/bots and in a
    database there, now and later. Where there is a sandbox, bots stay in it.
    """
    project = trust.project_of(folder)
    settings = read_settings(project, scope=Scope.FOLDER)
    databases = {project / settings.db, *project.glob("*")}
    stored = {db: _rules_in(db) for db in sorted(databases) if has_stored_rules(db)}
    trust.set_trust(folder, trusted=not undo)
    if undo:
        hashes = {rules.hash for found in stored.values() for _, rules in found}
        with suppress(CompeteError):
            hashes |= {settings.game_file.frozen.hash} if settings.game_file else set()
        trust.remove_rules(hashes, folder=project)
        say(f"The bots in {project} are not trusted. Nor are its rules.")
    else:
        for db, found in stored.items():
            trust.add_rules([rules.hash for _, rules in found], origin=db)
            for game in sorted({game for game, _ in found}):
                twin = f" They are not the installed {game}'s." * (game in Registry().games)
                say(f"The rules of {game} that {db} holds will run with all your rights.{twin}")
        if (game_file := settings.game_file) and game_file.path.exists():
            game_file.remember()
            say(f"The rules in {game_file} will run with all your rights.")
        say(f"Where there is no sandbox, the bots in {project} will run with all your rights.")
    say(f"The list of trusted folders is {trust.trust_file()}")


def _rules_in(db: Path) -> list[tuple[str, FrozenRules]]:
    with Store(db) as store:
        return Reader(store).all_rules()
