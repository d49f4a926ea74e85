"""Walks over a table of bots by bots, in which a true cell is an arrow from row to column."""

import numpy as np

from compete.leaderboard.outcomes import Bools, Ints


def distances(arrows: Bools, start: int, *, until: int | None = None) -> Ints:
    """The fewest arrows from `start` to each bot, and -1 where none lead or `until` is nearer."""
    steps = np.full(len(arrows), -1)
    frontier, step = np.array([start]), 0
    while len(frontier):
        steps[frontier] = step
        if until is not None and steps[until] >= 0:
            break
        frontier, step = np.flatnonzero(arrows[frontier].any(axis=0) & (steps < 0)), step + 1
    return steps


def components(arrows: Bools) -> Ints:
    """A number for each bot, which it shares with those that it both reaches and is reached by."""
    numbers = np.full(len(arrows), -1)
    arrows = arrows.copy()
    for bot in range(len(arrows)):
        if numbers[bot] < 0:
            members = (distances(arrows, bot) >= 0) & (distances(arrows.T, bot) >= 0)
            numbers[members] = numbers.max() + 1
            arrows[members] = arrows[:, members] = False
    return numbers
