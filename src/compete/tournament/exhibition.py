"""One match outside any schedule, between bots and people, followed as it is played."""

import dataclasses
from collections.abc import Sequence
from random import Random

from msgspec.structs import replace

from compete.platform.errors import InputError
from compete.platform.records import Entrant, Match
from compete.platform.registry import Registry
from compete.platform.store import Store, Writer
from compete.platform.values import clone
from compete.referee.fixture import Fixture, derive_seed
from compete.referee.match import play_match
from compete.referee.people import Person, Watcher
from compete.tournament.roster import Roster, told_apart
from compete.tournament.settings import Settings, read_conditions
from compete.tournament.venue import Venue


def play_exhibition(
    settings: Settings,
    venue: Venue,
    *,
    players: Sequence[str | Person],
    watcher: Watcher,
    registry: Registry | None = None,
    rated: bool = False,
) -> Match:
    """Play and store a match. `players` has a bot's spec or a person for each seat.

    Of the settings, the game, its options, the limits and the seed count. Bad input raises
    InputError before `watcher.begin`. `Abandon` passes through, with every bot ended.
    """
    registry = registry or Registry(bots=venue.bots)
    conditions = read_conditions(dataclasses.replace(settings, seats=len(players)), registry)
    game, seed = conditions.game, conditions.seed
    Store(venue.db).close()  # A file that is not ours is refused now, not after the match.
    with Roster(registry, venue, game=game, limits=conditions.limits) as roster:
        entrants = []
        for player in players:
            if isinstance(player, str):
                entrants += roster.named([player])
            else:
                entrants.append(Entrant(name=player.name, version=""))
            if roster.skipped:
                raise InputError(roster.skipped[0].explain())
        fixture = Fixture(
            pool=conditions.pool,
            entrants=told_apart(entrants),
            setup=clone(game.setup(len(players), Random(derive_seed(seed, "setup", 0)))),
            seed=derive_seed(seed, "match", 0),
            limits=conditions.limits,
        )
        people = {seat: each for seat, each in enumerate(players) if not isinstance(each, str)}
        match = play_match(
            fixture, game=game, launcher=roster.launcher, people=people, watcher=watcher
        )
    with Store(venue.db, create=True) as store, store.transaction():
        writer = Writer(store)
        writer.add_entrants(fixture.entrants, roster.snapshots)
        run = writer.start_run(
            fixture.pool, kind="play", unconfined=not roster.launcher.guards.confined
        )
        writer.finish_run(run)
        return writer.add_matches(run, [replace(match, rated=rated)])[0]
