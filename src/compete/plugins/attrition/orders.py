"""A seat's moves: one direction for each of its armies."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod
from typing import TypeAlias, overload

Orders: TypeAlias = tuple[str, ...]

_LISTED = 256


def all_orders(choices: Sequence[Sequence[str]]) -> Sequence[Orders]:
    """Every way to pick one direction an army: a list if that is short, and otherwise lazy."""
    return list(product(*choices)) if prod(map(len, choices)) <= _LISTED else _LazyOrders(choices)


class _LazyOrders(Sequence[Orders]):
    def __init__(self, choices: Sequence[Sequence[str]]) -> None:
        self._choices = choices

    def __len__(self) -> int:
        return prod(map(len, self._choices))

    def __iter__(self) -> Iterator[Orders]:
        return product(*self._choices)

    def __contains__(self, orders: object) -> bool:
        return (
            isinstance(orders, tuple)
            and len(orders) == len(self._choices)
            and all(order in open_ for order, open_ in zip(orders, self._choices, strict=True))
        )

    @overload
    def __getitem__(self, index: int) -> Orders: ...
    @overload
    def __getitem__(self, index: slice) -> list[Orders]: ...
    def __getitem__(self, index: int | slice) -> Orders | list[Orders]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        rest, orders = range(len(self))[index], []
        for directions in reversed(self._choices):
            rest, digit = divmod(rest, len(directions))
            orders.append(directions[digit])
        return tuple(reversed(orders))
