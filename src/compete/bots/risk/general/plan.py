"""What both of the general's searches come up with."""

from collections.abc import Mapping
from math import inf
from typing import NamedTuple

from compete.plugins.risk import Territory


class Plan(NamedTuple):
    """Only its first attack is kept: the dice decide the rest, so it is planned afresh."""

    worth: float
    placements: Mapping[Territory, int]
    opening: tuple[Territory, Territory] | None
    victim: int | None = None
    """The seat that it would eliminate, if it is a hunt."""


NO_PLAN = Plan(worth=-inf, placements={}, opening=None)
