"""How `threats` scores at 100 ms a move on 15 x 15, on paired openings, through the referee.

python benchmarks/gomoku_strength.py path/to/pbrain-rapfi

Rapfi should be built with its classical evaluation, and have no config.toml beside it.
"""

import argparse
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean, quantiles, stdev

import compete

MOVE_TIME = 0.1
OPPONENTS = ("alphabeta", "capped", "equal")

# Rapfi reads the wall clock, so a busy machine would weaken it. Its only limit here is in nodes.
BOT_TOML = """\
command = ["./pbrain-rapfi"]
game = "gomoku"
protocol = "piskvork"

[info]
timeout_turn = 600000
timeout_match = 0
time_left = 2147483647
max_memory = 33554432
"""


def play(opponent, *, matches, folder, arguments):
    """The bank is for Rapfi, whose nodes may take longer than a move's time."""
    result = compete.run(
        "gomoku",
        bots=["threats"],
        against=[f"opponent={opponent}"],
        matches=matches,
        options={"size": 15, "openings": arguments.openings},
        move_time=MOVE_TIME,
        bank="0s" if opponent == "alphabeta" else "60s",
        seed=arguments.seed,
        jobs=arguments.jobs,
        bots_dir=folder / "bots",
        db=folder / "compete.db",
    )
    if result.skipped:
        raise SystemExit(f"{result.skipped[0].bot} was skipped: {result.skipped[0].reason}")
    return [compete.replay(match.id, db=folder / "compete.db") for match in result.matches]


def full_move_time(matches, bot):
    """What a move costs when it is not forced: the upper quartile."""
    moves = [(match.seats[move.seat].bot, move.seconds) for match in matches for move in match.log]
    return quantiles([seconds for mover, seconds in moves if mover == bot])[2]


def nodes_in_equal_time(**settings):
    trial = 40_000
    matches = play(f"rapfi:max_node={trial}", matches=4, **settings)
    return int(round(trial * MOVE_TIME / full_move_time(matches, "opponent"), -3))


def report(title, matches):
    """A pair in which the opponent faulted is left out; a fault of our own is a loss."""
    pairs = defaultdict(list)
    for match in matches:
        pairs[match.rotation].append(match)
    counted = [
        pair
        for pair in pairs.values()
        if all(match.status == "finished" and not match.seat_of("opponent").fault for match in pair)
    ]
    worth = {"threats": 1, None: 0.5, "opponent": 0}
    results = [worth[match.winner] for pair in counted for match in pair]
    scores = [mean(worth[match.winner] for match in pair) for pair in counted]
    margin = 1.96 * stdev(scores) / len(scores) ** 0.5 if len(scores) > 1 else 1
    ours = [match.seat_of("threats") for match in matches]
    print(
        f"{title}: {mean(scores):.1%} ± {margin:.1%} over {len(results)} matches "
        f"(+{results.count(1)} ={results.count(0.5)} -{results.count(0)}; "
        f"{len(pairs) - len(counted)} pairs left out)\n"
        f"  a full move: threats {full_move_time(matches, 'threats') * 1000:.0f} ms, "
        f"opponent {full_move_time(matches, 'opponent') * 1000:.0f} ms; "
        f"threats' slowest {max(seat.slowest for seat in ours) * 1000:.0f} ms, "
        f"its faults {sum(bool(seat.fault) for seat in ours)}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rapfi", type=Path, help="the path of Rapfi's executable")
    parser.add_argument("--against", nargs="+", choices=OPPONENTS, default=OPPONENTS)
    parser.add_argument("--matches", type=int, default=200)
    parser.add_argument("--openings", default="builtin")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    if not arguments.rapfi.is_file():
        parser.error(f"{arguments.rapfi} is not a file")
    with tempfile.TemporaryDirectory() as scratch:
        settings = {"folder": Path(scratch), "arguments": arguments}
        rapfi = Path(scratch) / "bots" / "rapfi"
        rapfi.mkdir(parents=True)
        shutil.copy(arguments.rapfi, rapfi / "pbrain-rapfi")
        (rapfi / "bot.toml").write_text(BOT_TOML)
        for name in arguments.against:
            if name == "alphabeta":
                title = opponent = name
            else:
                nodes = 10_000 if name == "capped" else nodes_in_equal_time(**settings)
                title, opponent = f"Rapfi, {name} ({nodes:,} nodes)", f"rapfi:max_node={nodes}"
            report(title, play(opponent, matches=arguments.matches, **settings))


if __name__ == "__main__":
    main()
