"""Collecting a class's hand-ins into the folder of bots, and admitting each.

What only a check needs is imported there, since a second `collect` often checks nothing.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from enum import StrEnum
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory

from compete.classroom.check_inputs import hash_conditions, hash_folder, hash_handin, hash_of
from compete.classroom.downloads import Download, Handin, System, read_download
from compete.classroom.register import Check, Enrolment, read_register, write_register
from compete.entrants.catalogue import dropped_entry
from compete.entrants.dropped import snapshot_built, snapshot_source
from compete.entrants.environment import Environment
from compete.entrants.handins.archives import TOO_SLOW_TO_LIST, ArchiveReader
from compete.entrants.handins.handin import unpack_handin
from compete.platform.cores import allowed_cores
from compete.platform.errors import InputError, unknown
from compete.platform.game import Game
from compete.platform.records import Limits
from compete.platform.text.words import first_line
from compete.referee.launcher import LoadError

_LARGEST_DOWNLOAD, _MOST_DOWNLOADED_FILES = 64 << 30, 5_000_000
_MISSING = re.compile(r"ModuleNotFoundError: No module named '(\w+)'")
_OWN_FAULT = re.compile(
    r"raised (Syntax|Indentation|Tab|Name|Attribute|Type|Value|Key|Index|ZeroDivision|EOF)Error"
    r"|plays |used a built-in"
)
"""The refusals that surely come from the code. Any other, such as a timeout, is tried again."""
_ADVICE = {
    "raised EOFError": 'Put code that tries the bot out under if __name__ == "__main__"',
    "raised FileNotFoundError": "Hand that file in too, and open it by a path relative to the bot",
    "raised PermissionError": "A bot may not start a process, use the network or reach other files",
}


class Change(StrEnum):
    NEW = "new"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    KEPT = "kept"
    """The organiser has edited the folder, so it was left alone."""


@dataclass(kw_only=True)
class Collected:
    enrolment: Enrolment
    change: Change = Change.NEW
    notes: list[str] = field(default_factory=list)

    @property
    def missing_library(self) -> str:
        """The module that it imports and that is not installed, if that is why it failed."""
        found = _MISSING.search(first_line(self.enrolment.problem))
        return found[1] if found else ""


@contextmanager
def open_downloads(
    paths: Sequence[Path], *, bots: Path, system: System | None = None
) -> Iterator[Download]:
    """Give all the hand-ins in these downloads. Of a student's several, the last one counts."""
    handins: dict[str, Handin] = {}
    origins: dict[str, Path] = {}
    strays = []
    with ArchiveReader(most_bytes=_LARGEST_DOWNLOAD, most_entries=_MOST_DOWNLOADED_FILES) as reader:
        for path in paths:
            here, there = path.resolve(), bots.resolve()
            if here.is_relative_to(there) or there.is_relative_to(here):
                raise InputError(f"Keep {path} apart from {bots}, which the hand-ins are put in.")
            download = read_download(path, reader, system=system)
            if not download.handins:
                raise InputError(f"There is no hand-in in {path}.")
            for handin in download.handins:
                key, name = handin.student.key, handin.student.name
                counts = Counter(file.path for file in handin.files)
                if twice := [file for file, count in counts.items() if count > 1]:
                    handin.notes.append(f"it has {twice[0]} twice, and the later one counts")
                if key in handins and _contents(handins[key], reader) != _contents(handin, reader):
                    # Only a course system's id shows that the two are one student's.
                    if handin.student.system is System.PLAIN or handins[key].student.name != name:
                        raise InputError(
                            f"{handins[key].student.name} in {origins[key]} and {name} in {path} "
                            "differ, but would be one bot. If they are two students, rename one. "
                            "If not, collect one download and then the other."
                        )
                    handin.notes.append(f"it replaces the hand-in from {origins[key].name}")
                handins[key], origins[key] = handin, path
            strays += download.strays
        yield Download(list(handins.values()), strays)


def _contents(handin: Handin, reader: ArchiveReader) -> dict[str, bytes]:
    """Hash each file that can be read. Unpacking reports the others."""
    hashes = {}
    for file in handin.files:
        with suppress(LoadError):
            file.check()
            digest = hashlib.sha256()
            for chunk in reader.chunks(file):
                digest.update(chunk)
            hashes[file.path] = digest.digest()
    return hashes


class Collector:
    """Fills the environment's folder of bots, and keeps the register beside it."""

    def __init__(
        self, environment: Environment, *, game: Game | None, limits: Limits, anonymous: bool
    ) -> None:
        assert environment.bots is not None
        self._environment, self._bots = environment, environment.bots
        self._game, self._limits = game, limits
        self._conditions = hash_conditions(environment, game=game, limits=limits)
        self.register = read_register(self._bots)
        self.renamed = 0
        """How many bots had been collected under real names, and now have pseudonyms."""
        if anonymous and not self.register.anonymous:
            self._give_pseudonyms()

    def _give_pseudonyms(self) -> None:
        enrolments = self.register.enrolments
        self.register.anonymous, self.renamed = True, len(enrolments)
        names = self.register.name_bots([each.student for each in enrolments.values()], taken=())
        for key, enrolment in enrolments.items():
            with suppress(FileNotFoundError):
                (self._bots / enrolment.bot).rename(self._bots / names[key])
            enrolment.bot = names[key]
            write_register(self.register, self._bots)

    def collect(
        self,
        handins: Sequence[Handin],
        *,
        late: bool = False,
        progress: Callable[..., AbstractContextManager[Callable[[], None]]],
    ) -> list[Collected]:
        """Report on each hand-in, and check those whose last check may not hold.

        `late` is for those that changed. `progress(total=N)` gives a function to count checks.
        """
        recalled = [*map(self._recall, handins)]
        results = [*filter(None, recalled)]
        if unchecked := [each for each, known in zip(handins, recalled, strict=True) if not known]:
            self._environment.require_confinement(needed_by="Collecting", game=self._game)
            self._enrol(unchecked)
            with progress(total=len(unchecked)) as advance:
                results += self._check(unchecked, late=late, advance=advance)
        else:
            write_register(self.register, self._bots)  # Who is late may have changed.
        return sorted(results, key=lambda result: result.enrolment.bot.casefold())

    def undo_late(self, pattern: str) -> None:
        """Take back `--late` for the bots that fit. What a download itself calls late stays so."""
        enrolments = self.register.enrolments.values()
        if not (found := [each for each in enrolments if fnmatchcase(each.bot, pattern)]):
            raise unknown("bot", pattern, (each.bot for each in enrolments))
        for each in found:
            each.late, each.collected_late = each.late and not each.collected_late, False

    def _recall(self, handin: Handin) -> Collected | None:
        """Give the last check's report, if nothing that it depends on has changed."""
        enrolment = self.register.enrolments.get(handin.student.key)
        if not (enrolment and (check := enrolment.check)):
            return None
        if check.inputs != self._inputs(handin, enrolment):
            return None
        enrolment.late = handin.late or enrolment.collected_late
        change = Change.KEPT if check.is_kept else Change.UNCHANGED
        return Collected(enrolment=enrolment, change=change, notes=check.notes)

    def _inputs(self, handin: Handin, enrolment: Enrolment) -> str:
        """Hash all that a report depends on. Empty if some of that cannot be read."""
        folder = self._bots / enrolment.bot
        with suppress(LoadError):
            files = hash_handin(handin.files), hash_folder(folder), enrolment.written
            names = folder, handin.student, handin.notes, self.register.anonymous
            return hash_of(self._conditions, files, names)
        return ""

    def _check(
        self, handins: Sequence[Handin], *, late: bool, advance: Callable[[], None]
    ) -> list[Collected]:
        """Unpack and admit each. Programs are admitted last, and meanwhile built on all cores."""
        from concurrent.futures import ThreadPoolExecutor

        builders = ThreadPoolExecutor(len(allowed_cores()))
        results, building = [], []
        try:
            for handin in handins:
                results.append(result := self._unpack(handin, late=late))
                inputs = self._inputs(handin, result.enrolment)
                folder = self._bots / result.enrolment.bot
                if any(folder.glob("[Bb]ot.toml")) or self._environment.settings.submission:
                    building.append((result, inputs, builders.submit(self._build, folder)))
                else:
                    self._admit(result, inputs=inputs)
                    advance()
            for result, inputs, build in building:
                build.result()
                self._admit(result, inputs=inputs)
                advance()
        finally:
            builders.shutdown(cancel_futures=True, wait=False)
            write_register(self.register, self._bots)
        return results

    def _enrol(self, handins: Sequence[Handin]) -> None:
        """Give new students their bots' names, and write those down before any folder."""
        self._bots.mkdir(parents=True, exist_ok=True)
        enrolments = self.register.enrolments
        new = [handin.student for handin in handins if handin.student.key not in enrolments]
        taken = {dropped_entry(path).name for path in self._bots.iterdir()}
        taken |= {entry.name for entry in self._environment.registry.bots if not entry.path}
        names = self.register.name_bots(new, taken=taken)
        enrolments |= {each.key: Enrolment(bot=names[each.key], student=each) for each in new}
        write_register(self.register, self._bots)

    def _unpack(self, handin: Handin, *, late: bool) -> Collected:
        from compete.platform.store.writing import now

        enrolment = self.register.enrolments[handin.student.key]
        result = Collected(enrolment=enrolment, notes=[*handin.notes])
        is_new, enrolment.check = not (enrolment.written or enrolment.problem), None
        enrolment.student, enrolment.late = handin.student, handin.late or enrolment.collected_late
        folder = self._bots / enrolment.bot
        # In the same file system, so that a folder is replaced by renaming and never half there.
        with TemporaryDirectory(prefix=".collecting-", dir=self._bots) as staging:
            fresh, problem = Path(staging, "new"), ""
            try:
                result.notes += unpack_handin(
                    handin.files, fresh, programs=self._environment.programs
                )
            except LoadError as error:
                problem = str(error)
            present, wanted = _hash_written(folder), "" if problem else _hash_written(fresh)
            if present == wanted:
                result.change = Change.NEW if is_new else Change.UNCHANGED
            elif present not in ("", enrolment.written):
                result.change = Change.KEPT
                waiting = "" if wanted == enrolment.written else " in place of a newer hand-in"
                result.notes = [
                    f"your own files in {folder} play{waiting}. Remove them to undo that"
                ]
                return result
            else:
                result.change = Change.NEW if is_new else Change.UPDATED
                enrolment.written_at = now()
                if present:
                    folder.rename(Path(staging, "old"))
                if wanted:
                    fresh.rename(folder)
        if is_new or wanted != enrolment.written:
            enrolment.late, enrolment.collected_late = handin.late or late, late
        enrolment.written, enrolment.problem = wanted, self._masked(problem, enrolment)
        result.notes = [self._masked(note, enrolment) for note in result.notes]
        return result

    def _build(self, folder: Path) -> None:
        """Build ahead of `admit`, which then finds the result or the failure."""
        with suppress(LoadError):
            if folder.exists():
                snapshot_built(snapshot_source(folder, self._environment), self._environment)

    def _admit(self, result: Collected, *, inputs: str) -> None:
        """Load the bot, and remember the report unless this machine may be to blame."""
        from compete.entrants.admit import Refusal, admit

        enrolment = result.enrolment
        will_repeat = TOO_SLOW_TO_LIST not in enrolment.problem
        if (folder := self._bots / enrolment.bot).exists():
            verdict = admit(folder, self._environment, game=self._game, limits=self._limits)
            problem = verdict.reason if isinstance(verdict, Refusal) else ""
            enrolment.problem = self._masked(problem, enrolment)
            result.notes += [text for start, text in _ADVICE.items() if problem.startswith(start)]
            will_repeat = not problem or bool(_OWN_FAULT.match(problem))
            self._environment.snapshots.clear()
        if inputs and will_repeat:
            is_kept = result.change is Change.KEPT
            enrolment.check = Check(inputs=inputs, notes=result.notes, is_kept=is_kept)

    def _masked(self, text: str, enrolment: Enrolment) -> str:
        """Mask a student's name in an anonymous class, as they name files after themselves."""
        if self.register.anonymous:
            for word in re.findall(r"[^\W\d_]{3,}", enrolment.student.name):
                text = re.sub(rf"(?i)(?<![^\W\d_]){word}(?![^\W\d_])", "***", text)
        return text


def _hash_written(folder: Path) -> str:
    """Hash a folder for `Enrolment.written`, or give "" if there is none.

    Registers hold these hashes, so the method must not change. Unlike a snapshot's, they cover
    documents too: the organiser's notes in a folder must not be overwritten.
    """
    if not (folder.exists() or folder.is_symlink()):
        return ""
    digest = hashlib.sha256(b"link" if folder.is_symlink() else b"folder")
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not {"__pycache__", ".DS_Store"} & {*path.parts}:
            with path.open("rb") as file:
                contents = hashlib.file_digest(file, "sha256").digest()
            digest.update(bytes(path.relative_to(folder)) + b"\0" + contents)
    return digest.hexdigest()
