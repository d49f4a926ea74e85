"""Calling an agent that was written for Kaggle as kaggle-environments does."""

import inspect
import time
from collections.abc import Callable, Mapping
from types import FunctionType, ModuleType
from typing import Any

from compete.platform.records import TimeControl
from compete.platform.values import Json


class _Fields(dict[str, Any]):
    """An observation or a configuration, whose keys are attributes too."""

    def __init__(self, fields: Mapping[str, Json]) -> None:
        super().__init__(fields)
        self.__dict__ = self


class Agent:
    """A file's last callable. It is given the fields that all of Kaggle's games have."""

    def __init__(self, function: Callable[..., Any], *, path: str, clock: TimeControl) -> None:
        self._function, self._path = function, path
        self._clock, self._bank = clock, clock.bank
        code = getattr(function, "__code__", None)
        self._arguments = code.co_argcount - inspect.ismethod(function) if code else 2

    def __call__(self, observation: Mapping[str, Json], configuration: Mapping[str, Json]) -> Any:
        budget = self._clock.budget(self._bank)
        spare = self._bank - (budget - self._clock.move_time)
        shared = {
            "episodeSteps": 1000,
            "actTimeout": budget,
            "timeout": budget,
            "agentTimeout": 60,
            "runTimeout": 1200,
            "__raw_path__": self._path,
        }
        arguments = (
            _Fields({"remainingOverageTime": spare, **observation}),
            _Fields({**shared, **configuration}),
        )
        began = time.process_time()
        action = self._function(*arguments[: self._arguments])
        self._bank = max(0.0, self._clock.bank_after(self._bank, time.process_time() - began))
        return action.tolist() if hasattr(action, "tolist") else action


def last_callable(module: ModuleType) -> Callable[..., Any] | None:
    """Find the callable that Kaggle would call, unless that is plainly no agent."""
    found: Any = [None, *filter(callable, vars(module).values())][-1]
    # A class, or a function `choose`, is a `Bot` that was written wrongly.
    if found is None or isinstance(found, type) or getattr(found, "__name__", "") == "choose":
        return None
    try:
        parameters = inspect.signature(found).parameters.values()
    except (TypeError, ValueError):
        return None
    needed = [p for p in parameters if p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD]
    return found if len(needed) <= 2 else None


def possible_agents(module: ModuleType) -> list[str]:
    """Name the functions that could be the agent. Kaggle calls the last, which may be a helper."""
    *earlier, (name, last) = [each for each in vars(module).items() if callable(each[1])]
    if type(last) is not FunctionType or is_named_as_agent(last) or "agent" in name.lower():
        return [name]
    functions = [(key, each) for key, each in earlier if type(each) is FunctionType]
    # One that the last callable calls is its helper.
    used = last.__code__.co_names
    return [key for key, each in functions if is_named_as_agent(each) and key not in used] + [name]


def is_named_as_agent(function: Callable[..., Any]) -> bool:
    """Tell whether a function or its first parameter has the name that is usual for an agent."""
    first = next(iter(inspect.signature(function).parameters), "")
    return first.startswith("obs") or "agent" in getattr(function, "__name__", "").lower()
