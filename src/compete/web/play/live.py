"""Matches in progress: the referee's thread on one side of each, and pages on the other."""

import logging
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Condition, Lock, Thread

from msgspec import Struct

from compete.entrants.environment import Environment
from compete.leaderboard import wording
from compete.leaderboard.site import links
from compete.leaderboard.site.frames import Frame, FrameRecorder
from compete.platform.errors import CompeteError, FieldError, InputError
from compete.platform.game import State
from compete.platform.records import Match
from compete.platform.replay import Ply
from compete.platform.text import words
from compete.platform.values import Json, Move
from compete.referee.seats import Abandon, Resign
from compete.tournament.single_match import as_seen, play_single_match, viewpoint
from compete.web.config import Config
from compete.web.play.forms import Lineup, MatchForm, read_form
from compete.web.play.turns import PageAnswer, Turn, make_turn, read_answer

log = logging.getLogger(__name__)

MOST_PLIES = 50_000
"""Every frame is kept in memory, and a page chooses how long its match is."""
IDLE = 3600.0
"""Seconds without a move after which a match gives up its place, even if a page shows it."""
_MOST_ENDED = 16
"""Kept so that their pages can be reloaded, or restarted."""
_RELOAD = 3.0
"""Seconds for which a match keeps its place unwatched, because its page may be loading."""
_WAIT_FOR_END = 10.0


class Ending(Struct, frozen=True):
    verdict: str
    reasons: list[str]
    replay: str = ""


class Update(Struct, frozen=True):
    frames: list[Frame]
    turn: Turn | None
    ending: Ending | None


@dataclass
class _Person:
    name: str
    choose: Callable[[int], Move]


class LiveMatch:
    """Pages see a replica that holds only what the person's seat may see."""

    def __init__(self, lineup: Lineup, *, config: Config, environment: Environment) -> None:
        self.lineup = lineup
        self.ending: Ending | None = None
        self.abandoned = ""
        self._config, self._environment = config, environment
        self._changed = Condition()
        self._recorder: FrameRecorder | None = None
        self._seat: int | None = None
        self._turn: Turn | None = None
        self._turns = 0
        self._move: Move = None
        self._resigning = False
        self._field = ""
        self._pages: set[Callable[[], object]] = set()
        self._last_watched = self._last_moved = time.monotonic()

    def start(self) -> None:
        Thread(target=self._run, daemon=True).start()

    def wait_for_start(self) -> None:
        """Raises InputError if the match could not begin."""
        with self._changed:
            self._changed.wait_for(lambda: self._recorder or self.ending)
            if self._recorder is None and self.ending:
                raise FieldError(" ".join(self.ending.reasons), field=self._field)

    def wait_for_end(self, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self.ending, seconds)

    # What pages call.

    @contextmanager
    def watching(self, wake: Callable[[], object]) -> Iterator[None]:
        """Have `wake` called, from any thread, at each change."""
        with self._changed:
            self._pages.add(wake)
        try:
            yield
        finally:
            with self._changed:
                self._pages.remove(wake)
                self._last_watched = time.monotonic()

    @property
    def unwatched(self) -> float:
        """Seconds since a page last showed this match, or since it became idle."""
        now = time.monotonic()
        return max(0 if self._pages else now - self._last_watched, now - self._last_moved - IDLE)

    def update(self, *, since: int) -> Update:
        with self._changed:
            return Update(
                self._recorder.frames[since:] if self._recorder else [], self._turn, self.ending
            )

    def answer(self, answer: PageAnswer) -> None:
        with self._changed:
            if not (self._recorder and self._turn and self._turn.id == answer.turn):
                raise InputError("That turn is over.")
            self._move = read_answer(self._recorder.state, answer, seat=self._turn.seat)
            self._turn = None
            self._announce()

    def resign(self) -> None:
        """The person who is to move, or who is next to, gives up."""
        with self._changed:
            self._resigning, self._turn = True, None
            self._announce()

    def abandon(self, reason: str) -> None:
        """End the bots and store nothing. A bot that is thinking first finishes its move."""
        with self._changed:
            self.abandoned, self._turn = self.abandoned or reason, None
            self._announce()

    # What the referee calls, in the match's own thread.

    def begin(self, setup: Json) -> None:
        state = self.lineup.game.start(setup)
        self._seat = viewpoint(state, self.lineup.people)
        with self._changed:
            self._recorder = FrameRecorder(state, seat=self._seat)
            self._recorder.draw()
            self._last_watched = time.monotonic()
            self._announce()

    def see(self, state: State, ply: Ply) -> None:
        with self._changed:
            if ply.number > MOST_PLIES:
                self.abandon(f"It passed {MOST_PLIES:,} plies. Play it with: compete run")
            self._stop_if_abandoned()
            assert self._recorder
            self._last_moved = time.monotonic()
            seen = as_seen(ply, state=state, seat=self._seat)
            self._recorder.describe(seen)
            seen.advance(self._recorder.state)
            self._recorder.draw()
            self._announce()

    def _choose(self, seat: int) -> Move:
        with self._changed:
            assert self._recorder
            if not self._resigning:
                self._turns += 1
                self._turn = make_turn(self._recorder.state, seat=seat, id=self._turns)
                self._announce()
            self._changed.wait_for(lambda: not self._turn or self.abandoned)
            self._stop_if_abandoned()
            if self._resigning:
                self._resigning = False
                raise Resign
            return self._move

    def _stop_if_abandoned(self) -> None:
        if self.abandoned:
            raise Abandon

    def _run(self) -> None:
        try:
            with self._environment:
                match = self._play()
            replay = f"/{links.replay_link(match.id)}"
            ending = Ending(_verdict(match, self.lineup), wording.reasons(match), replay)
        except Abandon:
            ending = Ending("Abandoned", [self.abandoned])
        except CompeteError as error:
            whole = self._config.with_output
            self._field = error.field if isinstance(error, FieldError) else ""
            ending = Ending("Not played", [str(error) if whole else error.public])
        except Exception:
            log.exception("A match failed.")
            ending = Ending("Not played", ["The server failed. Its terminal says why."])
        with self._changed:
            self.ending, self._turn = ending, None
            self._announce()

    def _play(self) -> Match:
        lineup = self.lineup
        seats = zip(lineup.specs, lineup.names, strict=True)
        return play_single_match(
            lineup.settings,
            self._environment,
            players=[spec or _Person(name, self._choose) for spec, name in seats],
            watcher=self,
            rated=self._config.rated,
            start=lineup.start,
        )

    def _announce(self) -> None:
        self._changed.notify_all()
        for wake in self._pages:
            wake()


class FullError(CompeteError):
    """No more matches can be played at once."""


class LiveMatches:
    """The matches in progress, and how many there may be."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._lock = Lock()
        self._matches: dict[str, LiveMatch] = {}
        self.closed = False

    def get(self, key: str) -> LiveMatch | None:
        return self._matches.get(key)

    def start(self, form: MatchForm) -> str:
        """Begin a match and give its key, which is all that it takes to see and play it."""
        environment, key = self._config.environment(), secrets.token_urlsafe(12)
        lineup = read_form(form, environment=environment, config=self._config)
        match = LiveMatch(lineup, config=self._config, environment=environment)
        with self._lock:
            self._make_room()
            self._matches[key] = match
            match.start()
        try:
            match.wait_for_start()
        except InputError:
            with self._lock:
                self._matches.pop(key, None)
            raise
        return key

    def close(self) -> None:
        self.closed = True
        with self._lock:
            for match in self._running():
                match.abandon("The server was stopped.")
            for match in self._running():
                match.wait_for_end(_WAIT_FOR_END)

    def _running(self) -> list[LiveMatch]:
        return [match for match in self._matches.values() if not match.ending]

    def _make_room(self) -> None:
        most = self._config.most_matches
        for key in [key for key, match in self._matches.items() if match.ending][:-_MOST_ENDED]:
            del self._matches[key]
        for match in sorted(
            self._running(), key=lambda each: (not each.abandoned, -each.unwatched)
        ):
            if len(self._running()) >= most and (match.abandoned or match.unwatched > _RELOAD):
                match.abandon("Nobody was following it, and its place was needed.")
                match.wait_for_end(_WAIT_FOR_END)
        if self.closed or len(self._running()) >= most:
            raise FullError(f"The server is full: it plays {most} at once. Try again soon.")


def _verdict(match: Match, lineup: Lineup) -> str:
    """A person who plays alone against bots is told how they did."""
    if len(lineup.people) != 1 or (own := match.seats[lineup.people[0]]).rank is None:
        return wording.verdict(match)
    has_score = match.pool.ranked_by == "points" and own.forfeit_ply is None
    score = f"You scored {words.number(own.points)}" if has_score and own.points is not None else ""
    if score and wording.shared_points(match) is not None:
        return score  # Alone, or in a team.
    if own.rank == 1 and not match.winner:
        return wording.verdict(match)
    if len(match.seats) == 2:
        return ". ".join(filter(None, ["You won" if own.rank == 1 else "You lost", score]))
    if own.rank == 1:
        return "You won"
    return f"You came {words.place(own.rank)} of {len(match.seats)}. {wording.verdict(match)}"
