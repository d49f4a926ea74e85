"""The time of `compete risk simulate`, and the error of the model that each simulation trains.

Over five seeds, the largest error up to 30 a side is from 0.0072 to 0.0126.
"""

import argparse
import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import COMPETE, measure

ERRORS = ("max_error", "mean_error", "mean_error_to_100")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    args = parser.parse_args()
    print("seed", "wall", "cpu", *ERRORS, sep="\t")
    for seed in range(args.seeds):
        with TemporaryDirectory() as folder:
            cost = measure([*COMPETE, "risk", "simulate", "--seed", seed], cwd=Path(folder))
            trained = subprocess.check_output([*COMPETE, "risk", "train", "--json"], cwd=folder)
        errors = (f"{json.loads(trained)[key]:.4f}" for key in ERRORS)
        print(seed, f"{cost.wall:.1f}s", f"{cost.cpu:.1f}s", *errors, sep="\t", flush=True)


if __name__ == "__main__":
    main()
