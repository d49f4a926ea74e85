"""The loop that plays one match."""

import logging
from collections.abc import Mapping
from contextlib import closing
from functools import partial
from random import Random

from compete.platform.errors import SandboxError
from compete.platform.game import Game, HiddenState, State
from compete.platform.game_modules import PREFIX, describe_error, folder_of, raised_at
from compete.platform.records import Cause, Fault, Match
from compete.platform.replay import Ply, Replay, replica_after
from compete.platform.values import clone
from compete.referee.adjudication import Adjudicator
from compete.referee.fixture import Failure, Fixture, chance_by_ply
from compete.referee.in_bot.wire import FORFEIT
from compete.referee.launcher import Launcher
from compete.referee.scoresheet import Scoresheet
from compete.referee.seats import Person, Seats, Watcher

log = logging.getLogger(__name__)

MOST_PLIES = 2_000_000
ATTEMPTS = 3


def play_with_retries(fixture: Fixture, *, game: Game, launcher: Launcher) -> list[Match]:
    """Play a match, and again if the machine spoils it. Gives every attempt, in order."""
    attempt = partial(play_match, fixture, game=game, launcher=launcher)
    attempts = [attempt()]
    most = 1 if fixture.failure else ATTEMPTS
    while attempts[-1].cause is Cause.MACHINE and len(attempts) < most:
        attempts.append(attempt())
    return attempts


def play_match(
    fixture: Fixture,
    *,
    game: Game,
    launcher: Launcher,
    people: Mapping[int, Person] | None = None,
    watcher: Watcher | None = None,
) -> Match:
    """Play one match. A failure that is not a bot's makes it void, and blames nobody."""
    sheet = Scoresheet(fixture)
    if fixture.failure:
        return sheet.void(fixture.failure, {})
    with closing(Seats(fixture, people or {})) as seats:
        try:
            state = game.start(clone(fixture.setup))
            if watcher:
                watcher.begin(clone(fixture.setup))
            seats.seat_bots(launcher, game)
            chance = chance_by_ply(fixture.seed, fixture.earlier_seeds)
            adjudicator = Adjudicator() if fixture.limits.adjudicate else None
            _play(state, seats, sheet, chance=chance, watcher=watcher, adjudicator=adjudicator)
            seats.finish()
            if not (sheet.forfeits or sheet.verdict) and (doubt := seats.dispute(state)):
                return sheet.void(Failure(Cause.RULES, doubt), seats.players)
            # The generator has moved on from its first number only if the rules drew from it.
            had_chance = chance[1].random() != Random(fixture.seed).random()
            match = sheet.finished(state, seats.players, had_chance=had_chance)
            if not isinstance(state, HiddenState):
                _check_replicas(game, match)
            if folder_of(type(game)) and (problem := _rehearse_crashes(game, match, launcher)):
                return sheet.void(Failure(Cause.RULES, problem), seats.players)
        except (SandboxError, OSError) as error:
            if raised_at(error):
                return sheet.void(rules_failed(error), seats.players)
            return sheet.void(Failure(Cause.MACHINE, f"{error}."), seats.players)
        except (Exception, SystemExit) as error:
            return sheet.void(rules_failed(error), seats.players)
        return match


def rules_failed(error: BaseException) -> Failure:
    """Name an exception from the rules, and log its traceback for the game's author."""
    log.info("The rules failed.", exc_info=error)
    return Failure(Cause.RULES, describe_error(error))


def _play(
    state: State,
    seats: Seats,
    sheet: Scoresheet,
    *,
    chance: Mapping[int, Random],
    watcher: Watcher | None,
    adjudicator: Adjudicator | None,
) -> None:
    rng = chance[1]
    if (deal := state.resolve_deal(rng)) is not None:
        if watcher:
            watcher.see(state, Ply(1, (), deal, ()))
        seats.tell(state, deal, sheet.add_ply((), deal))
        state.apply(deal)
    forfeits = seats.failed_to_load()
    notes = {seat: player.notes for seat, player in seats.players.items()}
    for ply in range(len(sheet.events) + 1, MOST_PLIES):
        if not (to_move := state.to_move()):
            return
        rng = chance.get(ply, rng)
        if not forfeits:
            moves, played, forfeits = seats.ask(state, to_move, ply)
        if forfeits:
            resigned = [seat for seat, forfeit in forfeits.items() if not forfeit.fault]
            step = Ply(ply, (), None, sorted(forfeits), resigned)
            if watcher:
                watcher.see(state, step)
            seats.dismiss(forfeits)
            sheet.add_forfeits(forfeits)
            step.advance(state)
            forfeits = {}
            if len(sheet.forfeits) >= seats.size - 1:
                return
        else:
            event = state.resolve(moves, rng)
            if watcher:
                watcher.see(state, Ply(ply, played, event, ()))
            seats.tell(state, event, sheet.add_ply(played, event))
            state.apply(event)
            if adjudicator and (verdict := adjudicator.see(played, notes)) and state.to_move():
                sheet.verdict = verdict
                return
    raise RuntimeError(f"the match had not ended after {MOST_PLIES:,} plies")


def _check_replicas(game: Game, match: Match) -> None:
    """Replay what each crashed bot was sent. If the rules raise on it, the crash was theirs."""
    for index, seat in enumerate(match.seats):
        if seat.fault is Fault.CRASH and seat.forfeit_ply:
            replica = replica_after(match, game, seat=index, ply=seat.forfeit_ply - 1)
            if index in replica.to_move():
                replica.copy().legal_moves(index)


def _rehearse_crashes(game: Game, match: Match, launcher: Launcher) -> str:
    """Give the error of a game's file that made a bot crash, if one did.

    A bot could forge a traceback to escape a loss, so the error must come again without the bot.
    """
    for index, seat in enumerate(match.seats):
        if seat.fault is Fault.CRASH and seat.forfeit_ply and PREFIX in seat.output:
            replay = Replay(match, game, until=seat.forfeit_ply - 1)
            events = [
                clone({FORFEIT: ply.forfeits} if ply.forfeits else seen.event)
                for ply in replay
                for seen in [ply.seen_by(replay.state, index)]
            ]
            problem = launcher.rehearse(game, setup=match.setup, events=events, crash=seat.detail)
            if problem:
                return problem
    return ""
