"""The first version of `general`, frozen as an opponent for bots.py. Do not improve it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from heapq import heapify, heappop, heappush, nlargest
from math import inf, log, prod
from operator import attrgetter
from random import Random
from typing import NamedTuple

from compete import Bot
from compete.plugins.risk import Phase, RiskBoard, RiskState, Territory, moves
from compete.plugins.risk.board import distances
from compete.plugins.risk.moves import RiskMove
from compete.plugins.risk.odds import OddsTable, expectations, odds_table
from compete.plugins.risk.position import rising_worth

_SIZE = 128
_ARMIES_PER_DEFENDER = 0.85


def resistance(defenders: int) -> float:
    """What a territory adds to a run of battles, counted in defenders of one long battle.

    Its last defender rolls one die, so it is worth less than the others.
    """
    return 0.62 if defenders == 1 else defenders - 0.25


def toll(defenders: int) -> float:
    """The armies that a large stack spends on a territory, with the one that it leaves there."""
    return 1 + _ARMIES_PER_DEFENDER * resistance(defenders)


class BattleOdds:
    """Treats a run of battles as one battle against their summed `resistance`."""

    def __init__(self) -> None:
        self._odds = odds_table(_SIZE)
        self._survivors = _survivors_table()

    def outlook(self, attackers: int, resistance: float) -> tuple[float, float]:
        """The chance of winning, and the attackers that it is expected to cost."""
        if attackers <= 0:
            return 0.0, 0.0
        defenders = max(1.0, resistance + 0.3)
        # A battle beyond the tables is shrunk to fit, which only makes it look less certain.
        scale = max(1.0, attackers / _SIZE, defenders / (_SIZE - 2))
        row, defenders = round(attackers / scale), defenders / scale
        column, part = int(defenders), defenders % 1
        odds, left = self._odds[row], self._survivors[row]
        return (
            odds[column] + part * (odds[column + 1] - odds[column]),
            scale * (row - left[column] - part * (left[column + 1] - left[column])),
        )


@cache
def _survivors_table() -> OddsTable:
    return expectations(_SIZE, float)


_TERRITORY = 0.6
_HOLDING, _BREAKING = 2.5, 1.5
"""The turns of its bonus that it is worth to take a continent, and to break a rival's."""
_PER_ENTRANCE = 0.85
"""What is left of a continent's worth after each way in."""
_ELIMINATION = 5.0
_CAPTURED_CARD = 1.3
"""A captured card against a drawn one: it may be traded in the same turn."""
_TYPICAL_FIXED_SET = 8


class Valuation:
    """What things are worth to the seat to move."""

    def __init__(self, state: RiskState) -> None:
        self.state = state
        self.rivals = [seat for seat in state.playing if seat != state.turn]
        fixed = state.variant.cards == "fixed"
        self._card = max(6, _TYPICAL_FIXED_SET if fixed else rising_worth(state.sets_traded)) / 3
        self.first_conquest = 0 if state.conquered else self._card

        # A rival's loss counts in full when it is the only one, and else by its share of strength.
        strengths = {
            seat: state.total_armies(seat) + 2 * state.income(seat) for seat in self.rivals
        }
        total = sum(strengths.values())
        harm: dict[int | None, float] = {seat: each / total for seat, each in strengths.items()}
        self.territory_worth = [
            _TERRITORY + harm.get(owner, 0.0) * (_TERRITORY + armies)
            for owner, armies in zip(state.owners, state.armies, strict=True)
        ]
        """The worth of taking each territory, leaving continents aside."""

        continents = state.board.continents
        self.homes, self._prizes = geography(state.board)
        self._lacking = [0] * len(continents)
        for home, owner in zip(self.homes, state.owners, strict=True):
            self._lacking[home] += owner != state.turn
        self._breaks = [_BREAKING * harm.get(state.holder(c), 0.0) * c.bonus for c in continents]

    def gain(self, territory: Territory, *, after: int) -> float:
        """The worth of a conquest that comes after so many others in its continent."""
        home = self.homes[territory]
        # Each territory that is still lacking halves a continent's worth.
        progress = self._prizes[home] * 0.5 ** (self._lacking[home] - after)
        return self.territory_worth[territory] + progress + (0 if after else self._breaks[home])

    def elimination(self, seat: int) -> float:
        if len(self.rivals) == 1:  # It wins the match, which is worth more than it can cost.
            return 2.0 * self.state.total_armies(seat) + 30 * self._card
        return _ELIMINATION + _CAPTURED_CARD * len(self.state.hands[seat]) * self._card


def prize(board: RiskBoard, territory: Territory) -> float:
    """The worth of holding the whole of a territory's continent."""
    homes, prizes = geography(board)
    return prizes[homes[territory]]


@lru_cache(maxsize=4)
def geography(board: RiskBoard) -> tuple[list[int], list[float]]:
    """The number of each territory's continent, and the worth of holding each continent."""
    homes = [board.continents.index(continent) for continent in board.continent_of]
    prizes = []
    for home, (_, bonus, members) in enumerate(board.continents):
        entrances = sum(any(homes[it] != home for it in board.approaches[at]) for at in members)
        prizes.append(_HOLDING * bonus * _PER_ENTRANCE**entrances)
    return homes, prizes


_BLOCKING, _ADJACENCY, _NOISE = 0.3, 0.05, 0.02


def best_claim(state: RiskState, rng: Random) -> Territory:
    """Build toward the continent that is cheapest to finish, or spoil a rival's last gap."""
    board, seat = state.board, state.turn
    homes, prizes = geography(board)

    def appeal(territory: Territory) -> float:
        continent = board.continent_of[territory]
        owners = [state.owners[each] for each in continent.territories]
        empty, mine = owners.count(None), owners.count(seat)
        theirs = len(owners) - empty - mine
        promise: float = prizes[homes[territory]] * (1 + mine) / (empty + 2 * theirs) ** 1.5
        blocks = empty == 1 and len(set(owners)) == 2
        friends = sum(state.owners[each] == seat for each in board.neighbours[territory])
        extras = _BLOCKING * blocks * continent.bonus + _ADJACENCY * friends
        return promise + extras + _NOISE * rng.random()

    return max(state.territories(None), key=appeal)


class AttackPlan(NamedTuple):
    """Where to place the reserve, and the first attack. The rest is planned after its dice."""

    worth: float
    placements: Mapping[Territory, int]
    opening: tuple[Territory, Territory] | None
    victim: int | None = None
    """The seat that it would eliminate, if it is a hunt."""


NO_PLAN = AttackPlan(worth=-inf, placements={}, opening=None)


_BEAM, _LONGEST = 6, 12
_HOPELESS = 0.3
_CAUTION = 0.5
"""The cost of a failed attack beyond its losses: it leaves a territory bare."""
_FRUITLESS_STEPS = 3
"""The search ends when this many more conquests have found nothing better."""


class _Chain(NamedTuple):
    worth: float
    path: tuple[Territory, ...]
    """The stack's own territory, then each conquest."""
    homes: tuple[int, ...]
    """The continent of each conquest."""
    attackers: int
    """The stack, less those left behind on the way."""
    resistance: float
    losses: float


def best_chain(
    values: Valuation, forecast: BattleOdds, *, starts: Iterable[Territory], reserve: int
) -> AttackPlan:
    """The chain with the best expected gain over its cost, if the reserve all went to its start."""
    state = values.state
    owners, armies, neighbours = state.owners, state.armies, state.board.neighbours
    beam = [_Chain(0, (start,), (), armies[start] - 1 + reserve, 0, 0) for start in starts]
    best = None
    for depth in range(_LONGEST):
        longer = []
        for worth, path, homes, attackers, resisted, lost in beam:
            for target in neighbours[path[-1]]:
                if owners[target] == state.turn or target in path:
                    continue
                against = resisted + resistance(armies[target])
                odds, losses = forecast.outlook(attackers, against)
                if odds < _HOPELESS:
                    continue
                home = values.homes[target]
                gain = values.gain(target, after=homes.count(home))
                gain += 0 if depth else values.first_conquest
                total = worth + odds * gain - max(0, losses - lost) - _CAUTION * (1 - odds)
                longer.append(
                    _Chain(total, (*path, target), (*homes, home), attackers - 1, against, losses)
                )
        if not longer:
            break
        beam = nlargest(_BEAM, longer)
        best = max(best or beam[0], beam[0])
        if len(beam[0].path) - len(best.path) >= _FRUITLESS_STEPS:
            break
    if best is None:
        return NO_PLAN
    source, target, *_ = best.path
    return AttackPlan(worth=best.worth, placements={source: reserve}, opening=(source, target))


_LARGEST_HUNT = 30
_FORK = 1.5
"""The armies wasted by splitting a stack, each part of which needs a margin of its own."""
_LONG_SHOT = 0.4
_PLACEMENT_STEPS = 12


@dataclass
class _Stack:
    """One stack, and the territories that fall to it."""

    base: Territory
    attackers: int
    targets: list[Territory] = field(default_factory=list)
    forks: int = 0
    spent: float = _FORK


def best_hunt(values: Valuation, forecast: BattleOdds, *, victim: int, reserve: int) -> AttackPlan:
    state = values.state
    wanted = state.territories(victim)
    spare = state.total_armies(state.turn) - state.owners.count(state.turn) + reserve
    if len(wanted) > _LARGEST_HUNT or spare < 0.9 * sum(
        toll(state.armies[each]) for each in wanted
    ):
        return NO_PLAN
    stacks = _assign(state, wanted=set(wanted), reserve=reserve)
    if not stacks:
        return NO_PLAN
    against = {c.base: sum(resistance(state.armies[each]) for each in c.targets) for c in stacks}

    def outlook(stack: _Stack, extra: int) -> tuple[float, float]:
        tied_up = len(stack.targets) - 1 + round(_FORK * stack.forks)
        return forecast.outlook(stack.attackers + extra - tied_up, against[stack.base])

    placements = Counter[Territory]()
    while left := reserve - placements.total():
        step = min(left, max(1, reserve // _PLACEMENT_STEPS))

        def need(stack: _Stack, step: int = step) -> float:
            now, then = (outlook(stack, placements[stack.base] + n)[0] for n in (0, step))
            return log(max(then, 1e-9) / now) if now > 0.01 else 100

        placements[max(stacks, key=need).base] += step
    outlooks = {c.base: outlook(c, placements[c.base]) for c in stacks}
    odds = prod(odds for odds, _ in outlooks.values())
    if odds < _LONG_SHOT:
        return NO_PLAN
    taken = [each for stack in stacks for each in stack.targets]
    gain = values.elimination(victim) + values.first_conquest
    gain += sum(values.territory_worth[each] for each in taken)
    # The likeliest to fail goes first, so that a failure wastes the least.
    first = min(stacks, key=lambda stack: outlooks[stack.base][0])
    return AttackPlan(
        worth=odds * gain - sum(losses for _, losses in outlooks.values()),
        placements=placements,
        opening=(first.base, first.targets[0]),
        victim=victim,
    )


def _assign(state: RiskState, *, wanted: set[Territory], reserve: int) -> list[_Stack]:
    """Grow a tree of conquests from each stack, by the cheapest route to a wanted territory."""
    mine = state.territories(state.turn)
    stacks = {each: _Stack(each, state.armies[each] - 1) for each in mine}
    reached = dict(stacks)
    passed: set[Territory] = set()
    while wanted:
        route = _cheapest_route(
            state, reached=reached, passed=passed, wanted=wanted, reserve=reserve
        )
        if not route:
            return []
        start, *conquests = route
        stack = reached[start]
        stack.forks += start in passed
        stack.spent += _FORK * (start in passed) + sum(toll(state.armies[at]) for at in conquests)
        stack.targets += conquests
        reached |= dict.fromkeys(conquests, stack)
        passed.update(route[:-1])
        wanted.remove(route[-1])
    return [stack for stack in stacks.values() if stack.targets]


def _cheapest_route(
    state: RiskState,
    *,
    reached: dict[Territory, _Stack],
    passed: set[Territory],
    wanted: set[Territory],
    reserve: int,
) -> tuple[Territory, ...]:
    """Dijkstra's search, in which a detour costs its armies and so does a stack's shortfall."""
    neighbours = state.board.neighbours
    shortfall_cost = 0.5 if reserve else 3.0
    queue: list[tuple[float, float, float, tuple[Territory, ...]]] = []
    for start, stack in reached.items():
        waste = _FORK if start in passed or not stack.targets else 0
        queue.append((0, waste, stack.attackers - stack.spent, (start,)))
    heapify(queue)
    settled = set()
    while queue:
        _, waste, spare, route = heappop(queue)
        if route[-1] in wanted:
            return route
        if route[-1] in settled:
            continue
        settled.add(route[-1])
        for target in neighbours[route[-1]]:
            if target in reached or target in settled:
                continue
            armies = toll(state.armies[target])
            if target in wanted:
                # Dead ends first, while a stack is still beside them.
                detour = 0.1 * sum(each in wanted for each in neighbours[target])
            else:
                detour = armies
            cost = waste + detour + shortfall_cost * max(0, armies - spare)
            heappush(queue, (cost, waste + detour, spare - armies, (*route, target)))
    return ()


def front(state: RiskState) -> list[Territory]:
    """The territories from which the seat to move could attack."""
    return [each for each in state.territories(state.turn) if state.enemies(each)]


def march_to_front(state: RiskState) -> RiskMove:
    """Move the largest inland stack toward the front, or else end the turn."""
    steps = distances(front(state), state.board.approaches)
    idle = [
        each for each in state.territories(state.turn) if steps[each] and state.armies[each] > 1
    ]
    if not idle:
        return moves.end()
    source = max(idle, key=state.armies.__getitem__)
    target = min(state.destinations(source), key=lambda each: (steps[each], -state.armies[each]))
    return moves.fortify(source, target, armies=state.armies[source] - 1)


_PATIENCE = 0.5
"""What a set must gain at once, as a share of its armies, to be traded before it has to be."""
_GUARDING, _IDLING = 0.5, 0.1
_DEPLOYMENTS_PER_PLAN = 5


def prepare() -> None:
    BattleOdds()


class FirstGeneral(Bot):
    """Weighs chains of attacks and whole eliminations by their odds, afresh after each battle."""

    game = "risk"

    def __init__(self) -> None:
        self._forecast = BattleOdds()
        self._plan = NO_PLAN
        self._placements: dict[Territory, int] = {}

    def choose(self, state: RiskState) -> RiskMove:
        match state.phase:
            case Phase.CLAIM:
                return moves.claim(best_claim(state, self.rng))
            case Phase.DEPLOY:
                return self._deploy(state)
            case Phase.TRADE | Phase.REINFORCE:
                return self._reinforce(state)
            case Phase.ATTACK:
                plan = self._plan = self._best_plan(state)
                worthwhile = plan.worth > 0
                return moves.attack(*plan.opening) if plan.opening and worthwhile else moves.end()
            case Phase.OCCUPY:
                return self._occupy(state)
        return march_to_front(state)

    def _best_plan(
        self, state: RiskState, *, reserve: int = 0, victims: Sequence[int] | None = None
    ) -> AttackPlan:
        values = Valuation(state)
        starts = [each for each in front(state) if reserve or state.armies[each] > 1]
        plans = [best_chain(values, self._forecast, starts=starts, reserve=reserve)]
        for victim in values.rivals if victims is None else victims:
            plans.append(best_hunt(values, self._forecast, victim=victim, reserve=reserve))
        return max(plans, key=attrgetter("worth"))

    def _deploy(self, state: RiskState) -> RiskMove:
        if self._plan is NO_PLAN or state.reserve % _DEPLOYMENTS_PER_PLAN == 0:
            self._plan = self._best_plan(state, reserve=state.reserve, victims=())
        return moves.place(self._plan.opening[0] if self._plan.opening else _stronghold(state))

    def _reinforce(self, state: RiskState) -> RiskMove:
        cards = state.best_set()
        if cards and state.phase is Phase.TRADE:
            return moves.trade(cards)
        if sum(self._placements.values()) != state.reserve:
            plan = self._best_plan(state, reserve=state.reserve)
            if cards and self._is_time_to_trade(state, armies=state.worth(cards), without=plan):
                return moves.trade(cards)
            self._placements = dict(plan.placements) or {_stronghold(state): state.reserve}
        return moves.place(*self._placements.popitem())

    def _is_time_to_trade(self, state: RiskState, *, armies: int, without: AttackPlan) -> bool:
        """A set pays more the longer it is held, but a weak seat with cards invites attack."""
        if state.variant.cards == "fixed" or state.total_armies(self.seat) + state.reserve < armies:
            return True
        richer = self._best_plan(state, reserve=state.reserve + armies)
        return richer.worth - max(0, without.worth) > _PATIENCE * armies

    def _occupy(self, state: RiskState) -> RiskMove:
        """Split the stack for the best attacks to come, and the least left open."""
        assert state.conquest is not None
        source, target, least, most = state.conquest
        if not state.enemies(source):
            return moves.occupy(most)
        victims = [seat for seat in state.playing if seat == self._plan.victim]

        def prospects(armies: int) -> float:
            after = state.copy()
            after.armies[source] -= armies
            after.armies[target] += armies
            exposure = self._exposure(after, source) + self._exposure(after, target)
            return max(0, self._best_plan(after, victims=victims).worth) - exposure

        parts = 4 if victims else 2
        splits = {least + (most - least) * part // parts for part in range(parts + 1)}
        return moves.occupy(max(sorted(splits, reverse=True), key=prospects))

    def _exposure(self, state: RiskState, territory: Territory) -> float:
        """What a garrison stands to lose: its continent, or if it is inland, its use."""
        board, garrison = state.board, state.armies[territory]
        threats = [
            state.armies[each] - 1 + state.income(owner)
            for each in board.approaches[territory]
            if (owner := state.owners[each]) in state.playing and owner != self.seat
        ]
        if not threats:
            return _IDLING * garrison
        held = state.holder(board.continent_of[territory]) == self.seat
        odds, _ = self._forecast.outlook(max(threats), garrison)
        return _GUARDING * odds * (1 + held * prize(board, territory))


def _stronghold(state: RiskState) -> Territory:
    return max(front(state), key=state.armies.__getitem__)
