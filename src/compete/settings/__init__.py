"""What a user asks for. `compete.toml`, flags and keywords become one checked value, here."""

from compete.settings.declaring import Scope
from compete.settings.sections import ContestSettings, Scheme
from compete.settings.settings import (
    CONDITIONS,
    LIMITS,
    OF_A_RUN,
    PUBLIC,
    Settings,
    read_settings,
    typed_game,
)

__all__ = [
    "CONDITIONS",
    "LIMITS",
    "OF_A_RUN",
    "PUBLIC",
    "ContestSettings",
    "Scheme",
    "Scope",
    "Settings",
    "read_settings",
    "typed_game",
]
