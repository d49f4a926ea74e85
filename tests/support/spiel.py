"""OpenSpiel's games and positions, by their short names."""

from random import Random

from compete.platform.game import start_at_random
from compete.platform.registry import Registry

REGISTRY = Registry()


def game_of(name, **options):
    return REGISTRY.game(f"openspiel/{name}", options)


def state_after(name, *moves, **options):
    game = game_of(name, **options)
    state = start_at_random(game, seats=game.default_seats, rng=Random(0))
    for move in moves:
        state.apply(state.resolve({state.to_move()[0]: state.parse_move(move)}, Random(0)))
    return state
