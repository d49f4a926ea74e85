"""The pages of one pool, as both the static site and the server show them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from jinja2 import Environment

from compete.leaderboard.records import Rating, Score
from compete.leaderboard.site import links, wording
from compete.leaderboard.site.ledger import Ledger
from compete.leaderboard.site.listing import rows
from compete.leaderboard.site.scale import Scale
from compete.platform.records import Fault, Match, Pool

MOST_LOSSES = 5
MOST_OPPONENTS = 50
MOST_FEATURED = 8


def game_names(pools: Sequence[Pool]) -> list[str]:
    return sorted({pool.game for pool in pools})


class PoolPages:
    """`has_replay` says which matches to link to. `context` goes to every template."""

    def __init__(
        self,
        templates: Environment,
        ledger: Ledger,
        *,
        pools: Sequence[Pool],
        has_replay: Callable[[Match], bool],
        **context: Any,
    ) -> None:
        self._templates, self._ledger = templates, ledger
        self._siblings = [pool for pool in pools if pool.game == ledger.pool.game]
        self._context = context | {
            "ledger": ledger,
            "pool": ledger.pool,
            "games": game_names(pools),
            "rows": partial(rows, label=ledger.label, has_replay=has_replay),
            "has_replay": has_replay,
            "Scale": Scale,
        }

    def standings(self, featured: Sequence[Match], *, problem: str = "") -> str:
        ledger = self._ledger
        faulty = {bot: found for bot in ledger.ratings if (found := ledger.conduct[bot].faults)}
        return self._render(
            "pool.html",
            standings=ledger.standings,
            siblings=wording.distinguished(self._siblings),
            featured=featured[:MOST_FEATURED],
            crosstable=self._crosstable(),
            faulty=faulty,
            kinds=[kind for kind in Fault if any(kind in faults for faults in faulty.values())],
            problems=[each for each in (ledger.problem, problem) if each],
        )

    def bot(self, rating: Rating) -> str:
        ledger = self._ledger
        scores = ledger.standings.head_to_head[rating.bot]
        most_met = set(sorted(scores, key=lambda bot: -sum(scores[bot]))[:MOST_OPPONENTS])
        rounds = next((row for row in ledger.standings.rounds if row.bot == rating.bot), None)
        return self._render(
            "bot.html",
            root="../",
            rating=rating,
            conduct=ledger.conduct[rating.bot],
            versions=ledger.versions(rating.name),
            opponents=[
                self._opponent(bot, score) for bot, score in scores.items() if bot in most_met
            ],
            met=len(scores),
            rounds=rounds,
            losses=ledger.listings(ledger.losses(rating, MOST_LOSSES)),
        )

    def matches(self, matches: Sequence[Match]) -> str:
        return self._render("matches.html", matches=matches)

    def _opponent(self, bot: str, score: Score) -> tuple[object, ...]:
        """A row's cells. A class has a thousand rows, and calls from a template are slow."""
        page, elo = links.bot_link(self._ledger.pool.id, bot), round(self._ledger.ratings[bot].elo)
        share = round(score.share, 4)
        return bot, page, links.quoted(bot), elo, share, wording.percent(score.share), *score

    def _crosstable(self) -> Iterator[tuple[str, list[tuple[object, ...] | None]]]:
        """Each bot's row, with no cell for one that it never met."""
        bots = [rating.bot for rating in self._ledger.crossed]
        for bot in bots:
            scores = self._ledger.standings.head_to_head[bot]
            yield bot, [_cell(other, scores[other]) if other in scores else None for other in bots]

    def _render(self, template: str, **context: Any) -> str:
        return self._templates.get_template(template).render(self._context, **context)


def _cell(opponent: str, score: Score) -> tuple[object, ...]:
    return links.quoted(opponent), round(100 * score.share), "{}–{}–{}".format(*score)
