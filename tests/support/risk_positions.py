"""Positions to test from, and matches to watch."""

from random import Random

from compete.platform.values import decode, encode
from compete.plugins.risk import Phase, Risk
from compete.plugins.risk.mapfile import classic_board

at = classic_board().territory


def start(seats=3, *, seed=0, **options):
    game = Risk(**options)
    return game.start(decode(encode(game.setup(seats, Random(seed)))))


def table(*holdings, phase=Phase.ATTACK, reserve=0, hands=(), rest=1, **options):
    """Seat 0 is to move. Each seat holds the named armies, and `rest` one on all the others."""
    state = start(max(3, len(holdings)), setup="random", **options)
    state.owners, state.armies = [rest] * 42, [1] * 42
    for seat, holding in enumerate(holdings):
        for name, armies in holding.items():
            state.owners[at(name)], state.armies[at(name)] = seat, armies
    for seat, numbers in enumerate(hands):
        state.hands[seat] = [state.cards[number] for number in numbers]
    state.phase, state.reserves[0] = phase, reserve
    state.out = [seat for seat in state.seats if seat not in state.owners]
    state.playing = [seat for seat in state.seats if seat in state.owners]
    return state


def play(state, *typed, seed=0):
    """Play moves as a person types them, and give the last event."""
    for text in typed:
        move = state.parse_move(text)
        assert state.why_illegal(state.turn, move) is None
        event = state.resolve({state.turn: move}, Random(seed))
        state.apply(event)
    return event


def random_events(state, *, seed=0, wild=0.2):
    """Each event of a random match, before it is applied. Some moves are any legal one at all."""
    rng = Random(seed)
    while state.to_move():
        seat = state.turn
        anything = rng.random() < wild
        move = rng.choice(state.legal_moves(seat)) if anything else state.random_move(seat, rng)
        event = state.resolve({seat: move}, rng)
        yield event
        state.apply(event)


def ring_map(territories):
    """A Domination map with no coordinates: a ring with chords, in continents of ten."""
    ids = range(1, territories + 1)
    lines = ["[continents]", *(f"Zone_{n} 2" for n in range((territories + 9) // 10))]
    lines += ["[countries]", *(f"{n} Land_{n} {(n + 9) // 10}" for n in ids), "[borders]"]
    for n in ids:
        around = [(n - 1 + step) % territories + 1 for step in (-3, -1, 1, 3)]
        lines.append(" ".join(map(str, [n, *around])))
    return "\n".join(lines)
