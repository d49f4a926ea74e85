"""Matches of random moves, played in this process and stored as the referee stores them."""

from itertools import count, permutations
from random import Random

from msgspec.structs import replace

from compete.platform.records import Entrant, Limits, Match, Played, Seat
from compete.platform.registry import pool_of
from compete.platform.store import Writer
from compete.platform.values import clone
from compete.referee.scoresheet import final_ranks


def random_match(game, bots, *, seed=0, fault=None, detail="", public="", output=""):
    """`bots` are names, or `name/version`. Given a `fault`, the last seat commits it at ply 4."""
    rng, last = Random(seed), len(bots) - 1
    setup = clone(game.setup(len(bots), rng))
    state, events, log, forfeits = game.start(clone(setup)), [], [], {}
    for ply in count(1):
        if not (seats := state.to_move()):
            break
        if fault and ply == 4:
            forfeits[last] = ply
            state.forfeit(last)
            events.append(None)
            continue
        moves = {seat: state.random_move(seat, rng) for seat in seats}
        log += [Played(ply, seat, move, rng.random() / 100) for seat, move in moves.items()]
        events.append(clone(state.resolve(moves, rng)))
        state.apply(clone(events[-1]))
    ranks, points = final_ranks(state, seats=len(bots), forfeits=forfeits), state.points()
    seats = []
    for index, bot in enumerate(bots):
        name, _, version = bot.rpartition("/") if bot[-2:-1] == "/" else (bot, "", "1")
        times = [each.seconds for each in log if each.seat == index]
        seats.append(
            Seat(
                bot=name,
                version=version * 16,
                rank=ranks[index],
                points=points and points[index],
                moves=len(times),
                seconds=sum(times),
                slowest=max(times, default=0),
                output=output,
            )
        )
    if forfeits:
        seats[last] = replace(
            seats[last], fault=fault, forfeit_ply=4, detail=detail, public_detail=public
        )
    return Match(
        pool=pool_of(game, len(bots)),
        seats=seats,
        plies=len(events),
        setup=setup,
        events=events,
        log=log,
        seed=seed,
        limits=Limits(move_time=1, bank=5),
    )


def store_run(store, matches, *, skipped=()):
    """Store matches of one pool as a run, and give them back with their ids."""
    writer = Writer(store)
    run = writer.start_run(matches[0].pool, kind="run", skipped=skipped)
    seats = [seat for match in matches for seat in match.seats]
    entrants = [Entrant(name=seat.bot, version=seat.version) for seat in seats]
    writer.make_current(matches[0].game, entrants)
    numbered = [replace(match, number=n, rotation=n) for n, match in enumerate(matches)]
    return writer.add_matches(run, numbered)


def round_robin(game, bots, *, times=1):
    """Each pair of bots, from both seats."""
    pairs = list(permutations(bots, 2)) * times
    return [random_match(game, pair, seed=seed) for seed, pair in enumerate(pairs)]
