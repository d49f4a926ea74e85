"""Checking a stored match against the rules."""

from collections.abc import Sequence

from compete.platform.game import Game
from compete.platform.records import Fault, Match
from compete.platform.replay import Replay
from compete.platform.values import brief, same
from compete.referee.adjudication import Adjudicator
from compete.referee.fixture import chance_by_ply
from compete.referee.scoresheet import final_points, final_ranks

_WRONG_DEAL = "at ply 1, the stored event is not the deal that its seed gives"


def disagreement(game: Game, match: Match) -> str | None:
    """The first thing in a finished match that the rules do not bear out, or None."""
    try:
        return _replay(game, match)
    except Exception as error:
        return f"the rules cannot replay it: {type(error).__name__}: {error}"


def _replay(game: Game, match: Match) -> str | None:
    if len(match.events) != match.plies or len(match.log) != match.moves:
        return (
            f"{len(match.log)} moves in {len(match.events)} plies are stored, "
            f"but {match.moves} in {match.plies} were played"
        )
    if stray := [played.ply for played in match.log if not 1 <= played.ply <= match.plies]:
        return f"a move is stored at ply {stray[0]}, which was never played"
    chance = chance_by_ply(match.seed, match.earlier_seeds)
    replay = Replay(match, game)
    state, rng = replay.state, chance[1]
    deal = state.resolve_deal(rng)
    if deal is not None and not match.events:
        return _WRONG_DEAL
    adjudicator, verdict = Adjudicator(), None
    for ply in replay:
        if verdict:
            return f"it went on after ply {ply.number - 1}, where its notes end it"
        if match.limits and match.limits.adjudicate:
            verdict = adjudicator.see(ply.moves, match.notes)
        if ply.number == 1 and deal is not None:
            if not (ply.is_deal and same(deal, ply.event)):
                return _WRONG_DEAL
            continue
        rng = chance.get(ply.number, rng)
        moves = {played.seat: played.move for played in ply.moves}
        due = [] if ply.forfeits else list(state.to_move())
        if not state.to_move() or sorted(moves) != sorted(due):
            return f"at ply {ply.number}, seats {sorted(moves)} moved, but {due} were to move"
        for seat, move in moves.items():
            if (reason := state.why_illegal(seat, move)) is not None:
                return f"at ply {ply.number}, {brief(move)} is illegal: {reason}"
        if due and not same(state.resolve({seat: moves[seat] for seat in due}, rng), ply.event):
            return f"at ply {ply.number}, the stored moves do not lead to the stored event"

    forfeits = {n: seat.forfeit_ply for n, seat in enumerate(match.seats) if seat.forfeit_ply}
    if any(seat.fault and not 1 <= (seat.forfeit_ply or 0) <= match.plies for seat in match.seats):
        return "a seat has a fault, but forfeited in no ply"
    ended_by_forfeits = len(forfeits) >= max(1, len(match.seats) - 1)
    verdict = verdict if state.to_move() else None
    if match.adjudication != (verdict.reason if verdict else ""):
        return "its notes do not bear out the adjudication that is stored"
    if state.to_move() and not (ended_by_forfeits or verdict):
        # An imported match may stop short, and claims no result.
        return None if match.seed is None else "its moves stop before the match is over"
    late = [n for n, seat in enumerate(match.seats) if seat.fault is Fault.TIMEOUT]
    if verdict:
        ranks: Sequence[int | None] = list(verdict.ranks)
    else:
        ranks = final_ranks(state, seats=len(match.seats), forfeits=forfeits, timeouts=late)
    if (stored := [seat.rank for seat in match.seats]) != ranks:
        return f"its ranks are stored as {stored}, but the rules give {ranks}"
    points = final_points(state, pool=match.pool, forfeits=forfeits)
    # A game may have declared its least points only after this match.
    by_rules = final_points(state, pool=match.pool, forfeits=())
    if (scored := [seat.points for seat in match.seats]) not in (points, by_rules):
        return f"its points are stored as {scored}, but the rules give {points}"
    return None
