"""`compete new`"""

from pathlib import Path

import click

from compete.authoring.new import LANGUAGES, write_bot, write_game
from compete.cli import flags
from compete.cli.output import say
from compete.platform.text.words import as_typed
from compete.settings import Settings


@click.group("new")
def command() -> None:
    """Write a bot or a game to start from. Nothing is ever overwritten."""


@command.command("bot")
@click.argument("name")
@flags.settings("game", "bots_dir", helps={"game": "The game that it plays. [default: any]"})
@click.option(
    "--language",
    type=click.Choice(LANGUAGES, case_sensitive=False),
    default="python",
    show_default=True,
    help="The bot's language.",
)
def bot(*, settings: Settings, name: str, language: str) -> None:
    """Write a short, working bot to bots/NAME.py, or in another language to bots/NAME/."""
    game = settings.game or None
    path = write_bot(
        name, game=game, folder=settings.bots_dir, registry=settings.registry(), language=language
    )
    target = f"./{path}" if str(path).startswith("-") else str(path)
    which = as_typed(str(settings.game_file or game or "GAME"))
    is_file = bool(settings.game_file and "game" in settings.typed)
    where = "" if settings.bots_dir == Path("bots") else f" --bots {as_typed(settings.bots_dir)}"
    say(f"Wrote {path}. Next:\n")
    say(f"  compete check {as_typed(target)}{f' --game {which}' * (not game or is_file)}")
    say(f"  compete run --game {which} --bot {as_typed(path.stem)} --bot random{where}")


@command.command("game")
@click.argument("name")
def game(*, name: str) -> None:
    """Write a small game: one file if NAME ends in .py, or else an installable package."""
    rules = write_game(name)
    if name.endswith(".py"):
        say(f"Wrote {rules}, a game of light cycles to replace with yours. Next:\n")
        say(f"  compete check {as_typed(rules)}")
        say(f"  compete run --game {as_typed(rules)} --bot random --bot mcts:iterations=50")
        return
    say(f"Wrote {name}/, with a small dice game in {rules} to replace with yours. Next:\n")
    say(f"  pip install -e ./{name}")
    say(f"  pytest {name}")
    say(f"  compete run --game {name} --bot random --bot mcts:iterations=50")
