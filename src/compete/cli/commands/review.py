"""`compete review`"""

import click

from compete.cli import flags
from compete.cli.output import print_json, print_table, progress_bar, say
from compete.entrants.environment import Environment
from compete.platform.store import Reader, Store
from compete.settings import Settings


@click.command("review")
@click.argument("match_id", metavar="ID", type=int)
@click.option("--bot", metavar="SPEC", help="The reviewer. [default: the game's strongest bot]")
@flags.settings(
    "move_time",
    "unconfined",
    "bots_dir",
    "db",
    helps={"move_time": "Time for each move. [default: about 10s for the whole match]"},
)
@flags.json_flag
def command(
    *,
    settings: Settings,
    match_id: int,
    bot: str | None,
    as_json: bool,
) -> None:
    """Have a bot say what it would have played in a stored match, and which moves lost it."""
    from compete.authoring.review import installed_name, review_match, usable_bots

    with Store(settings.db) as store:
        match = Reader(store).match(match_id)
    with (
        Environment.of(settings) as environment,
        progress_bar("Reviewing", total=match.plies) as advance,
    ):
        bot = bot or installed_name(usable_bots(match.game, environment.registry)[0], environment)
        review = review_match(match, environment, bot=bot, settings=settings, advance=advance)
    if as_json:
        print_json(review.to_json())
        return
    print_table(
        [">Ply", "Bot", "Played", f"{review.reviewer} would play", ">Chance", ">Loss"],
        (
            (
                each.ply,
                match.seats[each.seat].label,
                each.move_text,
                "" if each.agrees else each.best_text,
                f"{each.note['value']:.0%}" if "value" in each.note else "",
                f"{each.loss:.0%}" if each.loss and each.loss >= 0.01 else "",
            )
            for each in review.opinions
        ),
    )
    say(f"\n{review.summary()}")
    for mistake in review.mistakes():
        say(f"At ply {mistake.ply}, {mistake.text}")
