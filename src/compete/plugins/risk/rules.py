"""The game: its options, and how a match is set up."""

from random import Random
from typing import Annotated, Literal

from compete.platform.errors import InputError
from compete.platform.game import Game
from compete.platform.values import Json, encode
from compete.plugins.risk.board import Board
from compete.plugins.risk.play import continue_setup
from compete.plugins.risk.position import Variant
from compete.plugins.risk.sources import is_classic, load_board
from compete.plugins.risk.state import RiskState

_STARTING_ARMIES = {2: 40, 3: 35, 4: 30, 5: 25, 6: 20}
_CLASSIC_TERRITORIES = 42


class Risk(Game):
    """Conquer the world with dice and hidden cards, at a table of two to six."""

    name = "risk"
    seats = tuple(_STARTING_ARMIES)
    default_seats = 3

    def __init__(
        self,
        *,
        map: Annotated[str, "classic, or a Conquest or Domination map file."] = "classic",
        setup: Annotated[
            Literal["claim", "random"], "Whether bots choose their start, or it is dealt."
        ] = "claim",
        cards: Annotated[
            Literal["rising", "fixed"], "Whether a set pays by the sets before it, or by its kinds."
        ] = "rising",
        fortify: Annotated[
            Literal["adjacent", "connected"], "Fortify across one border, or along a chain."
        ] = "adjacent",
        max_rounds: Annotated[
            int, range(1, 1001), "After these, survivors rank by territories, then armies."
        ] = 200,
    ) -> None:
        self._map = map
        self._all_dealt = setup == "random"
        self._variant = Variant(cards=cards, fortify=fortify, max_rounds=max_rounds)
        self._board: Board | None = None

    def _read_board(self) -> Board:
        # Once only, so that a file edited during a run cannot part a pool from its fingerprint.
        if self._board is None:
            self._board = load_board(self._map)
        return self._board

    def fingerprint(self) -> str:
        from hashlib import sha256

        if is_classic(self._map):
            return ""
        return sha256(encode(self._read_board().to_json())).hexdigest()[:16]

    def setup(self, seats: int, rng: Random) -> Json:
        board = self._read_board()
        size = len(board.names)
        sides: list[int | None] = [0, 1, None] if seats == 2 else [*range(seats)]
        if size < len(sides):
            raise InputError(
                f"{self._map} has {size} territories, and {seats} seats need {len(sides)}."
            )
        allowance = round(_STARTING_ARMIES[seats] * size / _CLASSIC_TERRITORIES)
        owners: list[int | None] = [None] * size
        armies = [0] * size
        reserves = dict.fromkeys(sides, allowance)
        if self._all_dealt or None in sides:
            shuffled = rng.sample(board.territories, size)
            for position, side in enumerate(sides):
                share = shuffled[position :: len(sides)]
                dealt_whole = self._all_dealt or side is None
                extra = rng.choices(share, k=allowance - len(share)) if dealt_whole else []
                for territory in share + extra:
                    owners[territory] = side
                    armies[territory] += 1
                    reserves[side] -= 1
        return {
            "seats": seats,
            "map": board.to_json(),
            "owners": owners,
            "armies": armies,
            "reserves": [reserves[seat] for seat in range(seats)],
        }

    def start(self, setup: Json) -> RiskState:
        seats = range(setup["seats"])
        state = RiskState(
            board=Board.from_json(setup["map"]),
            variant=self._variant,
            owners=list(setup["owners"]),
            armies=list(setup["armies"]),
            reserves=list(setup["reserves"]),
            hands=[[] for _ in seats],
            playing=list(seats),
        )
        continue_setup(state, order=state.playing)
        return state
