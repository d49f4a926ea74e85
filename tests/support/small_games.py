"""Tiny games, each with one of the traits that generic code must handle."""

from compete import Game, Shape, State

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def game_of(state, *, seats=(2,), **attributes):
    """A game whose matches start as `state(seats)`."""

    def start(self, setup):
        return state(setup["seats"])

    return type("Small", (Game,), {"name": "small", "seats": seats, "start": start, **attributes})()


class TicTacToe(State):
    def __init__(self, seats=2):
        self.cells = [None] * 9
        self.turn = 0
        self.result = None

    def copy(self):
        twin = object.__new__(type(self))
        twin.__dict__ = {**vars(self), "cells": self.cells[:]}
        return twin

    def to_move(self):
        return () if self.result else (self.turn,)

    def legal_moves(self, seat):
        return [cell for cell in range(9) if self.cells[cell] is None]

    def resolve(self, moves, rng):
        return moves[self.turn]

    def apply(self, event):
        cells = self.cells
        cells[event] = self.turn
        if any(self.turn == cells[a] == cells[b] == cells[c] for a, b, c in LINES):
            self.result = (2, 1) if self.turn else (1, 2)
        elif None not in cells:
            self.result = (1, 1)
        self.turn = 1 - self.turn

    def forfeit(self, seat):
        self.result = (1, 2) if seat else (2, 1)

    def ranks(self):
        return self.result


class Draws(State):
    """Seats take turns to draw a hidden card of one of two kinds. The highest total wins."""

    def __init__(self, seats):
        self.hands = [[] for _ in range(seats)]
        self.out = []

    def to_move(self):
        seats = [seat for seat in range(len(self.hands)) if seat not in self.out]
        seat = min(seats, key=lambda seat: len(self.hands[seat]), default=None)
        return (seat,) if len(seats) > 1 and len(self.hands[seat]) < 3 else ()

    def legal_moves(self, seat):
        return [("draw", 6), ("draw", 20)]

    def resolve(self, moves, rng):
        ((seat, (_, highest)),) = moves.items()
        return (seat, rng.randint(1, highest))

    def redact(self, event, seat):
        return event if event[0] == seat else (event[0], None)

    def apply(self, event):
        self.hands[event[0]].append(event[1])

    def sample(self, rng):
        twin = self.copy()
        twin.hands = [[card or rng.randint(1, 20) for card in hand] for hand in self.hands]
        return twin

    def forfeit(self, seat):
        self.out.append(seat)

    def ranks(self):
        totals = [-1 if seat in self.out else sum(hand) for seat, hand in enumerate(self.hands)]
        return [1 + sum(other > total for other in totals) for total in totals]

    def view(self, seat):
        return {"hand": self.hands[seat], "counts": [len(hand) for hand in self.hands]}

    def scene(self, seat=None):
        moves = self.legal_moves(seat) if seat in self.to_move() else []
        piles = [Shape(f"pile{move[1]}", "circle", r=1, moves=[move]) for move in moves]
        return [Shape("table", "rect", w=4, h=2, fill="panel"), *piles]
