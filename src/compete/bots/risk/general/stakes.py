"""What things are worth to the seat to move, all counted in its own armies."""

from functools import lru_cache

from compete.plugins.risk import Board, RiskState, Territory
from compete.plugins.risk.cards import rising_worth

_TERRITORY = 0.6
_HOLDING, _BREAKING = 2.5, 1.5
"""The turns of its bonus that it is worth to take a continent, and to break a rival's."""
_PER_ENTRANCE = 0.85
"""What is left of a continent's worth after each way in."""
_ELIMINATION = 5.0
_SPOILS = 1.3
"""A captured card against a drawn one: it may be traded in the same turn."""
_TYPICAL_FIXED_SET = 8


class Stakes:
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
        self.plunder = [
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
        return self.plunder[territory] + progress + (0 if after else self._breaks[home])

    def elimination(self, seat: int) -> float:
        if len(self.rivals) == 1:  # It wins the match, which is worth more than it can cost.
            return 2.0 * self.state.total_armies(seat) + 30 * self._card
        return _ELIMINATION + _SPOILS * len(self.state.hands[seat]) * self._card


def prize(board: Board, territory: Territory) -> float:
    """The worth of holding the whole of a territory's continent."""
    homes, prizes = geography(board)
    return prizes[homes[territory]]


@lru_cache(maxsize=4)
def geography(board: Board) -> tuple[list[int], list[float]]:
    """The number of each territory's continent, and the worth of holding each continent."""
    homes = [board.continents.index(continent) for continent in board.continent_of]
    prizes = []
    for home, (_, bonus, members) in enumerate(board.continents):
        entrances = sum(any(homes[it] != home for it in board.approaches[at]) for at in members)
        prizes.append(_HOLDING * bonus * _PER_ENTRANCE**entrances)
    return homes, prizes
