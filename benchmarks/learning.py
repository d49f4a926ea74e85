"""Steps a second on Connect Four: `compete.pettingzoo_env` against PettingZoo's own.

One loop drives both: it reads the observation, and plays a random legal action. It needs
`pip install pygame-ce ./examples/connect-four`.
"""

from random import Random
from statistics import median
from time import process_time

from pettingzoo.classic import connect_four_v3

import compete

MATCHES, TURNS = 200, 7


def steps_a_second(env):
    rng, steps, began = Random(1), 0, process_time()
    for _ in range(MATCHES):
        env.reset()
        for _ in env.agent_iter():
            seen, _, is_over, _, _ = env.last()
            env.step(None if is_over else rng.choice(seen["action_mask"].nonzero()[0]))
            steps += not is_over
    return steps / (process_time() - began)


def main():
    envs = {
        "PettingZoo's env()": connect_four_v3.env(),
        "PettingZoo's raw_env()": connect_four_v3.raw_env(),
        "connect-four": compete.pettingzoo_env("connect-four"),
        "openspiel/connect_four": compete.pettingzoo_env("openspiel/connect_four"),
    }
    turns = [[steps_a_second(env) for env in envs.values()] for _ in range(TURNS)]
    for place, name in enumerate(envs):
        rate = median(turn[place] for turn in turns)
        ratio = median(turn[place] / turn[0] for turn in turns)
        print(f"{name:24}{rate:8,.0f} steps a CPU second {ratio:5.1f} x")


if __name__ == "__main__":
    main()
