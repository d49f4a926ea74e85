"""What a person who is to move can click: territories, cards and buttons.

A handful of amounts stand for each family of moves. Any other can be typed.
"""

from collections import defaultdict
from collections.abc import Sequence

from compete.platform.scene import Shape
from compete.platform.text.words import counted
from compete.plugins.risk import moves
from compete.plugins.risk.board import Territory
from compete.plugins.risk.legality import families
from compete.plugins.risk.moves import RiskMove
from compete.plugins.risk.notation import card_name
from compete.plugins.risk.odds import conquest_odds
from compete.plugins.risk.position import PICTURE_BONUS, Card, Phase, Position

_LARGEST_WITH_ODDS = 384
"""The table for larger battles takes too long to fill while a person waits."""


class Clicks:
    def __init__(self, position: Position, *, is_to_move: bool) -> None:
        self.sources: defaultdict[Territory, list[RiskMove]] = defaultdict(list)
        self.targets: defaultdict[Territory, list[RiskMove]] = defaultdict(list)
        """Clicked after a source."""
        self.odds: dict[tuple[Territory, Territory], str] = {}
        """Of each attack to the end, by its source and target."""
        self.cards: defaultdict[int, list[RiskMove]] = defaultdict(list)
        self.buttons: list[Shape] = []
        self._position = position
        if is_to_move:
            self._add_trades()
            for stem, amounts in families(position):
                self._add_family(stem, amounts or ())

    @property
    def hint(self) -> str:
        """What to do before any click."""
        position = self._position
        to_place = f"You have {counted(position.reserve, 'army')} to place."
        match position.phase:
            case Phase.CLAIM:
                return "Click an empty territory to claim it."
            case Phase.DEPLOY:
                return f"{to_place} Click a territory of yours to put one there."
            case Phase.REINFORCE:
                return f"{to_place} Click a territory of yours."
            case Phase.TRADE:
                return "Your hand is full. Trade a set of cards."
            case Phase.ATTACK if self.sources:
                return "Click a territory to attack from, or end your attacks."
            case Phase.ATTACK:
                return "You have no armies that can attack."
            case Phase.OCCUPY if conquest := position.conquest:
                return f"You took {position.board.names[conquest.target]}. How many move in?"
            case Phase.FORTIFY if self.sources:
                return "Click a territory to move armies from, or end your turn."
        return "You have no armies that can move."

    @property
    def target_hint(self) -> str:
        if self._position.phase is Phase.ATTACK:
            return "Click a target to attack until the end. Each shows your chance of taking it."
        return "Click the territory to move them to."

    def _add_family(self, stem: RiskMove, amounts: Sequence[int]) -> None:
        position = self._position
        match stem:
            case ("claim", territory):
                self.sources[territory].append(stem)
            case ("place", territory):
                self.sources[territory] += self._amounts(stem, amounts, verb="Place")
            case ("attack", source, target):
                attack = moves.attack(source, target)
                self.sources[source].append(attack)
                self.targets[target].append(attack)
                self.odds[source, target] = _odds(
                    position.armies[source] - 1, position.armies[target]
                )
            case ("roll", source, target):
                roll = moves.roll(source, target, dice=amounts[-1])
                self.sources[source].append(roll)
                self._button(f"Roll once at {position.board.names[target]}", roll, popup=True)
            case ("occupy",):
                self._amounts(stem, amounts, verb="Move in", popup=False)
            case ("fortify", source, target):
                offered = self._amounts(stem, amounts, verb="Move")
                self.sources[source] += offered
                self.targets[target] += offered
            case ("end",):
                self._button("End attacks" if position.phase is Phase.ATTACK else "End turn", stem)

    def _add_trades(self) -> None:
        position = self._position
        if not (best := position.best_set()):
            return
        names = ", ".join(card_name(position, card) for card in best)
        self._button(self._trade_label(best, names), moves.trade(best))
        for cards in position.sets():
            # The order of a set matters only for which territory gets the 2 extra armies.
            orders = [cards[first:] + cards[:first] for first in (2, 1, 0)]
            for order in {position.pictured(each): each for each in orders}.values():
                for card in cards:
                    self.cards[card.number].append(moves.trade(order))
                if order != best:
                    self._button(self._trade_label(order, "them"), moves.trade(order), popup=True)

    def _trade_label(self, cards: tuple[Card, ...], what: str) -> str:
        label = f"Trade {what} for {self._position.worth(cards)}"
        if (pictured := self._position.pictured(cards)) is None:
            return label
        return f"{label}, and {PICTURE_BONUS} on {self._position.board.names[pictured]}"

    def _amounts(
        self, stem: RiskMove, amounts: Sequence[int], *, verb: str, popup: bool = True
    ) -> list[RiskMove]:
        """Most first: all of a short range, or else its quarters and its first two."""
        last = len(amounts) - 1
        picks = range(last + 1) if last < 6 else {0, 1, *(last * n // 4 for n in range(1, 5))}
        offered: list[RiskMove] = [(*stem, amounts[at]) for at in sorted(picks, reverse=True)]
        for move in offered:
            self._button(
                f"{verb} {'all ' * (move[-1] == amounts[-1])}{move[-1]}", move, popup=popup
            )
        return offered

    def _button(self, text: str, move: RiskMove, *, popup: bool = False) -> None:
        name, hint = " ".join(map(str, move)), "" if popup else self.hint
        self.buttons.append(Shape(name, "button", text=text, moves=[move], popup=popup, hint=hint))


def _odds(attackers: int, defenders: int) -> str:
    """Rounding never makes a battle look certain."""
    if max(attackers, defenders) > _LARGEST_WITH_ODDS:
        return f"{attackers} v {defenders}"
    chance = conquest_odds(attackers, defenders)
    return ">99%" if chance > 0.99 else "<1%" if chance < 0.01 else f"{chance:.0%}"
