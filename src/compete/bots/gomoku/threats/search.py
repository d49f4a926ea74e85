"""Principal variation search, which spends its depth on the moves that are likely to be best.

The figures in the rules for pruning were tuned by self-play at short clocks.
"""

import numpy as np

from compete.bots.gomoku.native import exported, inlined
from compete.bots.gomoku.native.clock import Budget, count_node
from compete.bots.gomoku.native.struct import Struct, number, part, pointer
from compete.bots.gomoku.threats.fours import plain_win, quick_win
from compete.bots.gomoku.threats.moves import (
    NO_MOVE,
    ODDS,
    UNLISTED,
    Moves,
    danger_of,
    is_four,
    next_move,
    reward,
)
from compete.bots.gomoku.threats.network import Network, evaluate, update_sums
from compete.bots.gomoku.threats.position import (
    CELL_BITS,
    CELL_MASK,
    CELLS,
    FOUR,
    FOUR_AND_MORE,
    MAX_PLY,
    NOWHERE,
    UNSTOPPABLE,
    WINNING,
    ShapeBoard,
    best_shape,
    find,
    is_forbidden,
    key_after,
    lift,
    place,
    shape_at,
)
from compete.bots.gomoku.threats.transpositions import (
    AT_LEAST,
    AT_MOST,
    Transpositions,
    bound_in,
    cell_in,
    depth_in,
    prefetch_entry,
    recall,
    remember,
    score_in,
)

PLY = 8
"""The depth of one quiet move. Forcing moves cost less."""
OVERTIME = PLY
"""How far beyond its depth a search goes on while an open three has to be answered."""
QUICK_FOURS = 8
HISTORY_CEILING = 104

_LOG_UNIT = 64
LOGARITHMS = (_LOG_UNIT * np.log(np.arange(CELLS).clip(1))).astype(np.int16)


@inlined
def cost_of(shape: int, pressed: bool) -> int:
    """The depth that a move uses up. The block of a four is free."""
    return 6 if is_four(shape) else 4 if pressed else PLY


@inlined
def safe_lead(depth: int, theirs: int) -> int:
    """A lead over beta that a search of this depth is unlikely to lose."""
    return 53 + 66 * max(depth, 0) // PLY + 48 * danger_of(theirs)


@inlined
def hopeless_lag(depth: int) -> int:
    """A lag behind alpha that a search of this depth is unlikely to make up."""
    depth = max(depth, 0)
    return 125 + 126 * depth // PLY + 10 * depth * depth // (PLY * PLY)


@inlined
def unguided_depth(depth: int) -> int:
    """A position with no best move on record is searched less deeply, which finds it one."""
    return depth - 7 if depth > 4 * PLY else depth


@inlined
def tried_enough(tried: int, priority: int, depth: int, losing: bool) -> bool:
    """Whether to skip this move and all after it. While every move loses, more are tried."""
    quota = 3 + 3 * depth // PLY + depth * depth // (2 * PLY * PLY)
    if losing:
        return tried >= 5 + 5 * quota // 4
    return tried >= quota or -priority > 215 + 39 * depth // PLY


@inlined
def only_delays(ours: int, theirs: int, depth: int) -> bool:
    """Whether a move against an open three is a four that just pushes it past the horizon."""
    return depth <= PLY // 2 and is_four(ours) and theirs < FOUR


@inlined
def reduction_of(lateness: int, priority: int, principal: bool, cutting: bool) -> int:
    """The depth taken from a move that is not the first.

    `lateness` is the product of the `LOGARITHMS` of its rank and of the depth.
    """
    reduction = 5 * lateness // _LOG_UNIT**2 - 13 * priority // (4 * ODDS)
    return reduction + 3 * cutting - 5 * principal


# A win scores WIN less the plies to it. If some defences went untried, it scores LIKELY_WIN less.
WIN, PROVEN = 30_000, 29_000
LIKELY_WIN, DECIDED = 20_000, 10_000
INFINITY = 32_000

_MUST_SEARCH = INFINITY + 1


class SearchState(Struct):
    position = part(ShapeBoard)
    network = part(Network)
    moves = part(Moves)
    table = part(Transpositions)
    budget = part(Budget)
    logarithms = pointer(np.int16)
    best = number()
    """The best cell at the root so far."""


@inlined
def _shift_win(score: int, plies: int) -> int:
    """Move a win or loss nearer by some plies. The table counts them from its own position."""
    return score + plies if score > DECIDED else score - plies if score < -DECIDED else score


@inlined
def _score_without_moves(
    state: SearchState, alpha: int, beta: int, depth: int, ours: int, theirs: int, entry: int
) -> int:
    """A score for which no move need be tried, or `_MUST_SEARCH`."""
    position, principal = state.position, beta - alpha > 1
    known, bound = _shift_win(score_in(entry), -position.ply), bound_in(entry)
    trusted = (depth_in(entry) >= depth or abs(known) > PROVEN) and (depth <= 0 or not principal)
    if trusted and bound & (AT_LEAST * (known >= beta) | AT_MOST * (known <= alpha)):
        return known
    update_sums(state.network, position)
    static = evaluate(state.network, position, ours, theirs)
    if ours >= FOUR_AND_MORE and not entry and (static < beta or depth > 0):
        plies = quick_win(position, state.budget, NOWHERE, QUICK_FOURS)
        if plies:
            remember(state.table, position.key, NOWHERE, AT_LEAST, 0, WIN - plies)
            return WIN - position.ply - plies
    if depth <= (-OVERTIME if theirs >= UNSTOPPABLE else 0):
        return static
    guess = known if bound & (AT_LEAST if known > static else AT_MOST) else static
    if not principal and max(abs(beta), abs(guess)) < DECIDED:
        if guess - safe_lead(depth, theirs) >= beta:
            return guess - (guess - beta) // 4
        if guess + hopeless_lag(depth) <= alpha:
            return guess
    return _MUST_SEARCH


@exported
def search(state: SearchState, alpha: int, beta: int, depth: int, cutting: bool) -> int:
    """The score for the side to move. `cutting` says that it is expected to reach beta."""
    position, moves = state.position, state.moves
    us, ply, entry = position.turn, position.ply, 0
    ours, theirs = best_shape(position, us), best_shape(position, 1 - us)
    count_node(state.budget)
    if ply:
        plies = plain_win(ours, theirs)
        if plies:
            return WIN - ply - plies
        if alpha >= WIN - ply - 3:
            return alpha
        if ply > MAX_PLY - 4:
            return 0
        if theirs >= WINNING:
            block = find(position, 1 - us, WINNING)
            if is_forbidden(position, block):
                return ply + 2 - WIN
            update_sums(state.network, position)
            place(position, block)
            score = -search(state, -beta, -alpha, depth, not cutting)
            lift(position)
            return score
        entry = recall(state.table, position.key)
        score = _score_without_moves(state, alpha, beta, depth, ours, theirs, entry)
        if score != _MUST_SEARCH:
            return score

    principal, pressed = beta - alpha > 1, theirs >= UNSTOPPABLE
    hash_move = cell_in(entry) if ply else state.best
    if not position.runs[hash_move]:  # Two keys can collide, so its cell may be taken.
        hash_move, depth = NOWHERE, unguided_depth(depth)
    move = best_move = UNLISTED + hash_move
    if hash_move == NOWHERE:
        move = next_move(moves, position, theirs, move)
    best, bound, tried = -INFINITY, AT_MOST, 0
    while move != NO_MOVE:
        cell, priority = move & CELL_MASK, move >> CELL_BITS
        shape = shape_at(position, cell, us)
        if ply and tried and not pressed and tried_enough(tried, priority, depth, best < -DECIDED):
            best = max(best, ply + 6 - LIKELY_WIN)
            break
        if tried and pressed and only_delays(shape, shape_at(position, cell, 1 - us), depth):
            best = max(best, ply + 6 - LIKELY_WIN)
        elif cell != hash_move or not tried:
            tried += 1
            left = depth - cost_of(shape, pressed)
            reduced = left
            if tried > 1 and left > 1:
                lateness = state.logarithms[tried] * state.logarithms[left // PLY + 2]
                reduced = max(1, left - reduction_of(lateness, priority, principal, cutting))
            prefetch_entry(state.table, key_after(position, cell))
            place(position, cell)
            score = INFINITY
            if reduced < left:
                score = -search(state, -alpha - 1, -alpha, reduced, True)
            if score > alpha and (tried > 1 or not principal):
                score = -search(state, -alpha - 1, -alpha, left, not cutting)
            if score > alpha and principal and (tried == 1 or score < beta):
                score = -search(state, -beta, -alpha, left, False)
            lift(position)
            if state.budget.spent:
                return 0
            best = max(best, score)
            if score > alpha:
                alpha, best_move, bound = score, move, AT_LEAST | AT_MOST * (score < beta)
                state.best = state.best if ply else cell
                if score >= beta:
                    break
        move = next_move(moves, position, theirs, move)

    if not tried:
        return ply + 4 - WIN if pressed else 0
    if bound & AT_LEAST and not pressed:
        bonus = min(3 * depth // PLY, HISTORY_CEILING // 2)
        reward(moves, position, best_move, bonus, HISTORY_CEILING)
    remember(
        state.table,
        position.key,
        best_move & CELL_MASK,
        bound,
        max(depth, 0),
        _shift_win(best, ply),
    )
    return best
