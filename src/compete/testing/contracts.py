"""The promises that a game makes to the platform, and the failure that names a broken one."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from enum import StrEnum
from typing import Any


class Contract(StrEnum):
    DECLARATION = "the game declares its name, version, seats and clock"
    OPTIONS = "options survive JSON"
    SETUP = "setup is JSON, and depends on its generator alone"
    START = "start depends on the setup alone, and leaves it unchanged"
    TO_MOVE = "to_move lists distinct seats"
    LEGAL_MOVES = "legal moves are accepted"
    ILLEGAL_MOVES = "illegal moves are refused with a reason"
    NOTATION = "parse_move reverses format_move"
    RESOLVE = "resolve does not mutate"
    CHANCE = "all chance comes from the given generator"
    APPLY = "apply advances by the event alone"
    COPIES = "copies are independent"
    EVENTS = "events survive JSON"
    REDACT = "redact changes neither the state nor the event"
    REPLICAS = "replicas keep step"
    SECRETS = "a seat is shown only what its replica knows"
    VIEWS = "a seat is shown no more of a deal than its view holds"
    SAMPLE = "a sample agrees with its replica, and can be played on"
    REPLAYS = "replays agree"
    FORFEITS = "forfeits work"
    ENDING = "matches end"
    RANKS = "ranks give each seat a place, from 1"
    NUMBERS = "points, value and gauges are well formed"
    PICTURES = "view, text, scene and describe are well formed"
    LEARNING = "all_moves and observation keep one form, which fits the legal moves"
    CLICKS = "clicks on a seat's scene play legal moves"


class Recording(StrEnum):
    CURRENT = "each version of the rules has a playthrough"
    UNCHANGED = "the rules change only with their version"


class ContractError(AssertionError):
    """A game broke a contract. `contract` is the promise, in words."""

    def __init__(self, contract: str, detail: str) -> None:
        super().__init__(contract, detail)
        self.contract = contract
        self.detail = detail

    def __str__(self) -> str:
        return f"Broken contract: {self.contract}. {self.detail}"


class _Breach(Exception):
    """Raised by `require`, for the nearest `checking` block to name."""


@contextmanager
def checking(contract: Contract | Recording) -> Iterator[None]:
    """Blame this contract for whatever goes wrong in the block."""
    try:
        yield
    except ContractError:
        raise
    except _Breach as breach:
        raise ContractError(contract, f"{breach}.") from None
    except Exception as error:
        raise ContractError(contract, f"The game raised {error!r}.") from error


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise _Breach(complaint)


def require_alike(one: Mapping[str, Any], other: Mapping[str, Any], complaint: str) -> None:
    """Two sets of answers must be equal. The first that differs is quoted where it differs."""
    for question in {**one, **other}:
        if one.get(question) != other.get(question):
            ours, theirs = repr(one.get(question)), repr(other.get(question))
            pairs = enumerate(zip(ours, theirs, strict=False))
            fork = next((at for at, (a, b) in pairs if a != b), min(len(ours), len(theirs)))
            ours, theirs = (text[max(0, fork - 40) : fork + 40] for text in (ours, theirs))
            raise _Breach(f"{complaint}: {question} gives `{ours}` and `{theirs}`")
