"""Principal variation search, which spends its depth on the moves that are likely to be best."""

import numpy as np

from compete.bots.gomoku.native.clock import Budget, count_node
from compete.bots.gomoku.native.compiler import exported, inlined
from compete.bots.gomoku.native.struct import Struct, number, part, pointer
from compete.bots.gomoku.threats.fours import plain_win, quick_win
from compete.bots.gomoku.threats.memory import (
    AT_LEAST,
    AT_MOST,
    Memory,
    bound_in,
    cell_in,
    depth_in,
    expect,
    recall,
    remember,
    score_in,
)
from compete.bots.gomoku.threats.moves import NO_MOVE, UNLISTED, Moves, next_move, reward
from compete.bots.gomoku.threats.network import Network, evaluate, update_sums
from compete.bots.gomoku.threats.patterns import FOUR_AND_MORE, UNSTOPPABLE, WINNING
from compete.bots.gomoku.threats.position import (
    CELL_BITS,
    CELL_MASK,
    MAX_PLY,
    NOWHERE,
    Position,
    best_shape,
    find,
    key_after,
    lift,
    place,
    shape_at,
)
from compete.bots.gomoku.threats.pruning import (
    HISTORY_CEILING,
    OVERTIME,
    PLY,
    QUICK_FOURS,
    cost_of,
    hopeless_lag,
    only_delays,
    reduction_of,
    safe_lead,
    tried_enough,
    unguided_depth,
)

# A win scores WIN less the plies to it. If some defences went untried, it scores LIKELY_WIN less.
WIN, PROVEN = 30_000, 29_000
LIKELY_WIN, DECIDED = 20_000, 10_000
INFINITY = 32_000

_UNSETTLED = INFINITY + 1


class Search(Struct):
    position = part(Position)
    network = part(Network)
    moves = part(Moves)
    memory = part(Memory)
    budget = part(Budget)
    logarithms = pointer(np.int16)
    best = number()
    """The best cell at the root so far."""


@inlined
def _hasten(score: int, plies: int) -> int:
    """Bring a win or loss nearer: the table counts plies from its position, not from the root."""
    return score + plies if score > DECIDED else score - plies if score < -DECIDED else score


@inlined
def _settle(
    state: Search, alpha: int, beta: int, depth: int, ours: int, theirs: int, entry: int
) -> int:
    """A score for which no move need be tried, or `_UNSETTLED`."""
    position, principal = state.position, beta - alpha > 1
    known, bound = _hasten(score_in(entry), -position.ply), bound_in(entry)
    trusted = (depth_in(entry) >= depth or abs(known) > PROVEN) and (depth <= 0 or not principal)
    if trusted and bound & (AT_LEAST * (known >= beta) | AT_MOST * (known <= alpha)):
        return known
    update_sums(state.network, position)
    static = evaluate(state.network, position, ours, theirs)
    if ours >= FOUR_AND_MORE and not entry and (static < beta or depth > 0):
        plies = quick_win(position, state.budget, NOWHERE, QUICK_FOURS)
        if plies:
            remember(state.memory, position.key, NOWHERE, AT_LEAST, 0, WIN - plies)
            return WIN - position.ply - plies
    if depth <= (-OVERTIME if theirs >= UNSTOPPABLE else 0):
        return static
    guess = known if bound & (AT_LEAST if known > static else AT_MOST) else static
    if not principal and max(abs(beta), abs(guess)) < DECIDED:
        if guess - safe_lead(depth, theirs) >= beta:
            return guess - (guess - beta) // 4
        if guess + hopeless_lag(depth) <= alpha:
            return guess
    return _UNSETTLED


@exported
def search(state: Search, alpha: int, beta: int, depth: int, cutting: bool) -> int:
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
            update_sums(state.network, position)
            place(position, find(position, 1 - us, WINNING))
            score = -search(state, -beta, -alpha, depth, not cutting)
            lift(position)
            return score
        entry = recall(state.memory, position.key)
        score = _settle(state, alpha, beta, depth, ours, theirs, entry)
        if score != _UNSETTLED:
            return score

    principal, pressed = beta - alpha > 1, theirs >= UNSTOPPABLE
    favourite = cell_in(entry) if ply else state.best
    if not position.runs[favourite]:  # Two keys can collide, so its cell may be taken.
        favourite, depth = NOWHERE, unguided_depth(depth)
    move = best_move = UNLISTED + favourite
    if favourite == NOWHERE:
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
        elif cell != favourite or not tried:
            tried += 1
            left = depth - cost_of(shape, pressed)
            reduced = left
            if tried > 1 and left > 1:
                lateness = state.logarithms[tried] * state.logarithms[left // PLY + 2]
                reduced = max(1, left - reduction_of(lateness, priority, principal, cutting))
            expect(state.memory, key_after(position, cell))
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
        state.memory, position.key, best_move & CELL_MASK, bound, max(depth, 0), _hasten(best, ply)
    )
    return best
