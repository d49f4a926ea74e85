"""Finding a Python bot's costliest functions.

The matches of a check are played a second time for this, so the profiler changes no verdict.
"""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import msgspec
from msgspec import structs

from compete.authoring.check import CheckedMatch, check_bot
from compete.entrants.environment import Environment
from compete.platform.errors import InputError
from compete.platform.records import Entrant
from compete.referee.in_bot.wire import Code, FunctionTime
from compete.settings import Settings

_SHOWN = 8
_read_totals = msgspec.json.Decoder(tuple[float, list[FunctionTime]]).decode


def require_python(entrant: Entrant, environment: Environment) -> Code:
    if not isinstance(code := environment.install(entrant).code, Code):
        raise InputError(f"--profile is for Python bots, and {entrant.name} is a program.")
    return code


def profile_bot(
    entrant: Entrant,
    environment: Environment,
    settings: Settings,
    *,
    against: str,
    checks: Sequence[CheckedMatch],
) -> list[FunctionTime]:
    """List the functions that cost the most, with their times as shares of the bot's."""
    bots, code = environment.launcher.bots, require_python(entrant, environment)
    plain = bots[entrant.version]
    bots[entrant.version] = replace(plain, code=structs.replace(code, is_profiled=True))
    # The referee cannot tell the sampler's time from the bot's, so a larger bank pays for it.
    bank = settings.limits.bank + 1 + max(check.result.seconds for check in checks) / 4
    limits = structs.replace(settings.limits, bank=bank)
    try:
        sampled = check_bot(entrant, environment, settings, against=against, limits=limits)
    finally:
        bots[entrant.version] = plain
    reports = [_last_totals(check.result.output) for check in sampled]
    whole = sum(seconds for seconds, _ in reports) or 1.0
    own: defaultdict[tuple[str, str, int], float] = defaultdict(float)
    total = own.copy()
    folder = plain.path and (plain.path if plain.path.is_dir() else plain.path.parent)
    for each in (function for _, functions in reports for function in functions):
        key = each.function, each.file.removeprefix(f"{folder}{os.sep}"), each.line
        own[key] += each.own / whole
        total[key] += each.total / whole
    shown = {key for by in (own, total) for key in sorted(by, key=by.__getitem__)[-_SHOWN:]}
    rows = (FunctionTime(*key, round(own[key], 3), round(total[key], 3)) for key in shown)
    return sorted(rows, key=lambda row: (-row.own, -row.total, row.function))


def _last_totals(output: str) -> tuple[float, list[FunctionTime]]:
    for line in reversed(output.splitlines()):
        with suppress(msgspec.DecodeError):
            return _read_totals(line)
    return 0.0, []
