"""Python runs this as it starts an entry that is a program. See `guard`."""

import os
import sys
from typing import NoReturn

import msgspec

from compete.referee.in_bot.guard import VARIABLE, bar_installed_bots
from compete.referee.in_bot.wire import InstalledBots


def _forfeit(reason: str) -> NoReturn:
    print(f"It {reason}.", file=sys.stderr, flush=True)
    os._exit(1)


if __name__ == "sitecustomize":
    _installed = msgspec.json.decode(os.environ[VARIABLE], type=InstalledBots)
    bar_installed_bots(_installed, forfeit=_forfeit)
