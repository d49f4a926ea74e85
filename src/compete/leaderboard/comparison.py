"""The running evidence on whether a new bot beats an old one."""

from hashlib import blake2b

from compete.leaderboard.sprt import Sprt, Verdict
from compete.platform.records import Match
from compete.platform.values import encode

STALE_PAIRS = 12
"""After this many repeats or void pairs in a row, more play is taken to be pointless."""


class Comparison:
    """Takes seat-swapped pairs of whole matches, in order, and stops counting at a verdict."""

    def __init__(self, new: str, test: Sprt) -> None:
        self.test = test
        self.counts = [0] * 5
        """Distinct pairs in which the new bot scored 0, ½, 1, 1½ and 2."""
        self.repeats = 0
        self.void = 0
        self.llr = 0.0
        self.verdict: Verdict = "undecided"
        self._new = new
        self._with_repeats = [0] * 5
        self._seen: set[bytes] = set()
        self._stale = 0
        self._halves: dict[int, Match] = {}

    @property
    def pairs(self) -> int:
        return sum(self.counts)

    @property
    def is_stale(self) -> bool:
        return self._stale >= STALE_PAIRS

    @property
    def is_over(self) -> bool:
        return self.verdict != "undecided" or self.is_stale

    def add(self, match: Match) -> None:
        if self.is_over:
            return
        if (other := self._halves.pop(match.rotation, None)) is None:
            self._halves[match.rotation] = match
            return
        self._stale += 1
        if "void" in (other.status, match.status):
            self.void += 1
            return
        result = self._half_points(other) + self._half_points(match)
        self._with_repeats[result] += 1
        story = blake2b(encode([_story(other), _story(match)]), digest_size=16).digest()
        if story in self._seen:
            self.repeats += 1
            return
        self._seen.add(story)
        self._stale = 0
        self.counts[result] += 1
        self.llr = self.test.llr(self.counts)
        verdict = self.test.verdict(self.llr)
        # Leaving repeats out counts against a bot that always wins the same way, and loses in many.
        if verdict != "undecided" and verdict == self.test.verdict(
            self.test.llr(self._with_repeats)
        ):
            self.verdict = verdict

    def _half_points(self, match: Match) -> int:
        return 1 if match.winner is None else 2 * (match.winner == self._new)


def _story(match: Match) -> list[object]:
    """All that happened in a match, apart from its times."""
    moves = [played.move for played in match.log]
    return [match.setup, moves, match.events, [seat.rank for seat in match.seats]]
