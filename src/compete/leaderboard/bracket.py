"""A knockout's bracket. The schedule and the site both work it out from the results.

Bots are numbered by their seeding, from 0 for the best.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from compete.platform.records import Result
from compete.platform.store import Labels, Reader, Run, Store

Pair: TypeAlias = tuple[int | None, int | None]
"""None is an empty place, which gives the other bot a bye."""


@dataclass(frozen=True, kw_only=True)
class Series:
    """All the matches between two bots."""

    pair: Pair
    scores: tuple[float, ...] = (0, 0)
    matches: int = 0
    is_level: bool = False
    winner: int | None = None
    """Who goes on if no more is played. Nobody does if both forfeited every match."""


def first_round(size: int) -> list[Pair]:
    """Pair the seeds, so that the best meet last and get the byes."""
    order = [0]
    while len(order) < max(2, size):
        order = [each for seed in order for each in (seed, 2 * len(order) - 1 - seed)]
    return _paired([seed if seed < size else None for seed in order])


def next_round(played: Sequence[Series]) -> list[Pair]:
    """Pair a round's winners. After the last round there are no pairs."""
    return _paired([series.winner for series in played]) if len(played) > 1 else []


def _paired(places: Sequence[int | None]) -> list[Pair]:
    return list(zip(places[::2], places[1::2], strict=True))


def score_round(
    pairs: Iterable[Pair], results: Iterable[Result], *, by_points: bool
) -> list[Series]:
    met: dict[frozenset[int | None], list[Result]] = {}
    for result in results:
        met.setdefault(frozenset(result.bots), []).append(result)
    return [_score(pair, met.get(frozenset(pair), []), by_points=by_points) for pair in pairs]


def _score(pair: Pair, results: Sequence[Result], *, by_points: bool) -> Series:
    one, other = pair
    if one is None or other is None:
        return Series(pair=pair, winner=other if one is None else one)
    counted = [result for result in results if any(result.ranks)]
    scores, forfeits = {one: 0.0, other: 0.0}, {one: 0, other: 0}
    for result in counted:
        for seat, bot in enumerate(result.bots):
            rank, rival = result.ranks[seat], result.ranks[1 - seat]
            scores[bot] += (
                result.points[seat] if by_points else (rank < rival) + (rank == rival) / 2
            )
            # A bot could otherwise keep its points by leaving a match that it is losing.
            forfeits[bot] += by_points and (result.faulted[seat] or seat in result.resigned)
    merits = {bot: (-forfeits[bot], round(scores[bot], 6)) for bot in scores}
    both_forfeited = bool(results) and not counted
    return Series(
        pair=pair,
        scores=tuple(scores.values()),
        matches=len(results),
        is_level=merits[one] == merits[other] and not both_forfeited,
        winner=None if both_forfeited else max(scores, key=lambda bot: (merits[bot], -bot)),
    )


@dataclass(frozen=True, kw_only=True)
class Bracket:
    bots: Sequence[str]
    """In order of seeding."""
    rounds: Sequence[Sequence[Series]]
    """Up to the latest that has begun."""
    is_finished: bool
    withdrawn: Collection[str]

    @property
    def named_rounds(self) -> Iterator[tuple[str, Sequence[Series]]]:
        names = {1: "Final", 2: "Semi-finals", 4: "Quarter-finals"}
        return ((names.get(len(each), f"Last {2 * len(each)}"), each) for each in self.rounds)

    @property
    def winner(self) -> str | None:
        """The bot that won the last series, whether or not it was withdrawn later."""
        winner = self.rounds[-1][0].winner
        return self.bots[winner] if self.is_finished and winner is not None else None

    @property
    def champion(self) -> str | None:
        """Nobody inherits a withdrawn bot's title: any bot that it put out might have won."""
        return None if self.winner in self.withdrawn else self.winner


def read_bracket(store: Store, run: Run) -> Bracket | None:
    """Read a knockout as it was played, whatever is voided later. Give None for any other run."""
    if (run.plan or {}).get("format") != "knockout":
        return None
    reader, entrants = Reader(store), run.plan["entrants"]
    seeded = entrants[: len(entrants) - run.plan.get("joining", 0)]
    seeds = {each["name"]: seed for seed, each in enumerate(seeded)}
    every = range(2**62)
    results = list(reader.results_of_run(run.id, lambda name, _: seeds.get(name), numbers=every))
    by_points = run.plan["pool"]["ranked_by"] == "points"
    rounds, pairs, unseen = [], first_round(len(seeded)), len(results)
    while pairs:
        rounds.append(played := score_round(pairs, results, by_points=by_points))
        unseen -= sum(series.matches for series in played)
        pairs = next_round(played) if unseen or run.finished_at else []
    labels, game = Labels(store), run.plan["pool"]["game"]
    bots = [labels.of(game, each["name"], each["version"]) for each in entrants]
    names = reader.withdrawn_names()
    out = {bots[seed] for seed, each in enumerate(entrants) if each["name"] in names}
    return Bracket(bots=bots, rounds=rounds, is_finished=bool(run.finished_at), withdrawn=out)
