"""`compete bots`"""

from pkgutil import resolve_name
from textwrap import fill
from typing import Any

import click

from compete.cli import flags
from compete.cli.output import print_json, say
from compete.entrants.admit import Refusal, admit
from compete.entrants.catalogue import Candidate, Spec
from compete.entrants.environment import Environment
from compete.platform.errors import CompeteError
from compete.platform.hooks import BotEntry
from compete.platform.records import Limits
from compete.referee.in_bot.main import describe_class
from compete.settings import Settings


@click.command("bots")
@flags.settings("game", "unconfined", "bots_dir", helps={"game": "Only bots that play this game."})
@flags.json_flag
def command(*, settings: Settings, as_json: bool) -> None:
    """List the dropped and the installed bots, with their options and anything missing."""
    flags.require_named_folder(settings.bots_dir)
    with Environment.of(settings, stores=False) as environment:
        registry = environment.registry
        game = settings.game_if_known and registry.game_name(settings.game)
        installed = registry.installed_bots(game).values() if game else registry.bots
        entries = [entry for entry in registry.bots if entry.path]
        entries += sorted((e for e in installed if not e.path), key=lambda e: e.game or "")
        bots = [_describe(entry, environment) for entry in entries]
    bots = [bot for bot in bots if not game or bot["game"] in (None, game)]
    if as_json:
        print_json({"bots": bots, "problems": registry.problems})
        return
    for bot in bots:
        game = bot["game"] or ("game unknown" if bot["problem"] else "any game")
        origin = bot["path"] or ("built in, plays by default" if bot["default"] else "built in")
        say(f"{bot['name']} ({game}; {origin})")
        options = " ".join(f"{key}={value}" for key, value in bot["options"].items())
        for line in (bot["problem"].partition("\n")[0] or bot["summary"], options):
            if line:
                say(fill(line, width=100, initial_indent="    ", subsequent_indent="    "))


def _describe(entry: BotEntry, environment: Environment) -> dict[str, Any]:
    bot: dict[str, Any] = {
        "name": entry.name,
        "game": entry.game,
        "path": entry.path and str(entry.path),
    }
    bot |= {"default": entry.default, "summary": entry.summary, "options": {}, "problem": ""}
    try:
        if entry.path:
            candidate, limits = Candidate(Spec(entry.name), entry), Limits(move_time=1, bank=0)
            verdict = admit([candidate], environment, game=None, limits=limits)
            if isinstance(verdict, Refusal):
                return bot | {"problem": f"Does not load: {verdict.reason}"}
            found = verdict.description
        else:  # Installed code is trusted, and this way nothing is compiled just to be listed.
            entry.require_extra()
            found = describe_class(resolve_name(entry.target))
    except (CompeteError, ImportError) as error:
        return bot | {"problem": str(error)}
    return bot | {
        "game": entry.game or found.game,
        "summary": entry.summary or found.summary,
        "options": found.options,
    }
