"""What moves lead to: `outcome` draws the chance, and `advance` and `withdraw` change things.

An event is a dict. `move` is the move. A battle adds `rolls` and `losses`. If the mover gains
cards, by drawing one or by eliminating a seat, `cards` holds their numbers.
"""

from random import Random

from compete.platform.values import Event, Move
from compete.plugins.risk.board import Territory
from compete.plugins.risk.odds import fight
from compete.plugins.risk.position import FULL_HAND, PICTURE_BONUS, Card, Conquest, Phase, Position


def outcome(position: Position, move: Move, rng: Random) -> Event:
    event = {"move": move}
    gained: list[Card | None] = []
    if move[0] in ("attack", "roll"):
        verb, source, target, amount = move
        attackers = amount if verb == "roll" else position.armies[source] - amount
        battle = fight(attackers, position.armies[target], rng=rng, once=verb == "roll")
        event |= battle._asdict()
        if (victim := victim_of(position, event)) is not None:
            gained = position.hands[victim]
    elif position.phase is Phase.FORTIFY and position.conquered:
        # The deck has no order to keep secret: a card is picked only as it is drawn.
        pile = position.unseen() if position.deck_size else position.discards
        gained = [rng.choice(pile)] if pile else []
    if gained:
        event["cards"] = [None if card is None else card.number for card in gained]
    return event


def victim_of(position: Position, battle: Event) -> int | None:
    """The seat, if any, whose last territory falls in a battle that has yet to be applied."""
    target = battle["move"][2]
    falls = battle["losses"][1] == position.armies[target]
    owner = position.owners[target]
    return owner if falls and position.owners.count(owner) == 1 else None


def advance(position: Position, event: Event) -> None:
    seat = position.turn
    position.last_route = position.last_roll = None
    match event["move"]:
        case ("attack" | "roll", source, target, _):
            _settle_battle(position, event, source=source, target=target)
        case ("occupy", armies):
            _occupy(position, armies)
        case ("place", territory, armies):
            position.armies[territory] += armies
            position.reserves[seat] -= armies
            if position.phase is Phase.DEPLOY:
                pass_turn(position)
            elif not position.reserve:
                position.phase = Phase.ATTACK
        case ("end",) if position.phase is Phase.ATTACK:
            position.phase = Phase.FORTIFY
        case ("end",):
            _finish_turn(position, event)
        case ("fortify", source, target, armies):
            position.armies[source] -= armies
            position.armies[target] += armies
            position.last_route = source, target
            _finish_turn(position, event)
        case ("trade", *numbers):
            _trade(position, tuple(position.cards[number] for number in numbers))
        case ("claim", territory):
            position.owners[territory], position.armies[territory] = seat, 1
            # After forfeits, those who remain may have more to claim than they have armies.
            position.reserves[seat] = max(0, position.reserve - 1)
            pass_turn(position)


def withdraw(position: Position, seat: int) -> None:
    """Take a seat out of play. Its armies stay to defend, and its cards go to their conqueror."""
    if seat not in position.playing:
        return
    if seat == position.turn and position.conquest:
        _occupy(position, position.conquest.least)
    _remove(position, seat)
    if seat == position.turn and position.phase is not Phase.OVER:
        pass_turn(position)


def pass_turn(position: Position) -> None:
    """Hand the move to the next seat that has something to do."""
    later = [seat for seat in position.playing if seat > position.turn]
    if position.round:
        _begin_turn(position, later[0] if later else None)
    else:
        continue_setup(position, order=later + position.playing)


def continue_setup(position: Position, *, order: list[int]) -> None:
    """Give the move to the first seat in `order` that can claim or deploy, or else begin play."""
    waiting = [seat for seat in order if position.reserves[seat]]
    if 0 in position.armies:
        position.turn, position.phase = order[0], Phase.CLAIM
    elif waiting:
        position.turn, position.phase = waiting[0], Phase.DEPLOY
    else:
        _begin_turn(position, None)


def _begin_turn(position: Position, seat: int | None) -> None:
    """With no seat, begin a new round."""
    position.conquered = position.picture_paid = False
    if seat is None:
        if position.round == position.variant.max_rounds:
            position.phase = Phase.OVER
            return
        position.round += 1
        seat = position.playing[0]
    position.turn = seat
    position.reserves[seat] = position.income(seat)
    _trade_or_reinforce(position)


def _trade_or_reinforce(position: Position) -> None:
    full = len(position.hands[position.turn]) >= FULL_HAND
    position.phase = Phase.TRADE if full else Phase.REINFORCE


def _trade(position: Position, cards: tuple[Card, ...]) -> None:
    position.reserves[position.turn] += position.worth(cards)
    if (pictured := position.pictured(cards)) is not None:
        position.armies[pictured] += PICTURE_BONUS
        position.picture_paid = True
    hand = position.hands[position.turn]
    for card in cards:
        hand.remove(card if card in hand else None)
    position.discards += cards
    position.sets_traded += 1
    _trade_or_reinforce(position)


def _settle_battle(
    position: Position, event: Event, *, source: Territory, target: Territory
) -> None:
    victim = victim_of(position, event)
    position.last_route, position.last_roll = (source, target), (*map(tuple, event["rolls"][-1]),)
    lost, killed = event["losses"]
    position.armies[source] -= lost
    position.armies[target] -= killed
    if position.armies[target]:
        return
    position.owners[target], position.conquered = position.turn, True
    least, most = len(position.last_roll[0]), position.armies[source] - 1
    position.conquest, position.phase = Conquest(source, target, least, most), Phase.OCCUPY
    if victim is not None:
        position.hands[victim] = []
        _gain_cards(position, event)
        if victim in position.playing:
            _remove(position, victim)
    if least == most or len(position.playing) == 1:
        _occupy(position, most)


def _occupy(position: Position, armies: int) -> None:
    assert position.conquest is not None
    position.armies[position.conquest.source] -= armies
    position.armies[position.conquest.target] += armies
    position.conquest = None
    if position.phase is Phase.OCCUPY:
        overfull = len(position.hands[position.turn]) > FULL_HAND
        position.phase = Phase.TRADE if overfull else Phase.ATTACK


def _finish_turn(position: Position, event: Event) -> None:
    if "cards" in event and not position.deck_size:
        position.discards = []
    _gain_cards(position, event)
    pass_turn(position)


def _gain_cards(position: Position, event: Event) -> None:
    numbers = event.get("cards", ())
    position.hands[position.turn] += [None if n is None else position.cards[n] for n in numbers]


def _remove(position: Position, seat: int) -> None:
    position.playing.remove(seat)
    position.out.append(seat)
    position.reserves[seat] = 0
    if len(position.playing) <= 1:
        position.phase = Phase.OVER
