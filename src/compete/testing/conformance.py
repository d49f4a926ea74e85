"""`check_game`: random matches, played as the referee plays them, with the contracts checked."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from compete.platform.game import Game, HiddenState, State, start_at_random
from compete.platform.options import read_options
from compete.platform.values import Event, Move, brief, clone, decode, encode, same
from compete.testing.checks import (
    all_answers,
    check_clicks,
    check_illegal_moves,
    check_learning,
    check_least_points,
    check_legal_moves,
    check_notation,
    check_numbers,
    check_pictures,
    check_ranks,
    choices,
    draw_move,
    pictures,
    random_move,
)
from compete.testing.contracts import Contract, ContractError, checking, require, require_alike


def check_game(
    game: Game | type[Game],
    *,
    seats: int | None = None,
    matches: int = 3,
    seed: int = 0,
    max_plies: int = 100_000,
) -> None:
    """Try a game over seeded random matches, and raise `ContractError` at a broken contract.

    For each allowed number of seats, or for `seats` alone, it plays `matches` matches to their
    end, and then some in which seats forfeit. Pass an instance to try other options.
    """
    game = game() if isinstance(game, type) else game
    if matches < 1:
        raise ValueError(f"matches must be at least 1, not {matches}")
    _check_declaration(game)
    if seats is not None and seats not in game.seats:
        raise ValueError(f"{game.name} is not played by {seats} seats")
    for count in game.seats if seats is None else [seats]:
        rng = Random(f"{seed} {count}")
        lengths = [
            _try(game, seats=count, rng=rng, forfeits={}, max_plies=max_plies)
            for _ in range(matches)
        ]
        midway = rng.randint(1, max(1, min(lengths) // 2))
        # A bot that fails to load forfeits in the first ply, whether or not it is to move.
        for forfeits in ({1: [count - 1]}, {1: range(count)}, {midway: None}):
            _try(game, seats=count, rng=rng, forfeits=forfeits, max_plies=max_plies)


def _try(
    game: Game,
    *,
    seats: int,
    rng: Random,
    forfeits: Mapping[int, Sequence[int] | None],
    max_plies: int,
) -> int:
    match = _CheckedMatch(game, seats=seats, rng=rng)
    try:
        match.play(forfeits=forfeits, max_plies=max_plies)
    except ContractError as error:
        error.detail += f" Found in {game.name} with {seats} seats, at ply {match.ply}"
        error.detail += "".join(f", after a forfeit at ply {n}" for n in forfeits if n <= match.ply)
        error.detail += "."
        raise
    return match.ply


def _check_declaration(game: Game) -> None:
    with checking(Contract.DECLARATION):
        name = getattr(game, "name", None)
        require(isinstance(name, str) and name, f"name is {name!r}")
        require(type(game.version) is int and game.version >= 1, f"version is {game.version!r}")
        require(min(game.seats, default=0) >= 1, f"seats is {game.seats!r}")
        require(game.default_seats in (None, *game.seats), "default_seats is not among seats")
        require(game.move_time > 0 and game.bank >= 0, "move_time or bank leaves no time")
        require(isinstance(type(game).sides, list | tuple), "sides must list the seats' names")
        require(callable(game.setups), "setups is a method of Game, so rename your attribute")
        require(isinstance(game.fingerprint(), str), "fingerprint did not give a str")
    with checking(Contract.OPTIONS):
        stored = clone(game.options)
        rebuilt = type(game)(**read_options(type(game), stored, label=game.name))
        require(same(rebuilt.options, stored), f"{stored} is read back as {rebuilt.options}")


_FULL_CHECKS = 4
"""Ply n is checked in full with chance this / n, so that a long match costs little more."""
_DEALS_COMPARED = 20


class _CheckedMatch:
    def __init__(self, game: Game, *, seats: int, rng: Random) -> None:
        self.ply = 0
        self._game, self._seats, self._rng = game, seats, rng
        self._out: set[int] = set()
        self._played: list[Move] = []
        self._events: list[tuple[Event, bytes]] = []

    def play(self, *, forfeits: Mapping[int, Sequence[int] | None], max_plies: int) -> None:
        """`forfeits` gives the seats that drop out at a ply: None for all that are to move."""
        self._start()
        self._deal()
        with checking(Contract.START):
            self._undealt = self._game.start(decode(self._written_setup))
            self._other = start_at_random(self._game, seats=self._seats, rng=Random(0))
        while movers := self._movers():
            self.ply += 1
            with checking(Contract.ENDING):
                require(self.ply <= max_plies, f"Still playing after max_plies={max_plies}")
            if self.ply in forfeits:
                self._forfeit(forfeits[self.ply] or movers)
            else:
                self._advance(movers, in_full=self._rng.random() * self.ply < _FULL_CHECKS)
        check_ranks(self._state, self._seats)
        check_least_points(self._state, self._game.least_points)
        self._inspect(self._state.to_move())
        with checking(Contract.EVENTS):
            for event, written in self._events:
                require(encode(event) == written, f"{brief(written)} was changed after resolve")
        with checking(Contract.START):
            require(encode(self._setup) == self._written_setup, "Playing changed the setup")
            fresh = self._answers(self._game.start(decode(self._written_setup)))
            require_alike(self._opening, fresh, "Playing changed how the next match starts")

    def _start(self) -> None:
        with checking(Contract.SETUP):
            seed = self._rng.getrandbits(64)
            self._setup, again = (self._game.setup(self._seats, Random(seed)) for _ in range(2))
            require(same(self._setup, again), "Equal generators gave different setups")
            self._written_setup = encode(self._setup)
        with checking(Contract.START):
            self._setup = decode(self._written_setup)
            self._state = self._game.start(self._setup)
            require(isinstance(self._state, State), f"It gave {brief(self._state)}, not a State")
            self._replay, *self._replicas = (
                self._game.start(decode(self._written_setup)) for _ in range(self._seats + 1)
            )
        if isinstance(self._state, HiddenState):
            self._replicas = []
        with checking(Contract.CHANCE):
            self._has_deal = self._state.copy().resolve_deal(Random(0)) is not None
        for seat in () if self._has_deal else self._movers():
            check_legal_moves(self._state, seat)
        check_numbers(self._state, self._seats)
        check_pictures(self._state, self._seats)
        with checking(Contract.START):
            self._opening = self._answers(self._state)
            require_alike(self._opening, self._answers(self._replay), "Two starts differ")

    def _deal(self) -> None:
        if not self._has_deal:
            return
        state, seed = self._state, self._rng.getrandbits(64)
        with checking(Contract.CHANCE):
            deal, again = (state.resolve_deal(Random(seed)) for _ in range(2))
            require(same(deal, again), "resolve_deal gave different events from equal generators")
        with checking(Contract.RESOLVE):
            require_alike(self._opening, self._answers(state), "Before and after resolve_deal")
        if isinstance(state, HiddenState):
            self._compare_deals()
        self._apply(deal)

    def _compare_deals(self) -> None:
        """Two deals that give a seat the same view must give it the same moves and pictures."""
        shown: dict[bytes, dict[str, Any]] = {}
        for _ in range(_DEALS_COMPARED):
            with checking(Contract.APPLY):
                dealt = self._state.copy()
                dealt.apply(dealt.resolve_deal(self._rng))
            with checking(Contract.VIEWS):
                for seat in range(self._seats):
                    outlook = choices(dealt, seat) | pictures(dealt, seat)
                    del outlook["to_move()"]
                    known = encode((seat, seat in dealt.to_move(), dealt.view(seat)))
                    complaint = f"Two deals look alike in seat {seat}'s view, and yet differ"
                    require_alike(shown.setdefault(known, outlook), outlook, complaint)

    def _answers(self, state: State) -> dict[str, Any]:
        return all_answers(state, self._seats)

    def _movers(self) -> list[int]:
        with checking(Contract.TO_MOVE):
            movers = list(self._state.to_move())
            known = all(type(seat) is int and 0 <= seat < self._seats for seat in movers)
            require(known and len(set(movers)) == len(movers), f"It gave {brief(movers)}")
        with checking(Contract.FORFEITS):
            require(self._out.isdisjoint(movers), f"{movers} to move after {self._out} forfeited")
            alone = self._out and len(self._out) >= self._seats - 1
            require(not (alone and movers), f"{movers} to move with nobody left to play against")
        return movers

    def _forfeit(self, seats: Sequence[int]) -> None:
        self._out.update(seats)
        with checking(Contract.FORFEITS):
            for state in (self._state, self._replay, *self._replicas):
                for seat in seats:
                    state.forfeit(seat)

    def _advance(self, movers: Sequence[int], *, in_full: bool) -> None:
        state, seed = self._state, self._rng.getrandbits(64)
        if in_full:
            self._inspect(movers)
        moves = {seat: draw_move(state, seat, self._rng) for seat in movers}
        if in_full:
            self._try_on_copies(moves, seed)
        self._played += moves.values()
        with checking(Contract.LEGAL_MOVES):
            event = state.resolve(moves, Random(seed))
        self._apply(event)

    def _apply(self, event: Event) -> None:
        state = self._state
        with checking(Contract.EVENTS):
            written = encode(event)
            self._events.append((event, written))
        with checking(Contract.REDACT):
            seen = [clone(state.redact(event, seat)) for seat in range(self._seats)]
            require(encode(event) == written, "The event was changed")
        with checking(Contract.PICTURES):
            told = seen if self._replicas else [each for each in seen if each is not None]
            for each in (event, decode(written), *told):
                require(isinstance(state.describe(each), str), "describe did not give a str")
        with checking(Contract.APPLY):
            state.apply(event)
        with checking(Contract.EVENTS):
            self._replay.apply(decode(written))
        with checking(Contract.REPLICAS):
            for seat, replica in enumerate(self._replicas):
                replica.apply(seen[seat])

    def _inspect(self, movers: Sequence[int]) -> None:
        """Check the state, and that the replay and the replicas agree with it."""
        state = self._state
        for seat in movers:
            check_legal_moves(state, seat)
            check_notation(state, seat)
        check_numbers(state, self._seats)
        check_pictures(state, self._seats)
        check_learning(state, self._seats, start=self._undealt, other=self._other)
        for seat in movers:
            check_clicks(state, seat)
        with checking(Contract.REPLAYS):
            complaint = "The match and the fold of its stored events differ"
            require_alike(self._answers(state), self._answers(self._replay), complaint)
        for seat, replica in enumerate(self._replicas):
            complaint = f"The match and seat {seat}'s replica differ"
            with checking(Contract.REPLICAS):
                require_alike(choices(state, seat), choices(replica, seat), complaint)
            with checking(Contract.SECRETS):
                require_alike(pictures(state, seat), pictures(replica, seat), complaint)

    def _try_on_copies(self, moves: Mapping[int, Move], seed: int) -> None:
        """Try the coming ply on copies, none of which may touch the match."""
        state = self._state
        before = self._answers(state)
        with checking(Contract.COPIES):
            copies = [state.copy() for _ in range(4)]
            require_alike(before, self._answers(copies[0]), "A state and its copy differ")
        with checking(Contract.LEGAL_MOVES):
            event = state.resolve(moves, Random(seed))
        with checking(Contract.EVENTS):
            stored = clone(event)
        with checking(Contract.RESOLVE):
            require_alike(before, self._answers(state), "Before and after resolve")
            if not same(event, state.resolve(moves, Random(seed))):
                with checking(Contract.CHANCE):
                    agree = all(same(event, copy.resolve(moves, Random(seed))) for copy in copies)
                    require(agree, "resolve gave different events from equal generators")
                require(False, "A second resolve of the same moves gave another event")
        with checking(Contract.REDACT):
            for seat in range(self._seats):
                state.redact(clone(event), seat)
            require_alike(before, self._answers(state), "Before and after redact")
        with checking(Contract.APPLY):
            copies[0].apply(event)
        with checking(Contract.COPIES):
            require_alike(before, self._answers(state), "Advancing a copy changed the original")
            after = self._answers(copies[0])
        with checking(Contract.APPLY):
            copies[1].apply(event)
            require_alike(after, self._answers(copies[1]), "Equal states took one event apart")
        with checking(Contract.EVENTS):
            copies[2].apply(stored)
            require_alike(after, self._answers(copies[2]), f"{brief(event)} and its JSON differ")
        with checking(Contract.COPIES):
            for seat in moves:
                copies[3].forfeit(seat)
            require_alike(before, self._answers(state), "A copy's forfeit changed the original")
        for seat in moves:
            earlier = self._played[-4:] + self._played[:2]
            check_illegal_moves(state, seat, moves=moves, earlier=earlier)
            if self._replicas:
                self._check_sample(seat)

    def _check_sample(self, seat: int) -> None:
        def outlook(state: State) -> dict[str, Any]:
            return choices(state, seat) | pictures(state, seat)

        replica, seed = self._replicas[seat], self._rng.getrandbits(64)
        with checking(Contract.COPIES):
            known = outlook(replica)
            require_alike(known, outlook(replica.copy()), "A replica and its copy differ")
        with checking(Contract.SAMPLE):
            sample, again = (replica.sample(Random(seed)) for _ in range(2))
            require_alike(known, outlook(sample), f"Seat {seat}'s replica and its sample differ")
            with checking(Contract.CHANCE):
                complaint = "Equal generators gave different samples"
                require_alike(self._answers(sample), self._answers(again), complaint)
            rng = Random(seed)
            for _ in range(20):
                if movers := sample.to_move():
                    moves = {each: random_move(sample, each, rng) for each in movers}
                    sample.apply(sample.resolve(moves, rng))
            with checking(Contract.COPIES):
                require_alike(known, outlook(replica), "Playing on a sample changed its replica")
        check_numbers(sample, self._seats)
