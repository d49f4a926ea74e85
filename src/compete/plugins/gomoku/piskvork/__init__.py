"""The Piskvork protocol, which Gomocup's engines speak."""

from compete.platform.dialect import Dialect
from compete.platform.hooks import hookimpl
from compete.plugins.gomoku.piskvork.manager import Piskvork


@hookimpl
def compete_dialects() -> list[type[Dialect]]:
    return [Piskvork]
