"""Expectimax over the steps of one of our armies and of the enemy army that it faces."""

from compete.bots.attrition.habits import Habits
from compete.bots.attrition.prospects import Endings, stances, worth
from compete.bots.attrition.routes import Routes
from compete.plugins.attrition import Army, Cell, survivors

_UNLIKELY = 0.02
"""After the first ply, an enemy step with less chance than this is not searched."""


class Duel:
    def __init__(self, routes: Routes, *, habits: Habits, rest: Endings, depth: int) -> None:
        self._routes, self._habits, self._rest, self._depth = routes, habits, rest, depth
        self._values: dict[tuple[Army, Army, int], float] = {}
        self._forecasts: dict[tuple[Cell, Cell], dict[str, float]] = {}

    def scores(self, own: Army, enemy: Army, ply: int = 0) -> dict[str, float]:
        """What each direction is worth, against the steps that the enemy is expected to take."""
        if (key := (own.cell, enemy.cell)) not in self._forecasts:
            forecast = self._habits.forecast(self._routes, cell=enemy.cell, rival=own.cell)
            self._forecasts[key] = forecast
        replies = [
            (chance, self._step(enemy, way))
            for way, chance in self._forecasts[key].items()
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

    def _value(self, own: Army, enemy: Army, ply: int) -> float:
        if (value := self._values.get((own, enemy, ply))) is None:
            value = self._values[own, enemy, ply] = self._work_out(own, enemy, ply)
        return value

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
