"""Which moves each territory, card and button stands for."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from compete.plugins.risk import moves
from compete.plugins.risk.board import Territory
from compete.plugins.risk.legality import families
from compete.plugins.risk.movelist import Family
from compete.plugins.risk.moves import RiskMove
from compete.plugins.risk.phase import Phase
from compete.plugins.risk.position import Position


@dataclass
class Clicks:
    territories: defaultdict[Territory, list[RiskMove]] = field(
        default_factory=lambda: defaultdict(list)
    )
    cards: defaultdict[int, list[RiskMove]] = field(default_factory=lambda: defaultdict(list))
    buttons: dict[str, list[RiskMove]] = field(default_factory=dict)


def clicks_for(position: Position) -> Clicks:
    """A handful of amounts stand for each family of moves. Any other can be typed."""
    clicks = Clicks()
    for stem, amounts in families(position):
        # An attack is offered to the end, or one roll at a time.
        offered = Family(stem, amounts and ([1] if stem[0] == "attack" else _handful(amounts)))
        match stem:
            case ("end",):
                label = "End attacks" if position.phase is Phase.ATTACK else "End turn"
                clicks.buttons[label] = [stem]
            case ("occupy",) if position.conquest:
                clicks.territories[position.conquest.target] += offered.moves()
                clicks.buttons["Move all in"] = offered.moves()[:1]
            case ("claim" | "place" | "attack" | "roll" | "fortify", *_):
                for territory in stem[1:]:
                    clicks.territories[territory] += offered.moves()
    if best := position.best_set():
        for cards in position.sets():
            # The order of a set matters only for which territory gets the 2 extra armies.
            orders = [cards[first:] + cards[:first] for first in range(3)]
            for order in {position.pictured(each): each for each in orders}.values():
                for card in cards:
                    clicks.cards[card.number].append(moves.trade(order))
        clicks.buttons[f"Trade for {position.worth(best)}"] = [moves.trade(best)]
    return clicks


def _handful(amounts: Sequence[int]) -> list[int]:
    """Most first: all of a short range, or else its quarters and its first two."""
    last = len(amounts) - 1
    picks = range(last + 1) if last < 6 else {0, 1, *(last * part // 4 for part in range(1, 5))}
    return [amounts[index] for index in sorted(picks, reverse=True)]
