"""Planning a run, from a user's settings or from the database."""

import math
import os
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from compete.entrants.admit import Admitted, Refusal, RefusalKind, admit, readmit, with_unique_names
from compete.entrants.catalogue import BUILTIN, Candidate, Spec, dropped_entry, read_spec
from compete.entrants.environment import Environment
from compete.leaderboard.rows import Standings
from compete.platform.errors import InputError
from compete.platform.game import Game, hides_state
from compete.platform.records import Entrant, Limits, Pool, Skipped, name_without_version
from compete.platform.store import Reader, Run, Store
from compete.platform.store.contest import ContestStore
from compete.platform.text.words import as_typed
from compete.platform.values import Json, same
from compete.settings import OF_A_RUN, Scheme, Settings
from compete.tournament.formats.schedule import FormatTerms
from compete.tournament.rule_changes import require_same_rules, rule_change

NO_REUSE = (
    "A hosted contest cannot have `reuse`: an entry could carry what it saw from one match into "
    "the next."
)


class Plan(FormatTerms, frozen=True, kw_only=True):
    """All that `--resume` needs. A field that is added later must have a default."""

    pool: Pool
    entrants: Sequence[Entrant]
    limits: Limits
    format: str
    luck: str
    settings: Mapping[str, Json] = {}
    """Those that the user gave."""
    late: Sequence[str] | None = None
    """In a class, the bots that were late when it began."""
    last_match: int = 0
    """The id of the last match stored before the run began. A format may see up to this one."""
    last_ruling: int = 0
    """The same for the organiser's rulings."""

    @classmethod
    def of(cls, settings: Settings, entrants: Sequence[Entrant], **fields: Any) -> "Plan":
        """Make a plan whose fields are the settings of the same names, unless given here."""
        names = {"pool", "limits", *OF_A_RUN}.intersection(cls.__struct_fields__) - {"against"}
        taken = {name: getattr(settings, name) for name in names}
        return cls(**taken | fields, entrants=entrants, settings=settings.of_run())


@dataclass(frozen=True, kw_only=True)
class PlannedRun:
    """A run that is ready to play. Its entrants are installed, and nothing has been written."""

    plan: Plan
    game: Game
    skipped: Sequence[Skipped] = ()
    notes: Sequence[str] = ()
    """What else an organiser should know about who plays."""
    id: int | None = None
    """None unless it is being resumed."""


def plan_run(
    settings: Settings,
    environment: Environment,
    *,
    late: Sequence[str] | None = None,
    on_bot: Callable[[str, bool], None] = lambda *_: None,
) -> PlannedRun:
    """Check the settings and admit the bots. For a class, `late` names those that came late.

    Before each bot, `on_bot` gets its name, and whether it may have to be compiled first.
    """
    pool, scheme = settings.pool, settings.marks if late is not None else None
    # The sandbox starts in another process while this one imports what the store needs.
    with ThreadPoolExecutor(1) as meanwhile:
        started = meanwhile.submit(environment.start_sandbox, settings.rules)
        with Store(environment.db) as store:
            require_same_rules(store, settings.rules)
            _refuse_reuse_if_hosted(settings.limits, settings, store)
            pool, last_match = Reader(store).with_id(pool), Reader(store).last_match_id()
            last_ruling, withdrawn = Reader(store).last_ruling_id(), Reader(store).withdrawn()
            runs = Reader(store).runs(pool.id) if settings.top_up else []
        started.result()
    roster = _Roster(environment, settings, withdrawn, on_bot)
    against = roster.named(settings.against)
    others = roster.named(settings.bots) if settings.bots else roster.usual(scheme, against)
    if settings.against and not (others and against):
        raise roster.error(f"No bot is left to {'play them' if against else 'play against'}.")
    if not settings.against and len(others) < pool.seats:
        raise roster.error(
            f"Too few bots: {settings.game} needs {pool.seats} here, and has {len(others)}."
        )
    required = set(map(label_of, scheme.beats if scheme else ()))
    joining, only_joining = _joining(others, settings, late=late, opponents=required, runs=runs)
    others = [each for each in others if each not in joining]
    name = "round-robin" if only_joining else settings.format
    if name == "knockout":
        from compete.leaderboard.standings import standings  # It brings numpy.

        with Store(environment.db) as store:
            table = standings(store, pool, prior=settings.prior, registry=environment.registry)
        others = seeded(others, table)
    plan = Plan.of(
        settings,
        with_unique_names([*others, *against, *joining]),
        pool=pool,
        against=tuple(range(len(others), len(others) + len(against))),
        required=tuple(n for n, each in enumerate(others) if each.name in required),
        joining=len(joining),
        only_joining=only_joining,
        format=name,
        late=late,
        last_match=last_match,
        last_ruling=last_ruling,
    )
    skipped = list(roster.skipped.values())
    links = [f"{name} is a link to {to}." for name, to in environment.catalogue.links.items()]
    return PlannedRun(plan=plan, game=settings.rules, skipped=skipped, notes=roster.notes + links)


def _refuse_reuse_if_hosted(limits: Limits, settings: Settings, store: Store) -> None:
    if limits.reuse and ("contest" in settings.given or ContestStore(store).participants()):
        raise InputError(f"{NO_REUSE} Leave it out, or play in a folder of your own.")


def _joining(
    entrants: Sequence[Entrant],
    settings: Settings,
    *,
    late: Container[str] | None,
    opponents: Container[str],
    runs: Sequence[Run],
) -> tuple[list[Entrant], bool]:
    """List the bots that stay out of a class's format, and then meet each bot that was in it.

    Late bots join in that way, so that they change nobody's opponents. If one of the earlier `runs`
    has played the format, every newcomer joins, and the second value is True.
    """
    if late is None or settings.against or settings.format == "gauntlet" or settings.pool.seats < 2:
        return [], False
    on_time = [each for each in entrants if each.name not in late]
    played = _played_the_format(on_time, settings, runs, has_late=len(on_time) < len(entrants))
    inside = on_time if played is None else played
    if len(inside) < settings.pool.seats or all(each.name in opponents for each in inside):
        return [], False  # There is no class to join, so everybody plays the format.
    return [each for each in entrants if each not in inside], played is not None


def _played_the_format(
    on_time: list[Entrant], settings: Settings, runs: Sequence[Run], *, has_late: bool
) -> list[Entrant] | None:
    """List the bots that played in the last whole run. Give None to top its format up instead."""
    plans = (msgspec.convert(r.plan, Plan) for r in runs if r.kind == "run" and r.finished_at)
    whole = (plan for plan in plans if not (plan.top_up or plan.against))
    earlier = next((p for p in whole if same(p.settings.get("bots"), settings.bots)), None)
    if earlier is None or settings.given.get("format") not in (None, earlier.format):
        return None
    keys = {(each.name, each.version) for each in earlier.entrants}
    known = [each for each in on_time if (each.name, each.version) in keys]
    if earlier.format in ("swiss", "knockout", "ladder"):
        # These take in no newcomer. Only a ladder among the same bots can be carried on.
        carries_on = settings.format == "ladder" and known == on_time and not has_late
        return None if carries_on else known
    # With more than two seats, a round robin that has lost a bot to lateness has other tables.
    is_complete = known == on_time and earlier.matches >= settings.given.get("matches", 0)
    return known if settings.pool.seats > 2 and has_late and is_complete else None


def label_of(text: str) -> str:
    """Give the name that the bot of this spec plays under."""
    spec = read_spec(text)
    return spec.label(spec.name)


def seeded(entrants: Sequence[Entrant], standings: Standings) -> list[Entrant]:
    """In the order of the standings. Versions that are not in them follow, in the order given."""
    places = {(row.name, row.version): (row.group, row.rank) for row in standings.rows}

    def place(entrant: Entrant) -> tuple[float, ...]:
        name = name_without_version(entrant.name, entrant.version)
        return places.get((name, entrant.version), (math.inf,))

    return sorted(entrants, key=place)


def plan_resume(run: Run, environment: Environment) -> PlannedRun:
    """Read a stored run's plan. Settings that the user has typed again must be the run's own."""
    plan, settings = msgspec.convert(run.plan, Plan), environment.settings
    began = Settings(**plan.settings)
    for name in settings.typed.keys() & OF_A_RUN:
        if set(settings.as_flags([name])) != set(began.as_flags([name])):
            raise InputError(
                f"Run {run.id} began with another setting for {name.replace('_', ' ')}. "
                "--resume needs no settings, and keeps the run's own."
            )
    with Store(environment.db) as store:
        _refuse_reuse_if_hosted(plan.limits, settings, store)
        Reader(store).rules(plan.pool.rules_hash)
        game = environment.registry.game_of(plan.pool)
        if problem := rule_change(store, game):
            raise InputError(
                f"Later runs had other rules than run {run.id}: {problem}. Start a new run."
            )
    if game.fingerprint() != plan.pool.fingerprint:
        raise InputError(f"A file that run {run.id}'s options name has changed since it began.")
    sources = {entrant.source for entrant in plan.entrants if entrant.source}
    if environment.start_sandbox(game).sandbox.confined and run.unconfined and sources:
        raise InputError(f"Run {run.id} is unconfined. Pass --unconfined again to resume it.")
    with Store(environment.db) as store:
        environment.snapshots |= {source: Reader(store).snapshot(source) for source in sources}
        skipped = Reader(store).skipped(run.id)
    entrants = [
        readmit(entrant, environment, game=game, limits=plan.limits, seats=plan.pool.seats)
        for entrant in plan.entrants
    ]
    plan = msgspec.structs.replace(plan, entrants=entrants)
    return PlannedRun(plan=plan, game=game, skipped=skipped, id=run.id)


@dataclass
class _Roster:
    """Admits the bots of one run, and remembers who was left out."""

    environment: Environment
    settings: Settings
    withdrawn: Container[str]
    on_bot: Callable[[str, bool], None]
    kept_out: list[str] = field(default_factory=list)
    skipped: dict[str, Skipped] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def named(self, specs: Iterable[str]) -> list[Entrant]:
        """These bots, less any that do not load or are withdrawn."""
        catalogue, entrants = self.environment.catalogue, []
        for text in specs:
            if self._is_withdrawn(read_spec(text, names=catalogue.dropped)):
                continue
            verdict = self._admit(catalogue.find(text, game=self.settings.rules.name))
            if isinstance(verdict, Admitted):
                entrants.append(verdict.entrant)
            elif verdict.kind is RefusalKind.OTHER_GAME:
                raise verdict.as_error()
        return entrants

    def usual(self, scheme: Scheme | None, against: Sequence[Entrant]) -> list[Entrant]:
        """Admit who plays if none is named: the dropped bots, and the game's default bots.

        For marks, the bots under `beats` replace the defaults, unless too few would be left.
        """
        (entrants, taken), settings = self._dropped(), self.settings
        if scheme and not settings.against:
            names = {each.name for each in entrants}
            entrants += self.named(t for t in scheme.beats if label_of(t) not in names)
        least = 1 if settings.against else self.settings.pool.seats
        if scheme is None or len(entrants) < least:
            names = {each.name for each in entrants}
            defaults = (BUILTIN * (name in taken) + name for name in self._defaults())
            entrants += self.named(name for name in defaults if name not in names)
        opponents = {each.version for each in against}
        return [each for each in entrants if each.version not in opponents]

    def _dropped(self) -> tuple[list[Entrant], set[str]]:
        """Admit every dropped bot for the game, and give the names that they take up."""
        catalogue = self.environment.catalogue
        entrants, elsewhere = [], []
        for name, entry in catalogue.dropped.items():
            if self._is_withdrawn(Spec(name)):
                continue
            verdict = self._admit([Candidate(Spec(name), entry)])
            if isinstance(verdict, Admitted):
                entrants.append(verdict.entrant)
            elif verdict.kind is RefusalKind.OTHER_GAME:
                elsewhere.append(name)
        if elsewhere:
            self.notes.append(f"Left out, as they play other games: {', '.join(elsewhere)}.")
        if catalogue.strays:
            strays = ", ".join(catalogue.strays)
            self.notes.append(f"Left out, as a bot is a .py file, a zip or a folder: {strays}.")
        return entrants, catalogue.dropped.keys() - set(elsewhere)

    def _defaults(self) -> list[str]:
        """The installed bots that play when none is named, less any that lack their extra."""
        installed = self.environment.registry.installed_bots(self.settings.rules.name)
        # A game that brings no bots of its own gets every generic one.
        is_bare = all(entry.game is None for entry in installed.values())
        # But a search cannot play on views alone, and with one seat its matches are many and long.
        game, seats = self.settings.rules, self.settings.pool.seats
        no_search = is_bare and (seats == 1 or hides_state(game))
        defaults = [
            name
            for name, entry in installed.items()
            if entry.default or (is_bare and not (entry.searches and no_search))
        ]
        for name in [*defaults]:
            try:
                installed[name].require_extra()
            except InputError as error:
                defaults.remove(name)
                self.notes.append(str(error))
        return defaults

    def error(self, problem: str) -> InputError:
        skipped = [each.explain() for each in self.skipped.values()]
        return InputError("\n".join([problem, *self.kept_out, *skipped]))

    def _is_withdrawn(self, spec: Spec) -> bool:
        if spec.name not in self.environment.catalogue.dropped and os.path.exists(spec.name):
            spec = spec._replace(name=dropped_entry(Path(spec.name)).name)
        for name in (spec.name, spec.name.partition(":")[0], spec.label(spec.name)):
            if name in self.withdrawn:
                undo = f"compete withdraw {as_typed(name)} --undo"
                self.kept_out.append(f"Left out, as it is withdrawn: {name}. To undo that: {undo}")
                self.notes.append(self.kept_out[-1])
                return True
        return False

    def _admit(self, candidates: list[Candidate]) -> Admitted | Refusal:
        game, pool, limits = self.settings.rules, self.settings.pool, self.settings.limits
        spec, entry = candidates[0]
        self.on_bot(spec.name, bool(entry and entry.extra and entry.extra[0] == "numba"))
        verdict = admit(candidates, self.environment, game=game, limits=limits, seats=pool.seats)
        if isinstance(verdict, Admitted):
            self.notes += [f"{verdict.entrant.name}: {note}." for note in verdict.notes]
        elif verdict.kind is RefusalKind.DOES_NOT_LOAD:
            self.skipped.setdefault(verdict.bot, verdict.as_skipped())
        return verdict
