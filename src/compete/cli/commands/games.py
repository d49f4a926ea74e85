"""`compete games`"""

from textwrap import fill
from typing import Any

import click

from compete.cli import flags
from compete.cli.output import print_json, print_table, say
from compete.platform.errors import install_command
from compete.platform.game import Game
from compete.platform.options import REQUIRED, expectation, options_of, show_value
from compete.platform.text.words import show_seconds
from compete.settings import Scope, read_settings, typed_game


@click.command("games")
@click.argument("name", required=False)
@flags.json_flag
def command(*, name: str | None, as_json: bool) -> None:
    """List the games, with their options and defaults, or show the one named."""
    settings = read_settings(scope=Scope.FOLDER).replace(game=typed_game(name))
    registry, chosen = settings.registry(), settings.game_if_known
    names = [registry.game_name(chosen)] if name else [*registry.games]
    families = {} if name else registry.games.families
    if as_json:
        names += [member for family in families for member in registry.games.members(family)]
    games = [_describe(registry.games[each]) for each in names]
    if as_json:
        print_json({"games": games, "problems": registry.problems})
        return
    for game in games:
        seats = ", ".join(map(str, game["seats"]))
        clock = f"{show_seconds(game['move_time'])} a move, {show_seconds(game['bank'])} bank"
        say(f"{game['name']}: {game['summary']}")
        say(f"Rules version {game['version']}; seats {seats}; {clock}.\n")
        if game["options"]:
            print_table(
                ["Option", "Default", "Takes", "Meaning"],
                (
                    (each["name"], show_value(each["default"]), each["takes"], each["help"])
                    for each in game["options"]
                ),
            )
            say()
    for family in families.values():
        say(f"{family.name}/NAME: {family.summary}")
        if members := [each.partition("/")[2] for each in registry.games.members(family.name)]:
            say(f"For one's seats and options, run: compete games {family.name}/NAME\n")
            say(fill(", ".join(members), 100, initial_indent="  ", subsequent_indent="  "))
        else:
            say(f"To get them, run: {install_command(family.extra[0])}")


def _describe(game: type[Game]) -> dict[str, Any]:
    return {
        "name": game.name,
        "summary": (game.__doc__ or "").strip().partition("\n")[0].strip(),
        "version": game.version,
        "seats": list(game.seats),
        "ranked_by": game.ranked_by,
        "move_time": game.move_time,
        "bank": game.bank,
        "options": [
            {
                "name": option.name,
                "default": None if option.default is REQUIRED else option.default,
                "takes": expectation(option.type, option.bounds),
                "help": option.help,
            }
            for option in options_of(game).values()
        ],
    }
