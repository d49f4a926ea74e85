"""`compete run`"""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click

from compete.classroom.class_runs import admit_opponents, late_bots, play_beats
from compete.cli import flags
from compete.cli.matches import print_matches_json
from compete.cli.output import loading_bots, print_json, print_table, progress_bar, say
from compete.cli.pace import Pace
from compete.cli.standings import print_contest, refresh_site, show_standings
from compete.entrants.environment import Environment
from compete.leaderboard.bracket import Bracket, read_bracket
from compete.platform.errors import CompeteError, InputError
from compete.platform.records import Cause, Match, Seat
from compete.platform.store import MatchFilter, Reader
from compete.platform.text.words import as_typed, counted, number
from compete.settings import OF_A_RUN, Scope, Settings
from compete.tournament.executors import make_executor
from compete.tournament.plan import plan_run
from compete.tournament.run import Tournament, give_up, run_to_resume

_LATEST = "latest"


@click.command("run")
@flags.settings(*(name for name, each in Settings.declared.items() if each.help), scope=Scope.RUN)
@click.option("--no-beats", is_flag=True, help="Leave out the tests for `beats` in [marks].")
@click.option(
    "--resume",
    is_flag=False,
    flag_value=_LATEST,
    metavar="[RUN]",
    help="Finish this run, or else the latest that was cut short.",
)
@click.option(
    "--give-up", "given_up", type=int, metavar="RUN", help="Make a bare --resume skip this run."
)
@flags.json_flag
def command(
    *,
    settings: Settings,
    resume: str | None,
    given_up: int | None,
    no_beats: bool,
    as_json: bool,
) -> None:
    """Play a tournament, print the standings and refresh the site."""
    if given_up is not None:
        if resume is not None or settings.typed.keys() & OF_A_RUN:
            raise InputError("--give-up plays nothing, so it takes no settings and no --resume.")
        give_up(settings.db, given_up)
        say(f"Gave up run {given_up}. Its matches still count.", err=as_json)
        if as_json:
            print_json({"given_up": given_up})
        return
    flags.require_named_folder(settings.bots_dir)
    if settings.out.exists() and not settings.out.is_dir():
        raise InputError(
            f"{settings.out} is a file, so the site cannot go there. Choose another --out."
        )
    pool = settings.pool if resume is None else None
    with (
        Environment.of(settings) as environment,
        closing(make_executor(environment, pool=pool)) as executor,
    ):
        if resume is not None:
            planned = run_to_resume(environment, run=_run_id(resume))
        else:
            with loading_bots() as show:
                planned = plan_run(settings, environment, late=late_bots(settings), on_bot=show)
        opponents = {} if no_beats else admit_opponents(planned, environment)
        from compete.leaderboard.site.pages import compile_templates

        compile_templates()  # While the first worker starts.
        with Tournament(planned, environment, executor=executor) as tournament:
            _play(tournament)
            _report(tournament, environment, as_json=as_json)
        if opponents:
            play_beats(planned, opponents, environment, executor, progress=_beats_progress)


def _run_id(text: str) -> int | None:
    try:
        return None if text == _LATEST else int(text)
    except ValueError:
        raise InputError(f"--resume takes a run's number or nothing, not {text!r}.") from None


def _play(tournament: Tournament) -> None:
    for skipped in tournament.planned.skipped:
        say(f"{skipped.explain()}\n", err=True)
    for note in tournament.planned.notes:
        say(note, err=True)
    total, done = tournament.schedule.total, len(tournament.settled)
    plan = tournament.plan
    say(
        f"{counted(total - done, 'match')} to play, among {counted(len(plan.entrants), 'bot')}.",
        err=True,
    )
    is_whole = plan.format == "round-robin" and not plan.against and plan.pool.ranked_by == "wins"
    pace = Pace(total - done, advice="A Swiss plays far fewer matches: --format swiss" * is_whole)

    def count(match: Match) -> None:
        if match.cause is not Cause.MACHINE:
            advance()
            if estimate := pace.count():
                print(estimate, file=sys.stderr)  # A progress bar swaps it, to stay below the text.

    try:
        with progress_bar(plan.pool.game, total=total, done=done) as advance:
            tournament.play(count)
    except KeyboardInterrupt:
        raise CompeteError(
            "Interrupted. Every finished match is stored. "
            f"Go on with: compete run --resume {tournament.id}"
        ) from None


@contextmanager
def _beats_progress(tests: int, samples: int) -> Iterator[Callable[[], None]]:
    say(f"\n{counted(tests, 'test')} for `beats` to play.", err=True)
    try:
        with progress_bar("beats", total=samples) as advance:
            yield advance
    except KeyboardInterrupt:
        raise CompeteError(
            "Interrupted. Every finished match is stored. Go on with: compete run --resume"
        ) from None


def _report(tournament: Tournament, environment: Environment, *, as_json: bool) -> None:
    from compete.leaderboard.reports import rounds_json
    from compete.leaderboard.rounds import rounds_table, scores_rounds
    from compete.leaderboard.standings import standings

    store, pool, against = tournament.store, tournament.pool, tournament.against
    reader, registry = Reader(store), environment.registry
    _report_faults(reader, run=tournament.id, db=store.path, trusted=environment.unconfined)
    has_rounds = scores_rounds(pool, registry)
    rounds = rounds_table(store, pool, run=tournament.id, against=against) if has_rounds else ()
    bracket = read_bracket(store, reader.run(tournament.id))
    if as_json:
        print_matches_json(
            reader.summaries(MatchFilter(run=tournament.id)),
            {
                "run": tournament.id,
                "skipped": tournament.planned.skipped,
                "rounds": rounds_json(rounds),
                **({"champion": bracket.champion} if bracket else {}),
            },
        )
    else:
        show_standings(standings(store, pool, prior=environment.settings.prior, registry=registry))
        print_contest(rounds, against=against)
        if bracket:
            _print_bracket(bracket)
    refresh_site(store, registry, environment.settings, err=as_json)


def _print_bracket(bracket: Bracket) -> None:
    rows = []
    for name, played in bracket.named_rounds:
        for series in filter(lambda each: each.matches, played):
            bots = {bot: bracket.bots[bot] for bot in series.pair if bot is not None}
            score = " to ".join(map(number, series.scores))
            winner = "nobody" if series.winner is None else bots[series.winner]
            winner += ", the higher seed" * series.is_level
            rows.append([name, " v ".join(bots.values()), score, winner])
    print_table(["Round", "Series", "Score", "Winner"], rows, title="\nKnockout")
    why = "its winner is withdrawn" if bracket.winner else "the last bots forfeited every match"
    say(f"\nChampion: {bracket.champion or f'nobody, as {why}'}")


def _report_faults(reader: Reader, *, run: int, db: Path | None, trusted: bool) -> None:
    """The first of each kind for each bot, with how often it happened.

    `debug` has no sandbox, so it is suggested only to a user who has said to trust the bots.
    """
    counts: Counter[tuple[str, str]] = Counter()
    first: dict[tuple[str, str], tuple[Match, Seat]] = {}
    for match in reader.matches(MatchFilter(run=run, fault="any")):
        for seat in match.seats:
            if seat.fault:
                counts[seat.label, seat.fault] += 1
                first.setdefault((seat.label, seat.fault), (match, seat))
    for (bot, fault), (match, seat) in sorted(first.items()):
        times = "once" if counts[bot, fault] == 1 else f"{counts[bot, fault]} times"
        say(f"{bot} forfeited {times} ({fault}). It {seat.detail}.", err=True)
        where = "" if db is None or db == Path("compete.db") else f" --db {as_typed(db)}"
        moment = f"--ply {seat.forfeit_ply}"
        if sum(each.forfeit_ply == seat.forfeit_ply for each in match.seats) > 1:
            moment += f" --seat {match.seats.index(seat)}"
        say(f"  See: compete replay {match.id}{where}", err=True)
        if trusted:
            say(f"  Step through it with: compete debug {match.id} {moment}{where}", err=True)
