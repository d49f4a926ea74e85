"""Results written by hand, in a store."""

from msgspec.structs import replace

from compete.leaderboard.standings import standings
from compete.platform.records import Entrant, Match, Pool, Seat
from compete.platform.store import Reader, Store, Writer

POOL = Pool(game="made-up", version=1, seats=2)
RANKS = {1: (1, 2), 0.5: (1, 1), 0: (2, 1)}


def table(bots, ranks, *, pool=POOL, **fields):
    """A match between bots, each `name` or `name/version`."""
    entrants = [bot.partition("/") for bot in bots]
    seats = [
        Seat(bot=name, version=version, rank=rank)
        for (name, _, version), rank in zip(entrants, ranks, strict=True)
    ]
    return Match(pool=pool, seats=seats, **fields)


def duel(first, second, score, **fields):
    return table([first, second], RANKS[score], **fields)


def series(winner, loser, *, wins, losses=0, draws=0):
    """Results for `winner`, with the seats swapped from each match to the next."""
    scores = [1] * wins + [0] * losses + [0.5] * draws
    return [
        duel(loser, winner, 1 - score) if number % 2 else duel(winner, loser, score)
        for number, score in enumerate(scores)
    ]


def stored(matches, *, store=None, rotation=1):
    """A store with these matches as one more run, every `rotation` of them sharing a setup."""
    store = store or Store(None)
    run = Writer(store).start_run(matches[0].pool, kind="run")
    seats = [seat for match in matches for seat in match.seats]
    entrants = [Entrant(name=seat.bot, version=seat.version) for seat in seats]
    Writer(store).make_current(matches[0].game, entrants)
    numbered = [replace(each, number=n, rotation=n // rotation) for n, each in enumerate(matches)]
    Writer(store).add_matches(run, numbered)
    return store


def rated(matches, *, rotation=1, **settings):
    with stored(matches, rotation=rotation) as store:
        return standings(store, Reader(store).pools()[0], **settings)


def by_bot(table):
    return {rating.bot: rating for rating in table.ratings}
