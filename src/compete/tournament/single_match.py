"""One match outside any schedule, between bots and people, followed as it is played."""

from collections.abc import Collection, Sequence
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from compete.entrants.admit import admit, require, with_unique_names
from compete.entrants.catalogue import read_spec
from compete.entrants.environment import Environment
from compete.platform.errors import InputError, checking_field
from compete.platform.game import Game, HiddenState, State
from compete.platform.records import Entrant, Match
from compete.platform.replay import Ply, Replay, require_ply
from compete.platform.store import Store, Writer
from compete.platform.text.terminal import escaped
from compete.platform.values import Move, clone, freeze
from compete.referee.fixture import Fixture, derive_seed
from compete.referee.match import play_match
from compete.referee.seats import Person, Watcher
from compete.referee.verify import disagreement
from compete.settings import Settings
from compete.tournament.rule_changes import require_same_rules

PERSON = "human"
LONGEST_NAME = 40


class Start(NamedTuple):
    """A position of a stored match, to play on from."""

    match: Match
    plies: Sequence[Ply]


def start_from(match: Match, game: Game, *, ply: int) -> Start:
    """The position after a ply. Raises InputError with why it cannot be played on from."""
    require_ply(match, ply)
    if match.status == "void":
        raise InputError(f"Match {match.id} is void, so it cannot be played on from.")
    if problem := disagreement(game, match):  # Its chance will be drawn again, and must agree.
        raise InputError(f"Match {match.id} does not replay: {problem}.")
    replay, given = Replay(match, game, until=ply), []
    for step in replay:
        if step.forfeits:
            raise InputError(f"A seat forfeited at ply {step.number}. Go back to before that.")
        if any(step.seen_by(replay.state, seat) is not step for seat in range(len(match.seats))):
            raise InputError(
                f"From ply {step.number} on, something is hidden from a seat, and the replay "
                "shows it. Go back to before that."
            )
        given.append(step)
    if not replay.state.to_move():
        raise InputError("The match is over at this ply. Go back to an earlier one.")
    return Start(match, given)


def play_single_match(
    settings: Settings,
    environment: Environment,
    *,
    players: Sequence[str | Person],
    watcher: Watcher,
    rated: bool = False,
    start: Start | None = None,
) -> Match:
    """Play and store a match. `players` has a bot's spec or a person for each seat.

    Of the settings, the game, its options, the limits and the seed count. Bad input raises
    InputError before `watcher.begin`. `Abandon` passes through, with every bot ended.
    A match with a `start` is never rated. It goes on with fresh chance, for the rules and
    for the bots, because the replay has shown what the stored seed gives.
    """
    settings = settings.replace(seats=len(players))
    pool, game, limits, seed = settings.pool, settings.rules, settings.limits, settings.seed
    with Store(environment.db) as store:  # One that is not ours is refused before the match.
        require_same_rules(store, game)
    entrants = []
    for seat, player in enumerate(players):
        with checking_field(f"seat {seat}"):
            entrants.append(
                require(admit(player, environment, game=game, limits=limits, seats=len(players)))
                if isinstance(player, str)
                else Entrant(name=player.name, version="")
            )
    fixture = Fixture(
        pool=pool,
        entrants=with_unique_names(entrants),
        setup=clone(game.setup(len(players), Random(derive_seed(seed, "setup", 0)))),
        seed=derive_seed(seed, "match", 0),
        limits=limits,
    )
    if start:
        fixture, rated = _played_on(fixture, start), False
    people = {seat: each for seat, each in enumerate(players) if not isinstance(each, str)}
    launcher = environment.launcher
    match = play_match(fixture, game=game, launcher=launcher, people=people, watcher=watcher)
    with Store(environment.db, create=True) as store, store.transaction():
        writer = Writer(store)
        writer.add_entrants(fixture.entrants, environment.snapshots)
        writer.make_current(game.name, fixture.entrants)
        run = writer.start_run(fixture.pool, kind="play", unconfined=not launcher.sandbox.confined)
        writer.finish_run(run)
        return writer.add_matches(run, [replace(match, rated=rated)])[0]


def _played_on(fixture: Fixture, start: Start) -> Fixture:
    match, seeds = start.match, dict[int, int]()
    for last, seed in sorted({**match.earlier_seeds, match.plies: match.seed or 0}.items()):
        if start.plies:
            seeds.setdefault(min(last, len(start.plies)), seed)
    given = {ply.number: [replace(each, seconds=0.0) for each in ply.moves] for ply in start.plies}
    return replace(fixture, setup=match.setup, given=given, earlier_seeds=seeds)


def read_name(given: str, *, bots: Collection[str]) -> str:
    """A person's name. It must not pass for a bot's in the standings."""
    name = " ".join(escaped(given).split()) or PERSON
    if len(name) > LONGEST_NAME:
        raise InputError(f"A name may have at most {LONGEST_NAME} characters.")
    if name in bots:
        raise InputError(f"{name!r} is the name of a bot. Play under another name.")
    return name


def seat_names(specs: Sequence[str], *, people: Sequence[str], bots: Collection[str]) -> list[str]:
    """The names as the referee will give them. People take the seats whose spec is empty."""
    waiting = iter(people)
    read = [read_spec(spec, names=bots) if spec else None for spec in specs]
    names = [spec.label(spec.name) if spec else next(waiting) for spec in read]
    return [each.name for each in with_unique_names([Entrant(name=n, version="") for n in names])]


def viewpoint(state: State, people: Sequence[int]) -> int | None:
    """The seat whose view is shown, or None if all may be seen. `people` are seats."""
    if len(people) > 1 and type(state).redact is not State.redact:
        raise InputError("This game hides things between seats, so people cannot share a screen.")
    return people[0] if len(people) == 1 else None


def as_seen(ply: Ply, *, state: State, seat: int | None) -> Ply:
    """A ply for the screen's replica, which shares nothing with the true `state`.

    A `HiddenState` has no replica. The screen then keeps a whole copy, and shows a seat's pictures.
    """
    seen = ply if seat is None else ply.seen_by(state, seat)
    moves = [each for each in ply.moves if each in seen.moves or state.is_public_move(each.move)]
    true_event = ply.event if isinstance(state, HiddenState) else None
    return seen._replace(moves=moves, event=clone(seen.event), true_event=true_event)


def read_move(state: State, text: str, *, seat: int) -> Move:
    """The legal move that a person typed. Raises InputError with why it is none."""
    try:
        move = freeze(state.parse_move(text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"That is not a move: {str(error).removesuffix('.')}.") from None
    return require_legal(state, move, seat=seat)


def require_legal(state: State, move: Move, *, seat: int) -> Move:
    if (reason := state.why_illegal(seat, move)) is not None:
        raise InputError(f"That cannot be played: {reason.removesuffix('.')}.")
    return move
