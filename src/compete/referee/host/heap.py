"""Settling a template's heap, so that a fork writes to as few of its pages as possible.

Imports leave small gaps all over the heap. A fork would put each new object in one, and pay for a
copy of the page around it. Once the gaps are filled, its objects lie side by side.

This knows how CPython and glibc allocate. With other allocators it only wastes a little memory.
"""

import ctypes
import gc
from collections.abc import Callable

_POOL_SIZE, _POOL_HEADER = 16 << 10, 48
_SMALL_SIZES = range(16, 513, 16)
_LARGE_SIZES = (16 << 10, 4 << 10, 2 << 10, *range(1032, 8, -16))
_LARGER_THAN_ANY_GAP = 120 << 10  # Yet too small for malloc to map it apart.
_MOST_BYTES_OF_A_SIZE = 256 << 10


def settle_heap() -> None:
    gc.collect()
    gc.freeze()  # A collection in a fork would otherwise write to every page that holds an object.
    _fill_pools(_allocator("PyObject_Malloc"))
    _fill_free_chunks(_allocator("PyMem_RawMalloc"))


def _allocator(name: str) -> Callable[[int], int]:
    return ctypes.PYFUNCTYPE(ctypes.c_size_t, ctypes.c_size_t)((name, ctypes.pythonapi))


def _fill_pools(allocate: Callable[[int], int]) -> None:
    """For each size, until three blocks in a row show that an empty pool has been opened."""
    for size in _SMALL_SIZES:
        first = second = 0
        for _ in range(_MOST_BYTES_OF_A_SIZE // size):
            third = allocate(size)
            if first % _POOL_SIZE == _POOL_HEADER and third - second == second - first == size:
                break
            first, second = second, third


def _fill_free_chunks(allocate: Callable[[int], int]) -> None:
    """For each size, until a block comes from the top of the heap."""
    top = allocate(_LARGER_THAN_ANY_GAP)
    for size in _LARGE_SIZES:
        for _ in range(_MOST_BYTES_OF_A_SIZE // size):
            if allocate(size) > top:
                break
