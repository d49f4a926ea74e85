"""The tables inside `compete.toml`: `[marks]` and `[contest]`."""

from datetime import datetime
from typing import Any

from compete.platform.errors import InputError
from compete.platform.text.words import moment
from compete.settings.declaring import Section, Setting
from compete.settings.kinds import MOMENT, NAME, TEXT, Kind, number, size, whole

MOST_MATCHES = 10_000_000

_MARKS = number("a number of marks", 0, 1_000_000)
_COUNT = whole(0, MOST_MATCHES)


def _marks_by_bot(given: Any) -> dict[str, float]:
    return {NAME.convert(bot): _MARKS.convert(marks) for bot, marks in {**given}.items()}


class Scheme(Section):
    """The keys of `[marks]`. `sound`, `beats` and `rank` are the most that each part is worth."""

    sound = Setting(_MARKS, 0.0)
    beats = Setting(Kind("marks by bot, such as { random = 20 }", _marks_by_bot), lambda _: {})
    rank = Setting(_MARKS, 0.0)
    beats_share = Setting(number("a score", 0.05, 0.95), 0.5)
    beats_matches = Setting(whole(1, MOST_MATCHES), 200)
    column = Setting[str | None](NAME, None)

    @property
    def total(self) -> float:
        return self.sound + sum(self.beats.values()) + self.rank


class ContestSettings(Section):
    """The keys of `[contest]`, for `compete host`."""

    title = Setting(NAME, "")
    rules = Setting(TEXT, "")
    start = Setting[datetime | None](MOMENT, None)
    deadline = Setting[datetime | None](MOMENT, None)
    join_key = Setting(NAME, "")
    submissions_per_day = Setting(_COUNT, 10)
    challenges_per_day = Setting(_COUNT, 20)
    plays_per_day = Setting(_COUNT, 30)
    joins_per_hour = Setting(_COUNT, 60)
    most_participants = Setting(_COUNT, 1000)
    ladder_matches = Setting(_COUNT, 200)
    upload_size = Setting(size("16M", least=1 << 20), 16 << 20)
    storage = Setting(size("256M", least=1 << 20), 256 << 20)

    def __init__(self, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.require_start_before(self.deadline)

    def require_start_before(self, deadline: datetime | None) -> None:
        if self.start and deadline and deadline <= self.start:
            raise InputError(
                f"The start ({moment(str(self.start))} UTC) must come before "
                f"the deadline ({moment(str(deadline))} UTC)."
            )
