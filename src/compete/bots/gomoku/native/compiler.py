"""Compiling a function for the types that it is annotated with, once for an install."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit, types

F = TypeVar("F", bound=Callable[..., Any])

_TYPES = {int: types.int64, bool: types.boolean, None: types.void}


def exported(function: F) -> F:
    """Compile a function that Python calls too. It runs without the interpreter's lock."""
    return _compile(function, nogil=True)


def internal(function: F) -> F:
    """Compile a function that only compiled code calls."""
    return _compile(function, no_cpython_wrapper=True)


def inlined(function: F) -> F:
    """Like `internal`, for a function so small or so hot that it is copied into its callers."""
    return _compile(function, no_cpython_wrapper=True, forceinline=True)


def _compile(function: F, **options: bool) -> F:
    signature = inspect.signature(function)
    result, *parameters = (
        _TYPES.get(kind) or kind._numba_type_
        for kind in (
            signature.return_annotation,
            *(parameter.annotation for parameter in signature.parameters.values()),
        )
    )
    settings = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
    try:
        # numba keeps the code beside the source or, if that is read-only, in the user's cache.
        return cast(F, njit(result(*parameters), cache=True, **settings)(function))
    except (RuntimeError, OSError):  # Neither can be written.
        return cast(F, njit(result(*parameters), **settings)(function))
