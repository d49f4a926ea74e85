"""Stockfish against itself, as whole commands, beside fastchess.

    python -m benchmarks.chess.fastchess PATH/TO/fastchess

Both play every opening of one book from both sides, keep their engines between games, and store
each move with its score. Ours also confines the engines, rates them and writes the site.
"""

import argparse
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from random import Random
from typing import NamedTuple

import chess.pgn

from benchmarks.measuring import COMPETE, Cost, compile_package, measure, ratio, typical


class Row(NamedTuple):
    openings: int
    nodes: int = 0
    time_control: str = ""
    jobs: int = 2


ROWS = {
    "1k": Row(openings=200, nodes=1000),
    "10k": Row(openings=28, nodes=10_000),
    "crowded": Row(openings=24, time_control="1+0.01", jobs=8),
}


class Outcome(NamedTuple):
    cost: Cost
    games: Counter[tuple[str, ...]]
    """Each as its result and its moves."""
    time_losses: int


def book(count: int) -> str:
    """Make different openings of four random plies."""
    rng, openings = Random(0), {}
    while len(openings) < count:
        board = chess.Board()
        while board.ply() < 4:
            board.push(rng.choice(sorted(board.legal_moves, key=str)))
        if not board.is_game_over():
            openings[board.epd()] = f"{chess.pgn.Game.from_board(board)}\n\n"
    return "".join(openings.values())


def ours(row: Row, *, engine: Path, folder: Path) -> Cost:
    options = f":nodes={row.nodes}" if row.nodes else ""
    command = [*COMPETE, "run", "--game", "chess", "--option", "openings=book.pgn", "--reuse"]
    command += ["--bot", f"a={engine}{options}", "--bot", f"b={engine}{options}"]
    command += ["--time-control", row.time_control] if row.time_control else []
    cost = measure([*command, "--matches", 2 * row.openings, "--jobs", row.jobs], cwd=folder)
    export = [*COMPETE, "export", "--run", "1", "--format", "pgn", "-o", "games.pgn"]
    subprocess.run(export, cwd=folder, check=True, capture_output=True)
    return cost


def theirs(row: Row, *, fastchess: Path, engine: Path, folder: Path) -> Cost:
    limit = f"nodes={row.nodes}" if row.nodes else f"tc={row.time_control}"
    command = [fastchess, "-engine", "name=a", "-engine", "name=b", "-each", f"cmd={engine}", limit]
    command += ["-openings", "file=book.pgn", "format=pgn", "-pgnout", "file=games.pgn", "-recover"]
    command += ["-rounds", row.openings, "-concurrency", row.jobs, "-force-concurrency"]
    return measure(command, cwd=folder)


def play(referee, row: Row, **programs: Path) -> Outcome:
    with tempfile.TemporaryDirectory() as name:
        Path(name, "book.pgn").write_text(book(row.openings))
        cost = referee(row, folder=Path(name), **programs)
        with Path(name, "games.pgn").open() as file:
            games = list(iter(lambda: chess.pgn.read_game(file), None))
    assert len(games) == 2 * row.openings
    assert not any(game.errors for game in games)
    played = Counter((game.headers["Result"], *map(str, game.mainline_moves())) for game in games)
    return Outcome(cost, played, sum(g.headers["Termination"] == "time forfeit" for g in games))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fastchess", type=Path, help="its executable")
    parser.add_argument("--engine", type=Path, default=Path("/usr/games/stockfish"))
    parser.add_argument("--row", choices=ROWS, action="append", help="default: all")
    parser.add_argument("--openings", type=int, help="in place of each row's own number")
    parser.add_argument("--repeats", type=int, default=1)
    arguments = parser.parse_args()
    compile_package("compete")
    fastchess, engine = arguments.fastchess.resolve(), arguments.engine.resolve()
    for name in arguments.row or ROWS:
        row = ROWS[name]._replace(openings=arguments.openings or ROWS[name].openings)
        turns = [
            (play(ours, row, engine=engine), play(theirs, row, engine=engine, fastchess=fastchess))
            for _ in range(arguments.repeats)
        ]
        limit = row.time_control or f"{row.nodes:,} nodes"
        print(f"{2 * row.openings} games at {limit}, {row.jobs} jobs")
        us, them = ([each.cost for each in side] for side in zip(*turns, strict=True))
        for side, (label, costs) in enumerate((("compete", us), ("fastchess", them))):
            cost, losses = typical(costs), sum(turn[side].time_losses for turn in turns)
            print(f"  {label:10}{cost.cpu:7.2f} CPU-s {cost.wall:7.2f} s, {losses} lost on time")
        if row.nodes:
            same = min((one.games & other.games).total() for one, other in turns)
            print(f"  the same moves and result: {same} of {2 * row.openings}")
            print(f"  as fast: {ratio(them, us, 'cpu')} in CPU, {ratio(them, us, 'wall')} in time")


if __name__ == "__main__":
    main()
