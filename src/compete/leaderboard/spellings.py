"""One name for a bot that was typed in several ways, such as `Ada` and `ADA`."""

import logging
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from compete.leaderboard.results_file import Row

log = logging.getLogger(__name__)


def with_one_spelling(rows: Sequence[Row], *, known: Collection[str] = ()) -> Sequence[Row]:
    """Names take a `known` spelling, or else their commonest. Any that met are different bots."""
    counts = Counter(row.first for row in rows) + Counter(row.second for row in rows)
    alike = defaultdict(list)
    for name in sorted(
        {*counts, *known}, key=lambda name: (name not in known, -counts[name], name)
    ):
        alike[" ".join(unicodedata.normalize("NFKC", name).casefold().split())].append(name)
    chosen = {name: names[0] for names in alike.values() if len(names) > 1 for name in names}
    if not chosen:
        return rows
    rivals = {chosen[a] for a, b, _ in rows if a in chosen and chosen[a] == chosen.get(b)}
    renamed = {
        name: spelling
        for name, spelling in chosen.items()
        if name != spelling and name not in known and spelling not in rivals
    }
    for name, spelling in renamed.items():
        log.warning("Note: %r is taken to be %r.", name, spelling)
    return [Row(renamed.get(a, a), renamed.get(b, b), score) for a, b, score in rows]
