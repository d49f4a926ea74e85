"""Robots that go beyond the 16 sparring robots, on which `predictor` was developed.

Each takes the contest's arguments: `A`, its opponent's moves; `B`, its own; `i`, the round.
The first word of a name is its family.
"""

import random
from collections import Counter
from itertools import pairwise

MOVES = (1, 2, 3, 4, 5)
BEATER = {1: 2, 2: 3, 3: 1, 4: 2, 5: 4}


def ago(moves, rounds):
    return moves[-rounds] if len(moves) >= rounds and moves[-rounds] > 0 else 1


def wrap(number):
    return number % 5 + 1


def lookup(key, *, seed):
    """A robot whose move is an arbitrary but fixed function of `key(A, B, i)`."""
    return lambda A, B, i: random.Random(f"{seed} {key(A, B, i)}").choice(MOVES)


def noisy(robot, *, share):
    return lambda A, B, i: random.choice(MOVES) if random.random() < share else robot(A, B, i)


def in_turn(*robots, every):
    return lambda A, B, i: robots[i // every % len(robots)](A, B, i)


def echo(rounds):
    return lambda A, B, i: ago(A, rounds)


def cycle(period):
    return lookup(lambda A, B, i: i % period, seed=period)


def both_sum(A, B, i):
    return wrap(ago(A, 1) + ago(B, 2))


def divisors(A, B, i):
    if ago(A, 2) == 4:
        return 3
    return next((move for by, move in ((11, 2), (4, 5), (3, 1)) if i % by == 0), 4)


def favourite(window):
    return lambda A, B, i: BEATER[Counter(A[-window:]).most_common(1)[0][0]] if i else 1


def lost_last(A, B):
    wins = {1: (3, 4), 2: (1, 4), 3: (2, 4), 4: (5,), 5: (1, 2, 3)}
    return ago(B, 1) in wins[ago(A, 1)]


def markov(A, B, i):
    after = Counter(b for a, b in pairwise(A) if a == A[-1])
    return BEATER[max(MOVES, key=after.__getitem__)]


ROBOTS = {
    "memory-echo-7": echo(7),
    "memory-echo-23": echo(23),
    "memory-beat-60": lambda A, B, i: BEATER[ago(A, 60)],
    "memory-table-2-6": lookup(lambda A, B, i: (ago(A, 2), ago(A, 6)), seed=1),
    "memory-table-1-2-3": lookup(lambda A, B, i: (ago(A, 1), ago(A, 2), ago(A, 3)), seed=2),
    "memory-table-both": lookup(lambda A, B, i: (ago(A, 1), ago(B, 1), ago(A, 4)), seed=3),
    "memory-table-last-5": lookup(lambda A, B, i: tuple(A[-5:]), seed=4),
    "memory-favourite-10": favourite(10),
    "memory-favourite-35": favourite(35),
    "memory-ifs": lambda A, B, i: 3 if ago(A, 5) == 1 else 2 if ago(A, 2) == 4 else ago(A, 9),
    "memory-own-index": lambda A, B, i: ago(A, ago(B, 1) + 1),
    "period-13": cycle(13),
    "period-37": cycle(37),
    "period-150": cycle(150),
    "period-divisors": divisors,
    "period-primes": lambda A, B, i: next(
        (move for by, move in ((13, 1), (11, 3), (6, 4), (4, 2)) if i % by == 0), 5
    ),
    "period-17-or-reply": lambda A, B, i: 2 if ago(A, 1) == 4 else cycle(17)(A, B, i),
    "period-blocks": lambda A, B, i: wrap(i // 7),
    "period-two-clocks": lambda A, B, i: wrap(i % 7 + i % 11),
    "period-three-ways": lambda A, B, i: (ago(A, 1), BEATER[ago(A, 3)], wrap(ago(B, 2)))[i % 3],
    "period-9-and-last": lookup(lambda A, B, i: (i % 9, ago(A, 1)), seed=5),
    "arithmetic-both": both_sum,
    "arithmetic-three": lambda A, B, i: wrap(ago(A, 1) + 2 * ago(A, 3) + 3 * ago(B, 2)),
    "arithmetic-far": lambda A, B, i: wrap(ago(A, 4) + ago(B, 9) + 2 * ago(A, 14) + i),
    "arithmetic-product": lambda A, B, i: wrap(ago(A, 1) * ago(B, 1) + i),
    "arithmetic-product-far": lambda A, B, i: wrap(ago(A, 2) * ago(B, 3) + ago(A, 5)),
    "arithmetic-window": lambda A, B, i: wrap(sum(A[-6:]) + sum(B[-3:])),
    "arithmetic-total": lambda A, B, i: wrap(sum(A) + i),
    "arithmetic-mod-7": lambda A, B, i: wrap((3 * ago(A, 1) + ago(B, 1) + i) % 7),
    "arithmetic-plus-clock": lambda A, B, i: wrap(ago(A, 2) + ago(B, 1) + i % 7),
    "arithmetic-slow-clock": lambda A, B, i: wrap(ago(A, 1) + i // 10),
    "noise-echo": noisy(echo(4), share=0.1),
    "noise-sum": noisy(both_sum, share=0.2),
    "noise-period": noisy(cycle(19), share=0.15),
    "noise-divisors": noisy(divisors, share=0.1),
    "noise-table": noisy(lookup(lambda A, B, i: (ago(A, 1), ago(A, 3)), seed=6), share=0.3),
    "noise-heavy": noisy(echo(2), share=0.6),
    "noise-biased": lambda A, B, i: random.choices(MOVES, weights=(1, 1, 1, 2, 5))[0],
    "noise-trap": lambda A, B, i: random.choice(MOVES) if ago(A, 2) in (3, 5) else wrap(ago(A, 1)),
    "change-once": in_turn(echo(3), cycle(11), every=1000),
    "change-four": in_turn(both_sum, divisors, echo(6), cycle(7), every=500),
    "change-often": in_turn(echo(1), cycle(6), both_sum, every=100),
    "change-tables": lookup(lambda A, B, i: (i // 250, ago(A, 1), ago(B, 1)), seed=7),
    "change-noisy": noisy(in_turn(echo(5), both_sum, cycle(8), every=400), share=0.1),
    "adaptive-shift": lambda A, B, i: wrap(ago(B, 1) + 1) if lost_last(A, B) else ago(B, 1),
    "adaptive-favourite": favourite(2000),
    "adaptive-markov": markov,
    "adaptive-rarest": lambda A, B, i: min(MOVES, key=B[-12:].count),
}
