"""Choosing who plays a run. What is not chosen is not imported."""

from compete.platform.game import Game
from compete.referee.launcher import Launcher
from compete.tournament.crew import Crew, Solo
from compete.tournament.plan import Plan
from compete.tournament.venue import Venue


def crew_for(venue: Venue, plan: Plan, game: Game, launcher: Launcher, *, most: int) -> Crew:
    if venue.scheduler is not None:
        from compete.tournament.cluster import Cluster

        return Cluster(venue.scheduler, plan=plan, launcher=launcher, unconfined=venue.unconfined)
    jobs = min(venue.workers(), most)
    if jobs <= 1:
        return Solo(game, launcher)
    from compete.tournament.workers import Workers

    launcher.close()  # A worker must not inherit its templates.
    return Workers(jobs, game=game, launcher=launcher.another, first=plan.entrants[0])
