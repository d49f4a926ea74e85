"""Robots that were kept out of `predictor`'s development, to show how well it generalises.

Each takes the contest's arguments: `A`, its opponent's moves; `B`, its own; `i`, the round.
The first word of a name is its family. Tuning on these would spoil them: write new ones first.
"""

import random
from statistics import median_low

from practice_robots import BEATER, MOVES, ago, in_turn, lookup, lost_last, noisy, wrap


def watcher(A, B, i):
    if ago(A, 1) == ago(A, 4):
        return 3
    return 5 if ago(A, 6) > 3 else BEATER[ago(A, 2)]


def calendar(A, B, i):
    if ago(A, 1) == 2:
        return 5
    return next((move for by, move in ((9, 4), (8, 1), (5, 2)) if i % by == 0), 3)


def checksum(A, B, i):
    return wrap(2 * ago(A, 1) + 3 * ago(A, 2) + ago(B, 1) + 4 * ago(B, 3))


def tune(A, B, i):
    return (3, 1, 4, 1, 5, 4, 2, 5, 5, 3, 5, 2, 4, 2, 4, 3, 2, 3, 1, 4, 1, 2, 5)[i % 23]


def pair_table(A, B, i):
    return lookup(lambda A, B, i: (ago(A, 3), ago(B, 2)), seed="pair")(A, B, i)


def grudge(A, B, i):
    return 4 if A[-8:].count(5) > 2 else wrap(ago(B, 1))


def fibonacci(A, B, i):
    return wrap(ago(B, 1) + ago(B, 2))


ROBOTS = {
    "memory-beat-11": lambda A, B, i: BEATER[ago(A, 11)],
    "memory-shift-40": lambda A, B, i: wrap(ago(A, 40) + 2),
    "memory-table-5-8": lookup(lambda A, B, i: (ago(A, 5), ago(A, 8)), seed="a"),
    "memory-table-last-4": lookup(lambda A, B, i: tuple(A[-4:]), seed="b"),
    "memory-table-spread": lookup(lambda A, B, i: (ago(A, 2), ago(B, 4), ago(A, 7)), seed="c"),
    "memory-watcher": watcher,
    "memory-grudge": grudge,
    "memory-median-7": lambda A, B, i: median_low(A[-7:]) if i else 2,
    "memory-favourite-14": lambda A, B, i: BEATER[max(MOVES, key=A[-14:].count)],
    "memory-halfway": lambda A, B, i: A[i // 2] if i else 1,
    "period-23": tune,
    "period-61": lookup(lambda A, B, i: i % 61, seed="d"),
    "period-calendar": calendar,
    "period-squares": lambda A, B, i: wrap(i * i % 29),
    "period-long-blocks": lambda A, B, i: (5, 2, 4)[i // 33 % 3],
    "period-digits": lambda A, B, i: wrap(sum(map(int, str(i)))),
    "period-copy-or-tune": lambda A, B, i: ago(A, 2) if i % 6 < 2 else tune(A, B, i),
    "period-moving-lag": lambda A, B, i: ago(A, 1 + i % 4),
    "arithmetic-checksum": checksum,
    "arithmetic-difference": lambda A, B, i: wrap(abs(ago(A, 3) - ago(B, 5))),
    "arithmetic-xor": lambda A, B, i: wrap(ago(A, 1) ^ ago(B, 2) ^ ago(A, 3)),
    "arithmetic-products": lambda A, B, i: wrap(ago(A, 1) * ago(A, 2) + ago(B, 1) * ago(B, 2)),
    "arithmetic-times-round": lambda A, B, i: wrap(ago(A, 1) * i + ago(B, 1)),
    "arithmetic-window": lambda A, B, i: wrap(sum(A[-13:]) - ago(B, 1)),
    "arithmetic-totals": lambda A, B, i: wrap(sum(A) + 2 * sum(B)),
    "arithmetic-parity": lambda A, B, i: 5 if (ago(A, 1) + ago(B, 2) + i) % 2 else 1,
    "arithmetic-mod-11": lambda A, B, i: wrap((ago(A, 1) * 7 + ago(A, 2) * 3 + ago(B, 1)) % 11),
    "arithmetic-third-of-round": lambda A, B, i: wrap(ago(A, 2) + ago(B, 1) + i // 3),
    "noise-beat-9": noisy(lambda A, B, i: BEATER[ago(A, 9)], share=0.2),
    "noise-checksum": noisy(checksum, share=0.1),
    "noise-tune": noisy(tune, share=0.25),
    "noise-calendar": noisy(calendar, share=0.05),
    "noise-table": noisy(pair_table, share=0.15),
    "noise-fibonacci": noisy(fibonacci, share=0.1),
    "noise-every-tenth": lambda A, B, i: random.choice(MOVES) if i % 10 == 0 else ago(A, 5),
    "noise-two-lags": lambda A, B, i: ago(A, 1 if random.random() < 0.7 else 3),
    "change-once": in_turn(calendar, checksum, every=1000),
    "change-thirds": in_turn(pair_table, tune, watcher, every=700),
    "change-often": in_turn(fibonacci, lambda A, B, i: BEATER[ago(A, 2)], every=50),
    "change-lag": lambda A, B, i: ago(A, 1 + i // 200),
    "change-from-chance": in_turn(lambda A, B, i: random.choice(MOVES), pair_table, every=1000),
    "change-noisy": noisy(in_turn(tune, pair_table, fibonacci, every=600), share=0.1),
    "adaptive-lose-copy": lambda A, B, i: ago(A, 1) if lost_last(A, B) else wrap(ago(B, 1)),
    "adaptive-least-seen": lambda A, B, i: min(MOVES, key=A[-45:].count),
}
