"""Python runs this as it starts an entry that is a program. See `guard`."""

import os
import sys
from typing import NoReturn

import msgspec

from compete.referee.in_bot.guard import VARIABLE, bar_installed_bots, hide_other_libraries
from compete.referee.in_bot.wire import InstalledBots, Libraries


def _forfeit(reason: str) -> NoReturn:
    print(f"It {reason}.", file=sys.stderr, flush=True)
    os._exit(1)


if __name__ == "sitecustomize":
    _installed, _libraries = msgspec.json.decode(
        os.environ[VARIABLE], type=tuple[InstalledBots | None, Libraries | None]
    )
    if _installed:
        bar_installed_bots(_installed, forfeit=_forfeit)
    if _libraries:
        hide_other_libraries(_libraries)
