"""The strongest bot: it searches each army's duel with the enemy army that matters most to it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Annotated

from compete.bots.attrition.duel import Duel
from compete.bots.attrition.habits import Habits
from compete.bots.attrition.prospects import Endings, stances, together
from compete.bots.attrition.routes import Routes, can_meet, distance, routes_for
from compete.platform.bot import Bot
from compete.platform.values import Event, Move
from compete.plugins.attrition import Army, Campaign

_CLOSE = 4
"""An enemy this near is faced, however small it is."""


class Marshal(Bot):
    """Expectimax with a value that knows the terrain, against an enemy whose habits it learns."""

    game = "attrition"

    def __init__(
        self, depth: Annotated[int, range(1, 9), "Plies searched when an enemy is close."] = 3
    ) -> None:
        self._depth = depth
        self._habits: dict[int, Habits] = defaultdict(Habits)
        self._last: Campaign | None = None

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
        self._last = state
        return [self._order(state, army) for army in state.armies[self.seat]]

    def _order(self, state: Campaign, army: Army) -> str:
        routes = routes_for(state.terrain)
        own, enemies = state.armies[self.seat], state.armies[1 - self.seat]
        # Far too little to outweigh any real difference: it settles ties in favour of thrift.
        scores = {way: -1e-9 * cost for way, cost in routes.walk_costs(army.cell).items()}
        if rival := _rival(army, enemies):
            others = [each for each in own if each is not army]
            rest = self._endings(routes, others, [each for each in enemies if each is not rival])
            is_close = distance(army.cell, rival.cell) <= _CLOSE
            duel = Duel(
                routes,
                habits=self._habits[rival.id],
                rest=together(rest),
                depth=self._depth if is_close and self.time_left() > 0 else 1,
            )
            scores = {way: scores[way] + score for way, score in duel.scores(army, rival).items()}
        best = max(scores.values())
        return self.rng.choice([way for way, score in scores.items() if score > best - 1e-12])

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
    return min(
        (enemy for enemy in enemies if can_meet(army, enemy)),
        key=lambda enemy: (min(distance(army.cell, enemy.cell), _CLOSE + 1), -enemy.troops),
        default=None,
    )
