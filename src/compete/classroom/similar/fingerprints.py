"""From source to fingerprints that renaming, comments and layout do not change.

Source becomes tokens, in which all names are the same. Each window of tokens has a fingerprint.
copydetect's own filter is not used, as it keeps docstrings, nearly every name in JavaScript, and
some names in each other language.
"""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cache, partial
from itertools import cycle, islice
from time import thread_time
from typing import NamedTuple
from zlib import crc32

import numpy as np
from copydetect.utils import hashed_kgrams
from numpy.typing import NDArray
from pygments.lexers import get_lexer_by_name
from pygments.token import (
    Comment,
    Error,
    Keyword,
    Name,
    Number,
    String,
    Text,
    _TokenType,
    is_token_subtype,
)

from compete.classroom.similar.sources import SourceFile, Work
from compete.platform.cores import allowed_cores
from compete.platform.errors import CompeteError
from compete.platform.helper import Helper, HelperError

WINDOW = 20
"""Tokens in the shortest passage that counts, which is two or three lines."""

_TEXT_FOR_A_WORKER = 1_000_000
"""Characters. Fewer take less time than starting a process does."""
_LEXING_SECONDS = 10
"""For one entry. Pygments can take minutes over text that is unlike its language."""
_TOO_SLOW = "it takes too long to read"
_DROPPED, _NAME, _NUMBER, _VERBATIM = range(4)
# Formatters add and remove these.
_OPTIONAL = frozenset(",;{}")


class Tokens(NamedTuple):
    spans: NDArray[np.int32]
    """Where each token starts and ends in the text."""
    fingerprints: NDArray[np.int64]
    """Of the window that starts at each token."""
    is_code: NDArray[np.bool_]
    """For each window, whether it has a name. A table of numbers has none."""


def lex_entries(
    works: Sequence[Work], *, advance: Callable[[], None]
) -> dict[tuple[str, str], Tokens]:
    """Lex each different file once, and give them by key. One that takes too long is unread."""
    batches, seen = [], set[tuple[str, str]]()
    lexed: dict[tuple[str, str], Tokens] = {}
    for work in works:
        batches.append([file for file in work.files if file.key not in seen])
        seen.update(file.key for file in work.files)
    with closing(_lex_batches(batches)) as results:
        for batch, found in zip(batches, results, strict=True):
            lexed |= {file.key: tokens for file, tokens in zip(batch, found, strict=False)}
            advance()
    for work in works:
        work.unread |= {file.path: _TOO_SLOW for file in work.files if file.key not in lexed}
        work.files = [file for file in work.files if file.key in lexed]
        if not work.files:
            work.problem = work.problem or _TOO_SLOW
    return lexed


def _lex_batches(batches: list[list[SourceFile]]) -> Generator[list[Tokens], None, None]:
    size = sum(len(file.text) for batch in batches for file in batch)
    workers = min(len(allowed_cores()), size // _TEXT_FOR_A_WORKER)
    if workers < 2:
        yield from _lex_each(batches)
        return
    with ExitStack() as stack:
        helpers = [Helper(_lex_each, name="lexer") for _ in range(workers)]
        for helper in helpers:
            stack.callback(helper.reap)
        for helper, batch in zip(cycle(helpers), batches):
            helper.send(batch)
        try:
            yield from map(Helper.receive, islice(cycle(helpers), len(batches)))
        except HelperError as error:
            raise CompeteError(f"A worker died while it read the entries. {error}") from None


def _lex_each(batches: Iterable[list[SourceFile]]) -> Generator[list[Tokens], None, None]:
    for files in batches:
        deadline, lexed = thread_time() + _LEXING_SECONDS, []
        with suppress(TimeoutError):
            for file in files:
                lexed.append(lex(file, deadline=deadline))
        yield lexed


def lex(file: SourceFile, *, deadline: float = np.inf) -> Tokens:
    """Raise TimeoutError once this thread's CPU time is past the deadline."""
    lexer = get_lexer_by_name(file.language)
    # At the top level this lexer looks for functions' heads, and what it finds depends on layout.
    stack = ("function" if file.language == "cpp" else "root",)
    codes: list[int] = []
    edges: list[int] = []
    lexed = lexer.get_tokens_unprocessed(file.text + "\n", stack)  # type: ignore[call-arg]
    for count, (start, kind, text) in enumerate(lexed):
        if not count % 64 and thread_time() > deadline:
            raise TimeoutError
        code = _code(kind)
        if code == _DROPPED or text in _OPTIONAL or not text:
            continue
        if code == _NAME and codes and codes[-1] == _NAME and edges[-1] == start:
            edges[-1] += len(text)  # Some lexers break a name at each letter that is not ASCII.
        else:
            codes.append(crc32(text.encode(errors="replace")) if code == _VERBATIM else code)
            edges += start, start + len(text)
    return Tokens(
        np.array(edges, np.int32).reshape(-1, 2),
        hashed_kgrams(tuple(codes), WINDOW).astype(np.int64),
        any_in_windows(np.array(codes) == _NAME, WINDOW),
    )


@cache
def _code(kind: _TokenType) -> int:
    """Say what a kind of token becomes. Strings go with comments, as either may be a docstring."""
    is_a = partial(is_token_subtype, kind)
    if any(map(is_a, (Text, Comment, String, Keyword.Namespace, Name.Namespace))):
        return _DROPPED
    if any(map(is_a, (Name, Keyword.Type, Error))):
        return _NAME
    return _NUMBER if is_a(Number) else _VERBATIM


def any_in_windows(flags: NDArray[np.bool_], width: int) -> NDArray[np.bool_]:
    before = np.concatenate([[0], flags.cumsum()])
    return before[width:] > before[:-width]
