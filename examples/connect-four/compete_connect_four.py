"""Connect Four, as a plugin for compete."""

from typing import Annotated

from compete import Bot, Game, Shape, State, hookimpl


class ConnectFour(Game):
    """Drop discs into columns. Four in a line wins."""

    name = "connect-four"
    least_points = 0
    move_time = 0.1
    seat_colours = ("#d7372f", "#f2c230")
    sides = ("Red", "Yellow")

    def __init__(
        self,
        columns: Annotated[int, range(4, 11), "The width of the frame."] = 7,
        rows: Annotated[int, range(4, 11), "The height of the frame."] = 6,
    ):
        self.columns, self.rows = columns, rows

    def start(self, setup):
        return Frame([[] for _ in range(self.columns)], rows=self.rows)

    def adapt_kaggle(self, agent):
        """Let an agent written for Kaggle's ConnectX play. Its board is read from the top left."""
        configuration = {"columns": self.columns, "rows": self.rows, "inarow": 4}
        cells = [(x, y) for y in reversed(range(self.rows)) for x in range(self.columns)]

        class ConnectX(Bot):
            """An agent for Kaggle's ConnectX."""

            def choose(self, state):
                board = [{None: 0, 0: 1, 1: 2}[state.at(*cell)] for cell in cells]
                step = sum(map(len, state.stacks))
                column = agent({"board": board, "mark": self.seat + 1, "step": step}, configuration)
                return 0 if column is None else column  # Kaggle's default action.

        return ConnectX


class Frame(State):
    """`stacks[column]` lists whose discs a column holds, from the bottom. A move is a column."""

    def __init__(self, stacks, *, rows, turn=0, result=None):
        self.stacks, self.rows, self.turn, self.result = stacks, rows, turn, result

    def copy(self):
        stacks = [stack[:] for stack in self.stacks]
        return Frame(stacks, rows=self.rows, turn=self.turn, result=self.result)

    def at(self, column, row):
        """The seat whose disc is here, or None."""
        filled = 0 <= column < len(self.stacks) and 0 <= row < len(self.stacks[column])
        return self.stacks[column][row] if filled else None

    def to_move(self):
        return [] if self.result else [self.turn]

    def legal_moves(self, seat):
        return [column for column, stack in enumerate(self.stacks) if len(stack) < self.rows]

    def resolve(self, moves, rng):
        return moves[self.turn]  # With no chance, the move says it all.

    def apply(self, column):
        self.stacks[column].append(self.turn)
        if self._makes_four(column, len(self.stacks[column]) - 1):
            self.result = (2, 1) if self.turn else (1, 2)
        elif not self.legal_moves(self.turn):
            self.result = (1, 1)
        self.turn = 1 - self.turn

    def _makes_four(self, column, row):
        def run(right, up):
            length = 0
            while self.at(column + (length + 1) * right, row + (length + 1) * up) == self.turn:
                length += 1
            return length

        return any(run(x, y) + run(-x, -y) >= 3 for x, y in ((1, 0), (0, 1), (1, 1), (1, -1)))

    def forfeit(self, seat):
        self.result = (1, 2) if seat else (2, 1)

    def ranks(self):
        return self.result

    def view(self, seat):
        return {"stacks": self.stacks, "rows": self.rows}

    def all_moves(self):
        return range(len(self.stacks))

    def observation(self, seat):
        """For each column and row: whether it holds this seat's disc, and whether the other's."""
        import numpy  # Not at the top: every command imports a plugin.

        cells = bytearray(2 * self.rows * len(self.stacks))
        for column, stack in enumerate(self.stacks):
            for cell, owner in enumerate(stack, start=column * self.rows):
                cells[2 * cell + (owner != seat)] = 1
        return numpy.array(cells, numpy.float32).reshape(-1, self.rows, 2)

    def text(self, seat=None):
        marks, columns = {None: ".", 0: "X", 1: "O"}, range(len(self.stacks))
        lines = [[marks[self.at(column, row)] for column in columns] for row in range(self.rows)]
        return "\n".join(" ".join(line) for line in [*reversed(lines), map(str, columns)])

    def scene(self, seat=None):
        shapes = [Shape("frame", "rect", w=len(self.stacks), h=self.rows, r=0.2, fill="#2456b3")]
        for column in range(len(self.stacks)):
            for row in range(self.rows):
                owner = self.at(column, row)
                fill = "paper" if owner is None else f"seat{owner}"
                x, y = column + 0.5, self.rows - row - 0.5
                shapes.append(Shape(f"hole {column} {row}", "circle", x=x, y=y, r=0.4, fill=fill))
        for column in self.legal_moves(seat) if seat in self.to_move() else []:
            name = f"Column {column}"
            shapes.append(
                Shape(name, "rect", x=column, w=1, h=self.rows, title=name, moves=[column])
            )
        return shapes


@hookimpl
def compete_games():
    return [ConnectFour]
