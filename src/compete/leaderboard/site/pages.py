"""The templates, and the pages of one pool as both the static site and the server show them."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, partial
from hashlib import blake2b
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from compete.leaderboard import wording
from compete.leaderboard.rows import Points, Rating, Score, Standing
from compete.leaderboard.site import links
from compete.leaderboard.site.summary import PoolSummary
from compete.platform.records import Fault, Match, Pool
from compete.platform.text import words

_HERE = Path(__file__).parent
TEMPLATES, STATIC = _HERE / "templates", _HERE / "static"

MOST_LOSSES = 5
MOST_OPPONENTS = 50
MOST_FEATURED = 8

_WIDEST_MARGIN = 500
"""One bot of whom nothing is known must not squeeze all the others into a dot."""
_MOST_TICKS = 6
_ON_EVERY_SITE = [
    "base",
    "parts",
    "pool",
    "standings",
    "cross",
    "bot",
    "matches",
    "replay",
    "viewer",
]


def load_templates(*folders: Path) -> Environment:
    """Templates from `folders`, and then the site's own."""
    found = Environment(
        loader=FileSystemLoader([*folders, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,  # Folding constants would slow compiling, and speed up no page.
    )
    phrases = vars(words) | vars(wording)
    found.globals.update(links=links, words=phrases, assets=assets, code_digest=code_digest())
    found.globals.update(
        root="", needs=[], extras=[], games=[], pool=None, stamp="", alone=False, served=False
    )
    return found


@cache
def site_templates() -> Environment:
    return load_templates()


def compile_templates() -> None:
    """Do the slow part of writing a small site now, for a caller that has time to spare."""
    for name in _ON_EVERY_SITE:
        site_templates().get_template(f"{name}.html")


@cache
def assets(folder: Path = STATIC) -> dict[str, str]:
    return {path.name: path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.*"))}


@cache
def code_digest() -> str:
    """A digest of the code that makes pages, so that an upgrade writes them again."""
    digest = blake2b(digest_size=4)
    for pattern in ("**/*.py", "../platform/**/*.py", "site/templates/*.*", "site/static/*.*"):
        for path in sorted(_HERE.parent.glob(pattern)):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def game_names(pools: Sequence[Pool]) -> list[str]:
    return sorted({pool.game for pool in pools})


class PoolPages:
    """`has_replay` says which matches to link to. `context` goes to every template."""

    def __init__(
        self,
        templates: Environment,
        summary: PoolSummary,
        *,
        pools: Sequence[Pool],
        has_replay: Callable[[Match], bool],
        **context: Any,
    ) -> None:
        self._templates, self._summary = templates, summary
        self._siblings = [pool for pool in pools if pool.game == summary.pool.game]
        self._context = context | {
            "summary": summary,
            "pool": summary.pool,
            "by_points": summary.pool.ranked_by == "points",
            "games": game_names(pools),
            "rows": partial(match_rows, has_replay=has_replay),
            "has_replay": has_replay,
            "Scale": Scale,
        }

    def standings(self, featured: Sequence[Match], *, problem: str = "") -> str:
        summary = self._summary
        faulty = {bot: found for bot in summary.ratings if (found := summary.usage[bot].faults)}
        return self.render(
            "pool.html",
            standings=summary.standings,
            siblings=wording.distinguished(self._siblings),
            featured=featured[:MOST_FEATURED],
            crosstable=self._crosstable(),
            faulty=faulty,
            kinds=[kind for kind in Fault if any(kind in faults for faults in faulty.values())],
            problems=[each for each in (summary.problem, problem) if each],
        )

    def bots(self, ratings: Collection[Standing]) -> Iterator[str]:
        """Make each bot's page. What the pages share is read once."""
        summary, opponent = self._summary, cache(self._opponent)
        rounds = {row.bot: row for row in summary.standings.rounds}
        losses = {rating.bot: summary.losses(rating, MOST_LOSSES) for rating in ratings}
        summary.listings(chain.from_iterable(losses.values()))
        for rating in ratings:
            scores, met = summary.standings.most_met(rating.bot, MOST_OPPONENTS)
            yield self.render(
                "bot.html",
                root="../",
                rating=rating,
                usage=summary.usage[rating.bot],
                versions=summary.versions(rating.name),
                opponents=[opponent(bot) + _of_score(score) for bot, score in scores.items()],
                met=met,
                rounds=rounds.get(rating.bot),
                losses=summary.listings(losses[rating.bot]),
            )

    def _opponent(self, bot: str) -> tuple[object, ...]:
        """A row's first cells. A class has a thousand rows, and calls from a template are slow."""
        row, page = self._summary.ratings[bot], links.bot_link(self._summary.pool.id, bot)
        return bot, page, links.quoted(bot), str(row.value), wording.estimate(row)[0]

    def _crosstable(self) -> list[tuple[str, list[tuple[object, ...] | None]]]:
        """Each bot's row, with no cell for one that it never met."""
        bots = [rating.bot for rating in self._summary.in_crosstable]
        rows = [list(map(self._summary.standings.against(bot).get, bots)) for bot in bots]
        means = [each.mean for row in rows for each in row if isinstance(each, Points)] or [0]
        cell = partial(_cell, low=min(means), high=max(means))
        return [
            (bot, [score and cell(other, score) for other, score in zip(bots, row, strict=True)])
            for bot, row in zip(bots, rows, strict=True)
        ]

    def render(self, template: str, **context: Any) -> str:
        return self._templates.get_template(template).render(self._context, **context)


def _of_score(score: Score | Points) -> tuple[object, ...]:
    if isinstance(score, Points):
        return score.mean, words.number(score.mean), score
    return round(score.share, 4), words.percent(score.share), score


def _cell(opponent: str, score: Score | Points, *, low: float, high: float) -> tuple[object, ...]:
    """Its query, shade from 0 to 100, text and title. Means lie from `low` to `high`."""
    if isinstance(score, Score):
        percent = round(100 * score.share)
        return links.quoted(opponent), percent, percent, "{}–{}–{}".format(*score)
    shade = round(100 * (score.mean - low) / (high - low)) if high > low else 50
    text = wording.within_interval(score.mean, low, high)[0]
    return links.quoted(opponent), shade, text, words.counted(score.matches, "match")


class MatchRow(NamedTuple):
    """A match as one row of a list."""

    match: Match
    replay: str
    """Its link, if it has one."""
    seats: list[tuple[str, bool, str | None]]
    """Each seat's name, whether it came first, and its fault."""
    result: str
    remark: str
    plies: str
    moment: str


def match_rows(
    matches: Iterable[Match],
    *,
    has_replay: Callable[[Match], bool],
) -> Iterator[MatchRow]:
    for match in matches:
        by_points = match.pool.ranked_by == "points"
        scores = {seat.points for seat in match.seats}
        scored = None not in scores and (by_points or scores != {1, -1})  # That is only who won.
        remarks = wording.reasons(match, private=True)  # What is private has been taken out.
        if scored and not remarks and not (by_points and wording.shared_points(match) is not None):
            points = [words.number(seat.points or 0) for seat in match.seats]
            remarks.append((", " if by_points else "–").join(points))
        if not match.rated:
            remarks.append("unrated")
        yield MatchRow(
            match=match,
            replay=links.replay_link(match.id) if has_replay(match) else "",
            seats=[(seat.label, seat.rank == 1, seat.fault) for seat in match.seats],
            result=wording.verdict(match),
            remark="; ".join(remarks),
            plies=f"{match.plies:,}" if match.pool.version else "",
            moment=words.moment(match.played_at),
        )


class Scale:
    """The axis on which intervals are drawn."""

    def __init__(self, rows: Sequence[Standing]) -> None:
        widest = _WIDEST_MARGIN if isinstance(rows[0], Rating) else math.inf
        low = min(max(each.low, each.value - widest) for each in rows)
        high = max(min(each.high, each.value + widest) for each in rows)
        room = (high - low) / 200 or 1
        self._low, self._high = low - room, high + room
        least = (self._high - self._low) / _MOST_TICKS
        power = 10.0 ** math.floor(math.log10(least))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
        steps = range(math.ceil(self._low / step), math.floor(self._high / step) + 1)
        self.ticks = [each * step for each in steps]
        # A background's position in per cent would not be measured from the left edge.
        self.start = self.at(self.ticks[0]).replace("%", "cqw")
        self.step = f"{100 * step / (self._high - self._low):.2f}cqw"

    def at(self, value: float) -> str:
        """A value's place along the axis."""
        return f"{min(100, max(0, 100 * (value - self._low) / (self._high - self._low))):.1f}%"
