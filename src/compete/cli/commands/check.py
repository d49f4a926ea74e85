"""`compete check`"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import click

from compete.authoring.check import CheckedMatch, check_bot
from compete.authoring.check_rules import Report, check_rules, game_file_at
from compete.authoring.profile import profile_bot, require_python
from compete.cli import flags
from compete.cli.output import print_json, print_table, quoted, say
from compete.entrants.admit import Admitted, RefusalKind, admit
from compete.entrants.environment import Environment
from compete.platform.errors import InputError
from compete.platform.game import Game
from compete.platform.hooks import BotEntry
from compete.platform.records import Fault, Limits, Stage
from compete.platform.text.words import (
    as_typed,
    exact_seconds,
    show_bytes,
    show_memory,
    show_seconds,
)
from compete.platform.values import Json
from compete.referee.in_bot.wire import FunctionTime
from compete.settings import CONDITIONS, Scope, Settings

_FAULTS_SHOWN = 3


@click.command("check")
@click.argument("file")
@flags.settings(
    "game",
    "matches",
    *CONDITIONS,
    "seed",
    "unconfined",
    "bots_dir",
    scope=Scope.MATCH,
    defaults={"seed": 1},
    helps={
        "game": "The game to play. [default: the one that the bot names]",
        "matches": "Matches to play. [default: one for each seat]",
        "seed": "Another seed gives other matches. [default: 1]",
    },
)
@click.option(
    "--against", default="builtin/random", show_default=True, metavar="SPEC", help="The opponent."
)
@click.option("--profile", is_flag=True, help="Also list a Python bot's costliest functions.")
@flags.json_flag
def command(
    *,
    settings: Settings,
    file: str,
    against: str,
    profile: bool,
    as_json: bool,
) -> None:
    """Try a bot from each seat in the sandbox, and report its faults, time and memory.

    FILE is a bot's file or folder, or a dropped bot's name, with any options: bots/ada.py:depth=3.
    Nothing is stored. The exit status is 0 for a sound bot, 1 if it faults or does not load.
    If FILE is a game, its rules are checked instead.
    """
    if rules := game_file_at(Path(file), settings):
        with Environment(bots=settings.bots_dir, unconfined=settings.unconfined) as environment:
            _report_rules(check_rules(rules, environment, settings), file=file, as_json=as_json)
    with Environment.of(settings, stores=False) as environment:
        candidate = environment.catalogue.find_file(file)
        entry = candidate.entry
        assert entry

        def admit_or_exit(game: Game | None, limits: Limits, seats: int | None = None) -> Admitted:
            verdict = admit([candidate], environment, game=game, limits=limits, seats=seats)
            if isinstance(verdict, Admitted):
                return verdict
            if verdict.kind is RefusalKind.OTHER_GAME:
                raise verdict.as_error()
            _report_refusal(entry, verdict.reason, game=settings.game or None, as_json=as_json)
            raise click.exceptions.Exit(1)

        if settings.game_file:
            _ = settings.game  # Say so first if its rules cannot run.
        # The game decides some of the libraries, so the bot is then never loaded without it.
        is_fixed = "game" in settings.typed or (settings.libraries is not None and settings.game)
        if not is_fixed:
            own = admit_or_exit(None, settings.limits_for(Game)).description.game
            settings = settings.replace(game=own)
        if not settings.game:
            games = ", ".join(environment.registry.games)
            raise InputError(f"{entry.name} names no game. Choose one with --game: {games}.")
        admitted = admit_or_exit(settings.rules, settings.limits, settings.pool.seats)
        entrant = admitted.entrant
        if profile:
            require_python(entrant, environment)
        checks = check_bot(entrant, environment, settings, against=against)
        if profile:
            costs = profile_bot(entrant, environment, settings, against=against, checks=checks)
    game, limits = settings.rules.name, settings.limits
    if as_json:
        more = {"notes": admitted.notes} | ({"profile": costs} if profile else {})
        print_json(_document(entry, checks, game=game, limits=limits) | more)
    else:
        for note in admitted.notes:
            say(f"Note: {note}.")
        rerun = as_typed(
            "--game", str(settings.game_file or game), "--bot", file, "--against", against
        )
        _report(checks, limits, rerun=f"compete run {rerun} --seed {settings.seed}")
        if profile:
            _print_profile(costs, checks)
    raise click.exceptions.Exit(int(any(check.result.fault for check in checks)))


def _print_profile(costs: Sequence[FunctionTime], checks: Sequence[CheckedMatch]) -> None:
    seconds = show_seconds(sum(check.result.seconds for check in checks))
    if not costs:
        say(f"\nIts moves took {seconds} in all, which is too little to profile.")
        return
    say()
    print_table(
        [">Own", ">With calls", "Function", "Where"],
        ((f"{each.own:.0%}", f"{each.total:.0%}", each.function, _where(each)) for each in costs),
        title=f"Where its {seconds} went",
    )


def _where(cost: FunctionTime) -> str:
    """Name a library's file by its last two parts. The bot's own are short already."""
    return f"{Path(*Path(cost.file).parts[-2:])}:{cost.line}"


def _report_rules(report: Report, *, file: str, as_json: bool) -> NoReturn:
    if as_json:
        print_json({"game": report.game, "sound": not report.problem, "problem": report.problem})
    elif report.problem:
        say(f"{file} is not sound.\n{report.problem}")
    else:
        say(f"{report.game} is sound: it broke no contract. Play it with:")
        say(f"  compete run --game {as_typed(file + '/' * (not file.endswith(('.py', '/'))))}")
    raise click.exceptions.Exit(int(bool(report.problem)))


def _report_refusal(entry: BotEntry, reason: str, *, game: str | None, as_json: bool) -> None:
    if as_json:
        print_json(_document(entry, [], game=game, limits=None) | {"problem": reason})
        return
    first_line, _, printed = reason.partition("\n")
    say(f"{entry.name} does not load: {first_line.removesuffix('.')}.")
    _quote(printed)
    missing = re.search(r"No module named '(\w+)'", first_line)
    if missing and missing[1] == "game" and game is None:
        say("To import the rules, it needs the game's file: give that with --game.")
    elif missing and entry.path and entry.path.with_name(f"{missing[1]}.py").exists():
        say("A file stands alone. For helpers, make a folder with a bot.py, and check the folder.")


def _report(checks: Sequence[CheckedMatch], limits: Limits, *, rerun: str) -> None:
    first = checks[0]
    others = first.match.seats
    against = f", against {others[first.seat - 1].bot}" if len(others) > 1 else ""
    print_table(
        [">Seat", "Result", ">Moves", ">Slowest", ">Memory"],
        map(_row, checks),
        title=f"{first.result.bot} at {first.match.game}{against}",
    )
    _print_usage(checks, limits)
    faulted = [check for check in checks if check.result.fault]
    if not faulted:
        say(f"\n{first.result.bot} is sound: it made no fault.")
        return
    firsts: dict[str, CheckedMatch] = {}
    for check in faulted:  # The same fault again would only repeat its traceback.
        firsts.setdefault(check.result.detail, check)
    for check in list(firsts.values())[:_FAULTS_SHOWN]:
        result = check.result
        say(f"\nIn seat {check.seat}, at ply {result.forfeit_ply}, it {result.detail}.")
        _quote(result.output)
    say(f"\n{first.result.bot} forfeited {len(faulted)} of {len(checks)}.")
    say("To store these matches and look into them, add any other flags that you gave to:")
    say(f"  {rerun}")


def _row(check: CheckedMatch) -> Sequence[object]:
    result, seats = check.result, check.match.seats
    if result.fault:
        words = f"forfeited ({result.fault})"
    elif result.forfeit_ply:
        words = "resigned"
    elif check.match.pool.ranked_by == "points":
        words = f"scored {result.points or 0:g}"
    elif result.rank == 1:
        words = "won" if check.match.winner else "drew"
    else:
        words = "lost" if len(seats) == 2 else f"ranked {result.rank} of {len(seats)}"
    slowest = show_seconds(result.slowest) if result.moves else ""
    slowest = "too slow" if _moved_too_slowly(check) else slowest
    return check.seat, words, result.moves, slowest, show_memory(result.peak_memory)


def _moved_too_slowly(check: CheckedMatch) -> bool:
    """Such a move was cut short, so it is not among those that were timed."""
    result = check.result
    return result.fault is Fault.TIMEOUT and result.stage is Stage.PLAYING


def _print_usage(checks: Sequence[CheckedMatch], limits: Limits) -> None:
    used = _usage(checks, limits)
    move_time, bank = exact_seconds(limits.move_time), exact_seconds(limits.bank)
    limit, within = f"limit of {move_time}, and the bank of {bank}", f"of {move_time}"
    if limits.keeps_time:
        limit = f"time control of {limits.as_flag()}"
        within = f"in a {limit}"
    if any(map(_moved_too_slowly, checks)):
        say(f"\nSlowest move: over the {limit}")
    else:
        say(f"\nSlowest move: {show_seconds(used['slowest'])} {within}")
        say(f"Bank used:    {show_seconds(used['bank_used'])} of {bank}")
    if any(check.result.fault is Fault.MEMORY for check in checks):
        say(f"Peak memory:  over the limit of {show_bytes(limits.memory)}")
    else:
        say(f"Peak memory:  {show_memory(used['peak_memory'])} of {show_bytes(limits.memory)}")


def _usage(checks: Sequence[CheckedMatch], limits: Limits | None) -> dict[str, float]:
    """The most of each in any one match."""
    return {
        "slowest": max((each.result.slowest for each in checks), default=0.0),
        "bank_used": max((each.bank_used(limits) for each in checks if limits), default=0.0),
        "peak_memory": max((each.result.peak_memory for each in checks), default=0),
    }


def _document(
    entry: BotEntry, checks: Sequence[CheckedMatch], *, game: str | None, limits: Limits | None
) -> Json:
    keys = ("rank", "fault", "forfeit_ply", "detail", "output", "moves", "slowest", "peak_memory")
    return {
        "bot": entry.name,
        "game": game,
        "sound": bool(checks) and not any(check.result.fault for check in checks),
        "problem": "",
        "notes": [],
        "limits": limits,
        **_usage(checks, limits),
        "matches": [
            {"seat": check.seat, **{key: getattr(check.result, key) for key in keys}}
            for check in checks
        ],
    }


def _quote(printed: str) -> None:
    if printed.strip():
        say(quoted(printed))
    if "\nPermissionError" in printed:
        say("The sandbox allows no processes and no network, and keeps a bot to its own files.")
