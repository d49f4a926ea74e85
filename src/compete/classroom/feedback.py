"""One page for each student, which needs no other file and holds no other bot's words."""

import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from compete.classroom.authors import version_key
from compete.classroom.downloads import System
from compete.classroom.marks import ClassMarks, Mark
from compete.leaderboard import wording
from compete.leaderboard.site.pages import load_templates
from compete.leaderboard.site.replays import replay_page
from compete.platform.game import Game
from compete.platform.records import Match, Seat
from compete.platform.redaction import for_author
from compete.platform.store import MatchFilter, Reader
from compete.platform.text import words

MOST_REPLAYS, MOST_TRACEBACKS = 3, 20


class _Played(NamedTuple):
    """A match, with the student's seat in it."""

    match: Match
    seat: Seat


class _Fault(NamedTuple):
    """The matches in which a bot faulted for one reason. `seat` is that of the first."""

    seat: Seat
    matches: list[int]
    output: str


class _Replay(NamedTuple):
    title: str
    page: str


class FeedbackPages:
    """Takes a `public` reader: a match of a `beats` test would give the luck of the tests away."""

    def __init__(self, marks: ClassMarks, reader: Reader, game: Game) -> None:
        self._marks, self._reader, self._game = marks, reader, game
        self._template = load_templates(Path(__file__).parent / "templates").get_template(
            "feedback.html"
        )

    def page(self, mark: Mark) -> str:
        played = self._played(mark)
        seats = [each.seat for each in played]
        turns = sum(seat.moves + (seat.stage == "playing") for seat in seats)
        return self._template.render(
            alone=True,
            mark=mark,
            marks=self._marks,
            matches=len(played),
            limits=played[-1].match.limits if played else None,
            per_move=sum(seat.seconds for seat in seats) / max(1, turns),
            slowest=max((seat.slowest for seat in seats), default=0),
            memory=max((seat.peak_memory for seat in seats), default=0),
            faults=self._faults(played),
            replays=[self._replay(each) for each in self._instructive(played)],
        )

    def _played(self, mark: Mark) -> list[_Played]:
        """List the matches that count for the version that was marked."""
        marks, key = self._marks, mark.author.key
        where = MatchFilter(pool=marks.pool.id, status="finished", versions=(marks.ids([key]),))
        played = []
        for match in self._reader.matches(where):
            keys = [version_key(seat.bot, seat.version) for seat in match.seats]
            is_fair = key in marks.late or marks.late.isdisjoint(keys)
            if is_fair and match.run not in marks.uncounted_runs:
                own = (seat for seat, each in zip(match.seats, keys, strict=True) if each == key)
                # A match that every seat forfeited is not rated, but its faults count.
                played += [_Played(match, seat) for seat in own if match.rated or seat.rank is None]
        return played

    def _faults(self, played: Sequence[_Played]) -> list[_Fault]:
        """Group the faults by reason. The commonest of each kind comes first, then the rest."""
        alike: dict[tuple[str, str], list[_Played]] = {}
        for each in played:
            if each.seat.fault:
                alike.setdefault((each.seat.fault, each.seat.detail), []).append(each)
        keys = sorted(alike, key=lambda key: -len(alike[key]))
        firsts = {key[0]: key for key in reversed(keys)}.values()
        faults: list[_Fault] = []
        for key in sorted(keys, key=lambda key: key not in firsts):
            (match, seat), output = alike[key][0], ""
            if len(faults) < MOST_TRACEBACKS:
                output = self._reader.whole(match).seats[match.seats.index(seat)].output
            faults.append(_Fault(seat, [each.match.id for each in alike[key]], output))
        return faults

    def _instructive(self, played: Sequence[_Played]) -> list[_Played]:
        """Choose replays: the worst matches by points, or the quickest loss to a few opponents.

        The bots under `beats` come first, and then the weakest. Forfeits teach least, so come last.
        """
        if self._marks.pool.ranked_by == "points":
            worst = sorted(played, key=lambda p: (bool(p.seat.fault), p.seat.points or 0))
            return worst[:MOST_REPLAYS]
        marks = self._marks
        losses = []
        for each in played:
            if each.seat.rank != 1:
                best = min(each.match.seats, key=lambda seat: seat.rank or 0)
                row = marks.scale.get(winner := version_key(best.bot, best.version))
                is_other, strength = best.bot not in marks.opponents, row.value if row else 0
                order = (bool(each.seat.fault), is_other, strength, each.match.plies)
                losses.append((order, winner, each))
        chosen: dict[str, _Played] = {}
        for _, winner, each in sorted(losses, key=lambda loss: loss[0]):
            chosen.setdefault(each.seat.fault or f"to {winner}", each)
        return list(chosen.values())[:MOST_REPLAYS]

    def _replay(self, played: _Played) -> _Replay:
        match, seat = played
        if seat.fault:
            result = f"It {wording.FAULTS[seat.fault]}"
        elif self._marks.pool.ranked_by == "points":
            result = f"It made {words.number(seat.points or 0)} points"
        else:
            result = wording.verdict(match)
        whole = for_author(self._reader.whole(match), seat.bot)
        page = replay_page(whole, self._game, with_output=True)
        return _Replay(f"Match {match.id}: {result}, at ply {match.plies}", page)


def page_path(folder: Path, mark: Mark) -> Path:
    return folder / f"{mark.author.bot}.html"


def write_moodle_zip(path: Path, marks: Iterable[Mark], *, folder: Path) -> None:
    """Zip the pages that are in `folder`, for Moodle's "Upload multiple feedback files in a zip".

    Its mod/assign/feedback/file/importziplib.php splits a name at `_`, and goes by the number.
    """
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as zipped:
        for mark in marks:
            student, name = mark.author.student, mark.author.bot.replace("_", "-")
            if student.system is System.MOODLE:
                entry = f"{name}_{student.id}_assignsubmission_file_feedback.html"
                zipped.write(page_path(folder, mark), entry)
