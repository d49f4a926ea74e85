"""Keeping compiled code between runs. Where it cannot be kept, the bots still play."""

# numba's cache has no type annotations.
# mypy: allow-untyped-calls, disable-error-code=no-untyped-def

import functools
import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba import config, njit
from numba.core.caching import FunctionCache
from numba.misc.appdirs import AppDirs

log = logging.getLogger(__name__)


def cached_njit(function: Callable[..., Any], **options: Any) -> Any:
    """`njit(cache=True)`, except that a cache which cannot be used is only warned of."""
    dispatcher: Any = njit(**options)(function)
    try:
        dispatcher._cache = _Cache(function)
    except RuntimeError:  # numba has tried these, and a folder beside the source.
        users = AppDirs(appname="numba", appauthor=False).user_cache_dir
        _warn(vars(config)["CACHE_DIR"] or users, "it cannot be written")
    return dispatcher


class _Cache(FunctionCache):
    def load_overload(self, sig, target_context):
        with suppress(OSError):
            return super().load_overload(sig, target_context)

    def save_overload(self, sig, data):
        try:
            super().save_overload(sig, data)
        except OSError as error:
            _warn(Path(self.cache_path).parent, error.strerror)


@functools.cache
def _warn(folder: object, cause: str) -> None:
    log.warning(
        "numba cannot keep compiled code in %s (%s), so each run waits for it to compile. "
        "Set NUMBA_CACHE_DIR to a folder that you can write to.",
        folder,
        cause,
    )
