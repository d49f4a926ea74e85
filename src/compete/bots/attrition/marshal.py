"""The strongest bot: it searches each army against the enemy army that matters most to it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from statistics import fmean
from typing import Annotated

from compete.bots.attrition.baselines import Hunter
from compete.bots.attrition.evaluation import Endings, Habits, stances, together, worth
from compete.bots.attrition.routes import Routes, can_meet, distance, routes_for
from compete.platform.values import Event, Move
from compete.plugins.attrition import Army, Campaign, survivors

_UNLIKELY = 0.02
"""After the first ply, an enemy step with less chance than this is not searched."""


class PairSearch:
    """Expectimax over the steps of one of our armies and of the enemy army that it faces."""

    def __init__(self, routes: Routes, *, habits: Habits, rest: Endings, depth: int) -> None:
        self._routes, self._habits, self._rest, self._depth = routes, habits, rest, depth
        self._value = cache(self._work_out)
        self._forecast = cache(partial(habits.forecast, routes))

    def scores(self, own: Army, enemy: Army, ply: int = 0) -> dict[str, float]:
        """What each direction is worth, against the steps that the enemy is expected to take."""
        replies = [
            (chance, self._step(enemy, way))
            for way, chance in self._forecast(cell=enemy.cell, rival=own.cell).items()
            if chance > _UNLIKELY or ply == 0
        ]
        total, scores = sum(chance for chance, _ in replies), {}
        for way in self._routes.exits[own.cell]:
            moved = self._step(own, way)
            expected = sum(chance * self._value(moved, reply, ply + 1) for chance, reply in replies)
            scores[way] = expected / total
        return scores

    def _step(self, army: Army, way: str) -> Army:
        cell, cost = self._routes.exits[army.cell][way]
        return Army(army.id, cell, survivors(army.troops, cost))

    def _work_out(self, own: Army, enemy: Army, ply: int) -> float:
        both_live = own.troops and enemy.troops
        if both_live and own.cell != enemy.cell:
            if ply < self._depth:
                return max(self.scores(own, enemy, ply).values())
            choices = stances(self._routes, own=own, enemy=enemy, habits=self._habits, ply=ply)
            return worth(choices, self._rest)
        ours, theirs = (
            ply + self._routes.lifetime(each.cell, each.troops) for each in (own, enemy)
        )
        if not both_live:
            return worth([[(1, ours, theirs)]], self._rest)
        odds = own.troops / (own.troops + enemy.troops)
        return worth([[(odds, ours, 0), (1 - odds, 0, theirs)]], self._rest)


_CLOSE = 4
"""An enemy this near is faced, however small it is."""
_SIGHT = 18
"""One further than this is left out of account, which keeps a move quick on a large map."""


class Marshal(Hunter):
    """Expectimax with a value that knows the terrain, against an enemy whose habits it learns.

    An army with no enemy in sight, or with no time left to search for, moves as `Hunter`'s would.
    """

    def __init__(
        self, depth: Annotated[int, range(1, 9), "Plies searched when an enemy is close."] = 2
    ) -> None:
        self._depth = depth
        self._habits: dict[int, Habits] = defaultdict(Habits)
        self._last: Campaign | None = None
        self._spare = 0.0
        self._scores: list[float] = []

    def observe(self, event: Event) -> None:
        if self._last is None:
            return
        state, self._last = self._last, None
        routes, them = routes_for(state.terrain), 1 - self.seat
        for enemy, way in zip(state.armies[them], event["moves"][them], strict=True):
            if rival := _rival(enemy, state.armies[self.seat]):
                habits = self._habits[enemy.id]
                self._habits[enemy.id] = habits.after(
                    way, routes, cell=enemy.cell, rival=rival.cell
                )

    def choose(self, state: Campaign) -> Move:
        self._last, self._spare = state, max(0, self.time_left() / 2)
        self._scores = []
        move = super().choose(state)
        if self._scores:
            self.note(fmean(self._scores))
        return move

    def costs(self, state: Campaign, army: Army) -> Mapping[str, float]:
        routes = routes_for(state.terrain)
        own, enemies = state.armies[self.seat], state.armies[1 - self.seat]
        rival = _rival(army, enemies)
        if rival is None or self.time_left() <= self._spare:
            return super().costs(state, army)
        others = [each for each in own if each is not army]
        rest = self._endings(routes, others, [each for each in enemies if each is not rival])
        depth = self._depth if distance(army.cell, rival.cell) <= _CLOSE else 1
        search = PairSearch(routes, habits=self._habits[rival.id], rest=together(rest), depth=depth)
        scores, walk = search.scores(army, rival), routes.walk_costs(army.cell)
        self._scores.append(max(scores.values()))
        # The cheaper walk breaks a tie. Its weight is too small to do more.
        return {way: round(1e-9 * walk[way] - score, 12) for way, score in scores.items()}

    def _endings(self, routes: Routes, own: list[Army], enemies: list[Army]) -> Iterator[Endings]:
        """Pair off these armies, and suppose that ours hunt only what would outlive them."""
        for army in own:
            ours = routes.lifetime(army.cell, army.troops)
            if rival := _rival(army, enemies):
                enemies.remove(rival)
                choices = stances(routes, own=army, enemy=rival, habits=self._habits[rival.id])
                is_outlived = ours < routes.lifetime(rival.cell, rival.troops)
                yield choices.hunt if is_outlived else choices.stay
            else:
                yield [(1, ours, 0)]
        for enemy in enemies:
            yield [(1, 0, routes.lifetime(enemy.cell, enemy.troops))]


def _rival(army: Army, enemies: Sequence[Army]) -> Army | None:
    """Of the enemies that an army can meet, the nearest if one is close, or else the largest."""
    steps = {enemy: distance(army.cell, enemy.cell) for enemy in enemies if can_meet(army, enemy)}
    return min(
        (enemy for enemy in steps if steps[enemy] <= _SIGHT),
        key=lambda enemy: (min(steps[enemy], _CLOSE + 1), -enemy.troops),
        default=None,
    )
