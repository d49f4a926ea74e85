"""`compete verify`"""

import click

from compete.cli import flags
from compete.cli.output import print_json, say
from compete.platform.errors import CompeteError, InputError
from compete.platform.game import Game
from compete.platform.game_files import UntrustedError
from compete.platform.registry import Registry
from compete.platform.store import MatchFilter, Reader, Store
from compete.settings import Settings


@click.command("verify")
@flags.json_flag
@flags.settings("db")
def command(
    *,
    settings: Settings,
    as_json: bool,
) -> None:
    """Replay every stored match through the rules. The exit status is 1 if any disagrees."""
    from compete.referee.verify import disagreement

    if not settings.db.exists():
        raise InputError(f"There is no database at {settings.db}.")
    registry, agreed, problems, untrusted = Registry(), 0, [], ""
    with Store(settings.db) as store:
        reader = Reader(store)
        for pool in reversed(reader.pools()):
            if pool.version == 0:  # Imported results have no moves.
                continue
            games: dict[str, Game] = {}
            for match in reader.matches(MatchFilter(pool=pool.id, status="finished")):
                try:
                    whole = reader.whole(match)
                    if whole.pool.rules_hash not in games:
                        games[whole.pool.rules_hash] = registry.game_of(whole.pool)
                    problem = disagreement(games[whole.pool.rules_hash], whole)
                except UntrustedError as error:
                    problem = f"it cannot be checked. {error}"
                    problems.append({"match": match.id, "problem": problem})
                    untrusted = str(error)
                    continue
                except CompeteError as error:
                    problem = f"it cannot be checked. {error}".removesuffix(".")
                if problem is None:
                    agreed += 1
                else:
                    problems.append({"match": match.id, "problem": problem})
                    say(f"Match {match.id}: {problem}.", err=as_json)
    if untrusted:
        say(f"Some matches cannot be checked. {untrusted}", err=as_json)
    if as_json:
        print_json({"verified": agreed, "problems": problems})
    else:
        say(f"Matches that agree with the rules: {agreed:,} of {agreed + len(problems):,}.")
    if problems:
        raise click.exceptions.Exit(1)
