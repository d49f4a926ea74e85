"""A bot's review of a stored match: what it would have played, and which moves cost the most."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from importlib.util import find_spec
from itertools import groupby
from operator import attrgetter
from time import monotonic

from msgspec import Raw, Struct
from msgspec.structs import replace

from compete.entrants.admit import admit, require
from compete.entrants.catalogue import BUILTIN
from compete.entrants.environment import Environment
from compete.leaderboard import commentary
from compete.leaderboard.commentary import Commentary, Remark, describe_note
from compete.platform.errors import CompeteError, InputError, SandboxError
from compete.platform.game import State, hides_state
from compete.platform.notes import Note
from compete.platform.records import Limits, Match
from compete.platform.registry import Registry
from compete.platform.replay import Ply, Replay
from compete.platform.text.words import counted
from compete.platform.values import Json, Move, encode, same
from compete.referee.fixture import Fixture
from compete.referee.player import judge_move
from compete.referee.seats import Seats
from compete.settings import Settings

USUAL_SECONDS = 10.0
"""Thinking time that is shared between a match's moves, unless a move time is given."""
_LEAST_MOVE_TIME = 0.005


class Opinion(Struct, frozen=True, kw_only=True):
    """The reviewer's view of one move."""

    ply: int
    seat: int
    move: Move
    best: Move
    """What the reviewer would have played."""
    agrees: bool
    note: Note
    loss: float | None = None
    """How much of the seat's chance the move gave up, if the reviewer gives estimates."""
    move_text: str
    best_text: str


class Review(Struct, frozen=True, kw_only=True):
    match: Match
    reviewer: str
    opinions: Sequence[Opinion]
    problem: str
    """Why some moves have no opinion, if they have none."""

    def mistakes(self) -> list[Remark]:
        """The moves that cost the most, in the order of play."""
        return commentary.largest(
            (each.loss, Remark(each.ply, each.seat, self._blame(each, each.loss)))
            for each in self.opinions
            if each.loss
        )

    def _blame(self, opinion: Opinion, loss: float) -> str:
        before = opinion.note["value"]
        return (
            f"{self.match.seats[opinion.seat].label} played {opinion.move_text}, and its chance "
            f"fell from {before:.0%} to {before - loss:.0%}. Better was {opinion.best_text}."
        )

    def summary(self) -> str:
        shares = [
            f"{sum(agreed)} of {counted(len(agreed), 'move')} by {seat.label}"
            for index, seat in enumerate(self.match.seats)
            if (agreed := [each.agrees for each in self.opinions if each.seat == index])
        ]
        sentences = [f"{self.reviewer} agrees with {', and '.join(shares)}."]
        if not any("value" in each.note for each in self.opinions):
            sentences.append("It gives no estimates, so it cannot say which moves mattered.")
        elif not self.mistakes():
            sentences.append(f"No one move cost {commentary.TURNING:.0%} or more.")
        return " ".join([*sentences, self.problem]).strip()

    def commentary(self) -> Commentary:
        def remark(opinion: Opinion) -> Remark:
            view = "agrees" if opinion.agrees else f"would play {opinion.best_text}"
            text = ": ".join(filter(None, [f"{self.reviewer} {view}", describe_note(opinion.note)]))
            return Remark(opinion.ply, opinion.seat, text)

        valued = [each for each in self.opinions if "value" in each.note]
        return Commentary(
            title="Review",
            estimates=[(each.ply, each.seat, each.note["value"]) for each in valued],
            remarks=list(map(remark, self.opinions)),
            turning_points=self.mistakes(),
            summary=self.summary(),
        )

    def to_json(self) -> Json:
        keys = ("ply", "seat", "move", "best", "agrees", "note", "loss")
        return {
            "match": self.match.id,
            "reviewer": self.reviewer,
            "moves": [{key: getattr(each, key) for key in keys} for each in self.opinions],
            "mistakes": [each._asdict() for each in self.mistakes()],
            "problem": self.problem,
        }


def usable_bots(game: str, registry: Registry) -> list[str]:
    """The game's installed bots that can run here, the strongest first.

    A plugin lists its strongest bot last. Bots for any game follow the game's own.
    """
    entries = [
        each
        for each in registry.installed_bots(game).values()
        if not each.extra or find_spec(each.extra[1])
    ]
    with suppress(Exception):  # Rules that fail say so when they are played.
        if hides_state(registry.game(game)):
            entries = [each for each in entries if not each.searches]
    entries.reverse()
    entries.sort(key=lambda each: each.game is None)
    return [each.name for each in entries]


def installed_name(bot: str, environment: Environment) -> str:
    """The spec of an installed bot, even if a dropped one has its name."""
    return BUILTIN * (bot in environment.catalogue.dropped) + bot


def review_match(
    match: Match,
    environment: Environment,
    *,
    bot: str,
    settings: Settings = Settings(),  # noqa: B008 (it never changes)
    deadline: float = float("inf"),
    advance: Callable[[], None] = lambda: None,
) -> Review:
    """Seat the bot everywhere, and ask it at each ply. It sees only what that seat saw.

    `advance` is called after each ply. The review stops early when `monotonic()` passes `deadline`.
    """
    if not match.log:
        raise InputError(f"Match {match.id} has no moves to review.")
    game, size = environment.registry.game_of(match.pool), len(match.seats)
    share = max(_LEAST_MOVE_TIME, min(game.move_time, USUAL_SECONDS / len(match.log)))
    limits = settings.limits_for(game, move_time=share, bank=game.move_time + game.bank)
    entrant = require(admit(bot, environment, game=game, limits=limits, seats=size))
    fixture = Fixture(
        pool=match.pool, entrants=[entrant] * size, setup=match.setup, seed=0, limits=limits
    )
    replay = Replay(match, game)
    opinions: list[Opinion] = []
    problem = ""
    with closing(Seats(fixture, {})) as seats:
        try:
            seats.seat_bots(environment.launcher, game)
            for ply in replay:
                opinions += _opinions(ply, replay.state, seats, limits=limits)
                if ply.forfeits:
                    seats.announce_forfeits(ply.forfeits)
                else:
                    seats.tell(replay.state, ply.event, Raw(encode(ply.event)))
                advance()
                if monotonic() > deadline and ply.number < match.plies:
                    problem = f"The review ran out of time at ply {ply.number}."
                    break
        except SandboxError as error:
            raise CompeteError(f"The machine failed during the review: {error}.") from None
        for player in seats.players.values():
            if player.forfeit:
                problem = f"{entrant.name} stopped: {player.forfeit.sentence()}."
    if not opinions:
        raise CompeteError(problem or f"{entrant.name} suggested no legal move.")
    is_open = size == 2 and type(replay.state).redact is State.redact
    judged = list(_with_losses(opinions, match, is_open_duel=is_open, is_whole=not problem))
    return Review(match=match, reviewer=entrant.name, opinions=judged[::-1], problem=problem)


def _opinions(ply: Ply, state: State, seats: Seats, *, limits: Limits) -> Iterator[Opinion]:
    """Ask the reviewer in each seat that moved in this ply. An illegal answer is left out."""
    seats.consult(state, [each.seat for each in ply.moves], move_time=limits.budget(limits.bank))
    for played in ply.moves:
        player = seats.players[played.seat]
        if not (player.forfeit or judge_move(state, played.seat, player.answer)):
            yield Opinion(
                ply=ply.number,
                seat=played.seat,
                move=played.move,
                best=player.answer,
                agrees=same(played.move, player.answer),
                note=player.note or {},
                move_text=state.format_move(played.move),
                best_text=state.format_move(player.answer),
            )


def _with_losses(
    opinions: Sequence[Opinion], match: Match, *, is_open_duel: bool, is_whole: bool
) -> Iterator[Opinion]:
    """From the last to the first. A move's loss is the fall to the seat's next known chance.

    Between two seats with nothing hidden, the opponent's next estimate gives that chance sooner.
    """
    ranks = [seat.rank for seat in match.seats]
    ended_early = match.adjudication or any(seat.forfeit_ply for seat in match.seats)
    later: dict[int, float] = {}
    if is_whole and not ended_early and None not in ranks and match.pool.ranked_by == "wins":
        later = {seat: (rank == 1) / ranks.count(1) for seat, rank in enumerate(ranks)}
    for _, group in groupby(reversed(opinions), key=attrgetter("ply")):
        now: dict[int, float] = {}
        for opinion in group:
            seat, value, loss = opinion.seat, opinion.note.get("value"), None
            if value is not None:
                now = ({1 - seat: 1 - value} if is_open_duel else {}) | now | {seat: value}
                if opinion.agrees or seat in later:
                    loss = 0.0 if opinion.agrees else round(max(0.0, value - later[seat]), 4)
            yield replace(opinion, loss=loss)
        later |= now
