"""A hosted contest's settings, from `compete.toml` and from what the organiser changes later."""

import re
import secrets
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from compete.entrants.admit import admit, require
from compete.entrants.catalogue import Catalogue, dropped_entry, read_spec
from compete.entrants.environment import Environment
from compete.hosting.participants import name_key
from compete.platform.errors import InputError
from compete.platform.records import Entrant, base_name
from compete.platform.registry import Registry
from compete.platform.store import Writer
from compete.platform.store.contest import ContestStore, Participant
from compete.platform.text.words import moment
from compete.settings import Settings
from compete.tournament.plan import NO_REUSE, Plan
from compete.tournament.rule_changes import require_same_rules
from compete.tournament.single_match import PERSON


class Contest:
    """Its settings are of `Scope.FIELD`. So no seed is among them, to be guessed by a bot."""

    def __init__(self, settings: Settings) -> None:
        if settings.reuse:
            raise InputError(f"{NO_REUSE} Take that line out of compete.toml.")
        # Given outright, so that the rule holds even if the file has no [contest].
        self.settings = settings.replace(allow_installed_bots=settings.allow_installed_bots)
        self.terms, self.db, self.bots = settings.contest, settings.db, settings.bots_dir

    @property
    def title(self) -> str:
        return self.terms.title or f"The {' '.join(self._game_words)} contest"

    @property
    def _game_words(self) -> list[str]:
        """Split the game's name, without its family: `openspiel/leduc_poker` has two words."""
        return re.findall(r"[^\W_]+", self.settings.game.rpartition("/")[2])

    @property
    def has_started(self) -> bool:
        return self.terms.start is None or self.terms.start <= datetime.now(UTC)

    @property
    def public_title(self) -> str:
        """The title, unless it names a game that is still secret."""
        if self.has_started:
            return self.title
        names_it = re.search(f"(?i)(?<![a-z]){'.?'.join(self._game_words)}(?![a-z])", self.title)
        return self.title if self.terms.title and not names_it else "A contest"

    @property
    def until_start(self) -> str:
        """The reason for every refusal before the start."""
        return f"The contest starts at {moment(str(self.terms.start))} UTC."

    def plan(self, entrants: Sequence[Entrant], **fields: Any) -> Plan:
        """Plan for these versions, on a seed that is drawn now and never used again."""
        return Plan.of(self.settings, entrants, seed=secrets.randbits(63), **fields)

    def reserved_names(self) -> set[str]:
        """List the names that no participant may have."""
        registry = Registry()
        dropped = Catalogue(registry, self.bots).dropped
        specs = [read_spec(each, names=dropped) for each in [*self._on_ladder, *self._must_meet]]
        own = {spec.alias or dropped_entry(Path(spec.name)).name for spec in specs}
        # The catalogue has added the dropped bots to the registry.
        return {*own, *(entry.name for entry in registry.bots), PERSON}

    @property
    def _on_ladder(self) -> Sequence[str]:
        return self.settings.bots if "bots" in self.settings.given else ["random"]

    @property
    def _must_meet(self) -> Sequence[str]:
        beats = self.settings.marks.beats if self.settings.marks else ()
        return [*self.settings.against, *beats]

    def environment(self) -> Environment:
        return Environment.of(self.settings)

    def claim(self) -> BaseFileLock:
        """Be this contest's only server, until the lock is released or the process ends."""
        if not self.settings.game:
            raise InputError('A contest needs a compete.toml with its game, as in: game = "gomoku"')
        _ = self.settings.pool  # A mistake in the file leaves no lock file behind.
        lock = FileLock(f"{self.db.resolve()}.lock", thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise InputError(f"Another `compete host` is serving {self.db} already.") from None
        except OSError as error:
            raise InputError(f"Cannot write to {lock.lock_file}: {error.strerror}.") from None
        return lock

    def admit_own_bots(self) -> tuple[list[Entrant], dict[str, Entrant]]:
        """Admit the organiser's bots. List them, and map the specs of those that all must meet.

        Raises CompeteError if this system has no sandbox.
        """
        game, limits, pool = self.settings.rules, self.settings.limits, self.settings.pool
        with self.environment() as environment:
            environment.require_confinement(needed_by="Hosting", game=game)
            found: dict[str, Entrant] = {}

            def enter(spec: str) -> str:
                entrant = found.get(spec) or require(
                    admit(spec, environment, game=game, limits=limits, seats=pool.seats)
                )
                # The ladder tells bots apart by their versions.
                twins = (each for each in found.values() if each.version == entrant.version)
                if (name := next(twins, entrant).name) != entrant.name:
                    raise InputError(f"{name} and {entrant.name} are the same bot. Keep one.")
                found[name] = entrant
                return name

            for spec in self._on_ladder:
                enter(spec)
            must_meet = {spec: found[enter(spec)] for spec in self._must_meet}
            with ContestStore.open(self.db, create=True) as store:
                self.terms.require_start_before(self.deadline(store))  # It may have been moved.
                require_same_rules(store.database, game)
                taken = {name_key(each.name) for each in store.participants()}
                for own in found.values():
                    if name_key(name := base_name(own.name, own.version)) in taken:
                        raise InputError(
                            f"A participant is called {name}. Enter yours as ALIAS={own.name}."
                        )
                writer = Writer(store.database)
                if not store.reader.with_id(pool).id:
                    writer.start_run(pool, kind="ladder")  # The pages need the pool to be stored.
                writer.add_entrants(found.values(), environment.snapshots)
                writer.make_current(game.name, found.values())
        return list(found.values()), must_meet

    def deadline(self, store: ContestStore, who: Participant | None = None) -> datetime | None:
        """Give the contest's deadline or, if it is later, this participant's own.

        A deadline that the organiser has moved holds until the one in `compete.toml` changes.
        """
        common, moved = self.terms.deadline, store.get("deadline")
        if moved and moved["from"] == str(common):
            common = datetime.fromisoformat(moved["to"])
        own = who.deadline if who else None
        return max(common, own or common).astimezone(UTC) if common else None

    def move_deadline(self, store: ContestStore, to: datetime) -> None:
        self.terms.require_start_before(to)
        with store.transaction():
            if store.open_final():
                raise InputError("A final is being played. Let it end, or abandon it, first.")
            moved = {"from": str(self.terms.deadline), "to": to.astimezone(UTC).isoformat()}
            store.put("deadline", moved)

    def extend(self, store: ContestStore, name: str, *, to: datetime) -> None:
        """Give a participant a deadline of their own."""
        if (common := self.deadline(store)) is None:
            raise InputError(
                f"The contest has no deadline, so {name} would get less time than the others. "
                "Set the contest's deadline first."
            )
        if to < common and not self.is_closed(store):
            raise InputError(
                f"The contest's deadline is later, at {moment(str(common))} UTC. "
                "Nobody gets less time than that."
            )
        store.set_deadline(name, to.astimezone(UTC))

    def is_closed(self, store: ContestStore, who: Participant | None = None) -> bool:
        deadline = self.deadline(store, who)
        return deadline is not None and deadline <= datetime.now(UTC)

    def unfrozen(self, store: ContestStore) -> set[str]:
        """Name those whose version may yet change: they have time left, or an upload to check."""
        with store.database.read_transaction():
            has_time = (e.name for e in store.participants() if not self.is_closed(store, e))
            return {*has_time, *store.awaiting_checks()}
