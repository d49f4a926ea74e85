"""How `threats` scores at 100 ms a move on 15 x 15, on paired openings, through the referee.

python -m benchmarks.gomoku.strength FOLDER --against 60000 equal alphabeta

The folder holds pbrain-rapfi, with model220723.bin from dhbloo/rapfi-networks. It also holds that
repository's gomocalc-classical220723.toml as config.toml, with `coord_conversion_mode = "none"`.
"""

import argparse
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean, quantiles, stdev

import compete

MOVE_TIME = 0.1
RAPFI_FILES = ("pbrain-rapfi", "config.toml", "model220723.bin")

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
        options={"size": 15, "rule": arguments.rule, "openings": arguments.openings},
        move_time=MOVE_TIME,
        bank="0s" if opponent == "alphabeta" else "300s",
        seed=arguments.seed,
        jobs=arguments.jobs,
        bots_dir=folder / "bots",
        db=folder / "compete.db",
    )
    if result.skipped:
        raise SystemExit(f"{result.skipped[0].bot} was skipped: {result.skipped[0].reason}")
    return [compete.replay(match.id, db=folder / "compete.db") for match in result.matches]


def move_times(matches, bot):
    moves = [(match.seats[move.seat].bot, move.seconds) for match in matches for move in match.log]
    return [seconds for mover, seconds in moves if mover == bot]


def nodes_in_equal_time(**settings):
    """The node limit at which the upper quartile of Rapfi's move times is `MOVE_TIME`."""
    trial = 60_000
    matches = play(f"rapfi:max_node={trial}", matches=4, **settings)
    return int(round(trial * MOVE_TIME / quantiles(move_times(matches, "opponent"))[2], -3))


def time_a_move(matches, bot):
    times = [1000 * seconds for seconds in move_times(matches, bot)]
    return (
        f"mean {mean(times):.0f}, upper quartile {quantiles(times)[2]:.0f}, most {max(times):.0f}"
    )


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
    faults = sum(bool(match.seat_of("threats").fault) for match in matches)
    print(
        f"{title}: {mean(scores):.1%} ± {margin:.1%} over {len(results)} matches "
        f"(+{results.count(1)} ={results.count(0.5)} -{results.count(0)}; "
        f"{len(pairs) - len(counted)} pairs left out)\n"
        f"  threats' ms a move: {time_a_move(matches, 'threats')}; {faults} faults\n"
        f"  opponent's ms a move: {time_a_move(matches, 'opponent')}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rapfi", type=Path, help="the folder with Rapfi and its model")
    parser.add_argument(
        "--against", nargs="+", default=["equal"], help="Rapfi's nodes, equal or alphabeta"
    )
    parser.add_argument("--rule", default="freestyle")
    parser.add_argument("--matches", type=int, default=200)
    parser.add_argument("--openings", default="builtin")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    if missing := [name for name in RAPFI_FILES if not (arguments.rapfi / name).is_file()]:
        parser.error(f"{arguments.rapfi} has no {missing[0]}")
    with tempfile.TemporaryDirectory() as scratch:
        settings = {"folder": Path(scratch), "arguments": arguments}
        rapfi = Path(scratch) / "bots" / "rapfi"
        rapfi.mkdir(parents=True)
        for name in RAPFI_FILES:
            shutil.copy(arguments.rapfi / name, rapfi)
        (rapfi / "bot.toml").write_text(BOT_TOML)
        for name in arguments.against:
            if name == "alphabeta":
                title = opponent = name
            else:
                nodes = nodes_in_equal_time(**settings) if name == "equal" else int(name)
                title, opponent = f"Rapfi at {nodes:,} nodes", f"rapfi:max_node={nodes}"
            report(title, play(opponent, matches=arguments.matches, **settings))


if __name__ == "__main__":
    main()
