"""Standings as JSON documents and as sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from compete.leaderboard.records import Circle, Rounds, RoundsRow, Standings
from compete.platform.options import show_value
from compete.platform.records import Pool


def standings_json(standings: Standings) -> dict[str, Any]:
    seat, pool = standings.first_seat, standings.pool
    return {
        "ratings": [
            {key: value for key, value in asdict(rating).items() if key != "ids"}
            for rating in standings.ratings
        ],
        "first_seat_advantage": seat.elo if seat else 0.0,
        "first_seat_low": seat.low if seat else None,
        "first_seat_high": seat.high if seat else None,
        "game": pool.game,
        "pool": pool.id,
        "seats": pool.seats,
        "options": pool.options,
        "prior": standings.prior,
        "matches": standings.matches,
        "circles": [list(circle.bots) for circle in standings.circles],
        "rounds": rounds_json(standings.rounds),
    }


def rounds_json(rows: Sequence[RoundsRow]) -> list[dict[str, Any]]:
    def rounded(rounds: Rounds) -> dict[str, float]:
        return {key: round(value, 2) for key, value in rounds._asdict().items()}

    return [
        {
            "bot": row.bot,
            "rank": row.rank,
            **rounded(row.mean),
            "matches": row.matches,
            "forfeits": row.forfeits,
            "against": {opponent: rounded(rounds) for opponent, rounds in row.against.items()},
        }
        for row in rows
    ]


def describe_pool(pool: Pool) -> str:
    """Such as `gomoku (size=15, rule=freestyle)`."""
    details = [f"{key}={show_value(value)}" for key, value in pool.options.items()]
    details += [f"{pool.seats} seats"] * (pool.seats != 2)
    details += {0: ["imported"], 1: []}.get(pool.version, [f"rules version {pool.version}"])
    return f"{pool.game} ({', '.join(details)})" if details else pool.game


def describe_circle(circle: Circle) -> str:
    """Such as `a beats b (9-0-1), which beats c (8-1-1), which beats a (10-0-0)`."""
    beaten = zip([*circle.bots[1:], circle.bots[0]], circle.scores, strict=True)
    links = [f"beats {bot} ({wins}-{draws}-{losses})" for bot, (wins, draws, losses) in beaten]
    return f"{circle.bots[0]} {', which '.join(links)}"


def remarks(standings: Standings) -> Iterator[str]:
    """What a reader must know beside the table."""
    if seat := standings.first_seat:
        yield f"First seat's advantage: {seat.elo:+.0f} Elo ({seat.low:+.0f} to {seat.high:+.0f})."
    elif standings.ratings:
        yield "These matches cannot tell the first seat's advantage, so none is allowed for."
    if any(rating.perfect for rating in standings.ratings):
        yield "* Won or lost everything: its true rating may be any distance further out."
    if standings.rounds:
        yield "Rounds won are for one match, as a mean over the opponents that each bot met."
    if len(standings.groups) > 1:
        yield "The groups never met, so a rating in one says nothing about another."
    if not all(rating.latest for rating in standings.ratings):
        yield "name@hash is an earlier version. Enter it again with: --bot name@hash"
    for circle in standings.circles:
        yield f"Results go in a circle, which Elo cannot show: {describe_circle(circle)}."
