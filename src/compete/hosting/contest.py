"""A hosted contest's settings, from `compete.toml` and from what the organiser changes later."""

import secrets
from collections.abc import Sequence
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout
from msgspec.structs import replace

from compete.entrants.admit import admit, readmit, require
from compete.entrants.catalogue import Catalogue, dropped_entry
from compete.entrants.environment import Environment
from compete.entrants.spec import read_spec
from compete.hosting.participants import likeness
from compete.platform.errors import InputError
from compete.platform.records import Entrant, base_name
from compete.platform.registry import Registry
from compete.platform.store import Reader, Store, Writer
from compete.platform.store.contest import ContestStore, Participant
from compete.platform.text.words import moment
from compete.settings import Settings
from compete.tournament.plan import Plan
from compete.tournament.single_match import PERSON


class Contest:
    """Its settings are of `Scope.FIELD`. So no seed is among them, to be guessed by a bot."""

    def __init__(self, settings: Settings) -> None:
        # Given outright, so that the rule holds even if the file has no [contest].
        self.settings = settings.replace(allow_installed_bots=settings.allow_installed_bots)
        self.terms, self.db, self.bots = settings.contest, settings.db, settings.bots_dir
        self.title = self.terms.title or f"A {settings.game} contest"

    def plan(self, entrants: Sequence[Entrant], **fields: Any) -> Plan:
        """Plan for these versions, on a seed that is drawn now and never used again."""
        entrants = [*map(self._with_rule, entrants)]
        return Plan.of(self.settings, entrants, seed=secrets.randbits(63), **fields)

    def reserved_names(self) -> set[str]:
        """Names that no participant may have."""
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

    def _with_rule(self, entrant: Entrant) -> Entrant:
        is_barred = bool(entrant.source) and not self.settings.allow_installed_bots
        return replace(entrant, bars_installed_bots=is_barred)

    def readmit(self, entrant: Entrant, environment: Environment, store: Store) -> None:
        """Install a stored version. Raises CompeteError if it cannot play."""
        if entrant.source:
            environment.snapshots[entrant.source] = Reader(store).snapshot(entrant.source)
        game, limits, pool = self.settings.rules, self.settings.limits, self.settings.pool
        readmit(self._with_rule(entrant), environment, game=game, limits=limits, seats=pool.seats)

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

    def cookie_name(self, records: ContestStore) -> str:
        """Name this contest's cookie. A browser shares cookies among all ports of a machine.

        The path tells copies of one database apart, and the id those with one path in containers.
        """
        if not records.setting("id"):
            records.set("id", secrets.token_hex(8))
        identity = bytes(self.db.resolve()) + records.setting("id").encode()
        return f"compete_{sha256(identity).hexdigest()[:12]}"

    def admit_own_bots(self) -> tuple[list[Entrant], dict[str, Entrant]]:
        """Admit the organiser's bots. Give all, and by spec those that every version must meet.

        Raises CompeteError if this system has no sandbox.
        """
        game, limits, seats = (
            self.settings.rules,
            self.settings.limits,
            self.settings.pool.seats,
        )
        with self.environment() as environment:
            environment.require_confinement(needed_by="Hosting", game=game)
            found: dict[str, Entrant] = {}

            def enter(spec: str) -> str:
                entrant = found.get(spec) or require(
                    admit(spec, environment, game=game, limits=limits, seats=seats)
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
            with Store(self.db, create=True) as store:
                taken = {likeness(each.name) for each in ContestStore(store).participants()}
                for own in found.values():
                    if likeness(name := base_name(own.name, own.version)) in taken:
                        raise InputError(
                            f"A participant is called {name}. Enter yours as ALIAS={own.name}."
                        )
                if not Reader(store).with_id(pool := self.settings.pool).id:
                    Writer(store).start_run(pool, kind="ladder")  # Its pages need it to be stored.
                Writer(store).add_entrants(found.values(), environment.snapshots)
                Writer(store).make_current(game.name, found.values())
        return list(found.values()), must_meet

    def deadline(self, records: ContestStore, who: Participant | None = None) -> datetime | None:
        """Give the contest's deadline or, if it is later, this participant's own.

        One that the organiser has moved holds until the file's changes.
        """
        common, moved = self.terms.deadline, records.setting("deadline")
        if moved and moved["from"] == str(common):
            common = datetime.fromisoformat(moved["to"])
        deadlines = filter(None, [common, who.deadline if who else None])
        return max((each.astimezone(UTC) for each in deadlines), default=None)

    def move_deadline(self, records: ContestStore, to: datetime) -> None:
        with records.store.transaction():
            if any(not is_finished for _, is_finished in records.finals()):
                raise InputError("A final is being played. Let it end, or abandon it, first.")
            moved = {"from": str(self.terms.deadline), "to": to.astimezone(UTC).isoformat()}
            records.set("deadline", moved)

    def extend(self, records: ContestStore, name: str, *, to: datetime) -> None:
        """Give a participant a deadline of their own."""
        if (common := self.deadline(records)) and to < common and not self.is_closed(records):
            raise InputError(
                f"The contest's deadline is later, at {moment(str(common))} UTC. "
                "Nobody gets less time than that."
            )
        records.set_deadline(name, to.astimezone(UTC))

    def is_closed(self, records: ContestStore, who: Participant | None = None) -> bool:
        deadline = self.deadline(records, who)
        return deadline is not None and deadline <= datetime.now(UTC)

    def unfrozen(self, records: ContestStore) -> set[str]:
        """Name those whose version may yet change: they have time left, or an upload to check."""
        with records.store.read_transaction():
            has_time = (e.name for e in records.participants() if not self.is_closed(records, e))
            uploads = [*records.unchecked(), *records.failed_checks()]
            return {*has_time, *(each.participant for each in uploads)}
