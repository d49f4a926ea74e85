"""What `compete run` shows, while it plays and after."""

import shlex
from collections import Counter
from pathlib import Path

from compete.cli.listings import print_matches_json
from compete.cli.output import say
from compete.cli.progress import progress_bar
from compete.cli.standings import print_contest, print_standings
from compete.leaderboard.reports import rounds_json
from compete.leaderboard.rounds import rounds_table, scores_rounds
from compete.leaderboard.site import write_site
from compete.platform.errors import CompeteError
from compete.platform.records import Cause, Match
from compete.platform.registry import Registry
from compete.platform.store import MatchFilter, Reader
from compete.tournament.contest import Contest


def play_with_progress(contest: Contest) -> None:
    for skipped in contest.skipped:
        say(f"{skipped.explain()}\n", err=True)
    for note in contest.notes:
        say(note, err=True)
    total, done = contest.schedule.total, len(contest.settled)
    with progress_bar(contest.pool.game, total=total, done=done) as advance:

        def count(match: Match) -> None:
            if match.cause is not Cause.MACHINE:
                advance()

        contest.play(count)


def report_run(contest: Contest, registry: Registry, *, out: Path, as_json: bool) -> None:
    store, pool, reader = contest.store, contest.pool, Reader(contest.store)
    against = [contest.plan.entrants[index].name for index in contest.plan.against]
    _report_faults(reader, run=contest.run, db=store.path)
    has_rounds = scores_rounds(pool, registry)
    rounds = rounds_table(store, pool, run=contest.run, against=against) if has_rounds else ()
    if as_json:
        print_matches_json(
            reader.matches(MatchFilter(run=contest.run)),
            {"run": contest.run, "skipped": contest.skipped, "rounds": rounds_json(rounds)},
        )
    else:
        print_standings(store, pool, registry=registry)
        print_contest(rounds, against=against)
    try:
        say(f"\nLeaderboard: {write_site(store, registry, out)}", err=as_json)
    except (CompeteError, OSError) as error:
        raise CompeteError(
            f"The matches are stored, but the site was not written. {error}"
        ) from None


def _report_faults(reader: Reader, *, run: int, db: Path | None) -> None:
    """The first of each kind for each bot, with how often it happened."""
    counts: Counter[tuple[str, str]] = Counter()
    first: dict[tuple[str, str], Match] = {}
    for match in reader.matches(MatchFilter(run=run, fault="any")):
        for seat in match.seats:
            if seat.fault:
                counts[seat.bot, seat.fault] += 1
                first.setdefault((seat.bot, seat.fault), match)
    for (bot, fault), match in sorted(first.items(), key=lambda item: item[0]):
        seat = next(each for each in match.seats if (each.bot, each.fault) == (bot, fault))
        times = "once" if counts[bot, fault] == 1 else f"{counts[bot, fault]} times"
        say(f"{bot} forfeited {times} ({fault}). It {seat.detail}.", err=True)
        where = "" if db is None or db == Path("compete.db") else f" --db {shlex.quote(str(db))}"
        moment = f"--ply {seat.forfeit_ply}"
        if sum(each.forfeit_ply == seat.forfeit_ply for each in match.seats) > 1:
            moment += f" --seat {match.seats.index(seat)}"
        say(f"  See: compete replay {match.id}{where}", err=True)
        say(f"  Step through it with: compete debug {match.id} {moment}{where}", err=True)
