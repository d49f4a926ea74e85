"""Results between each two bots."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from compete.leaderboard.outcomes import Floats
from compete.leaderboard.records import Score


class HeadToHead(Mapping[str, Mapping[str, Score]]):
    """Makes a bot's row when it is asked for: a thousand bots have a million scores."""

    def __init__(self, bots: Sequence[str], *, wins: Floats, draws: Floats) -> None:
        self._bots, self._wins, self._draws = bots, wins, draws
        self._places = {bot: place for place, bot in enumerate(bots)}

    def __getitem__(self, bot: str) -> Mapping[str, Score]:
        place = self._places[bot]
        scores = np.column_stack([self._wins[place], self._draws[place], self._wins[:, place]])
        rows = zip(self._bots, scores.astype(int).tolist(), strict=True)
        return {opponent: Score(*score) for opponent, score in rows if any(score)}

    def __iter__(self) -> Iterator[str]:
        return iter(self._bots)

    def __len__(self) -> int:
        return len(self._bots)
