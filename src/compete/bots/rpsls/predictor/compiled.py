"""The one way in which the predictor's inner loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numpy.typing import NDArray

from compete.bots.numba_cache import cached_njit

Array = NDArray[Any]
F = TypeVar("F", bound=Callable[..., Any])

# These loops allocate nothing, so they go without numba's reference counts, which would cost
# several times the work itself. Callers pass in every array that is to be filled.
_OPTIONS: dict[str, Any] = {
    "_nrt": False,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract"},
}


def compiled(function: F) -> F:
    return cast(F, cached_njit(function, **_OPTIONS))
