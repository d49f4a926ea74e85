"""Play `mcts` against OpenSpiel's C++ `MCTSBot`, with its solver on, at equal CPU time.

Both play in this one process, with no referee, and are timed by its CPU clock. Run it on a quiet
machine, because the native search that `mcts` may use watches the wall clock. `mcts` has a move's
time as a limit, and the peer as an average. The peer plays with each of several `uct_c`, and is
judged by the one that suits each game best.
"""

import argparse
import gc
from random import Random
from statistics import fmean, stdev
from time import process_time

import pyspiel

from compete.bots.generic.mcts import Mcts
from compete.platform.bot import seat_bot
from compete.platform.game import start_at_random
from compete.platform.registry import Registry

TUNED_ON = ["connect_four", "breakthrough"]
HELD_OUT = ["othello", "hex", "clobber", "pentago"]


class Peer:
    """`MCTSBot` can watch only the wall clock, so it is given simulations to fill its CPU time."""

    def __init__(self, state, *, seconds, seed, uct_c):
        self.seconds, self.rng, self.uct_c = seconds, Random(seed), uct_c
        self.owed, self.times = 0.0, []
        self.search(state, 100)

    def search(self, state, simulations):
        seed = self.rng.getrandbits(31)
        playout = pyspiel.RandomRolloutEvaluator(1, seed)
        game = state.pyspiel.get_game()
        bot = pyspiel.MCTSBot(game, playout, self.uct_c, simulations, 1000, True, seed, False)
        began = process_time()
        root = bot.mcts_search(state.pyspiel)
        self.took = process_time() - began
        if root.explore_count == simulations:
            self.pace = simulations / self.took
        return root

    def choose(self, state):
        simulations = max(100, int(self.pace * (self.seconds + self.owed)))
        root = self.search(state, simulations)
        if root.explore_count == simulations:  # Otherwise it was solved, or the move was forced.
            self.owed += self.seconds - self.took
            self.times.append(self.took)
        return root.best_child().action

    def observe(self, event):
        pass


class Ours:
    def __init__(self, seat, *, seconds, seed):
        self.seconds, self.used, self.times = seconds, 0.0, []
        self.bot = seat_bot(Mcts, seat=seat, seed=seed, time_left=self.left)

    def left(self):
        return self.seconds - self.used - (process_time() - self.began)

    def choose(self, state):
        self.began = process_time()
        move = self.bot.choose(state.copy())
        self.times.append(self.seconds - self.left())
        self.used = 0.0
        return move

    def observe(self, event):
        began = process_time()
        self.bot.observe(event)
        self.used += process_time() - began


def play(state, players, rng):
    """Play a match out, and give seat 0's score."""
    while seats := state.to_move():
        event = state.resolve({seat: players[seat].choose(state) for seat in seats}, rng)
        state.apply(event)
        for player in players:
            player.observe(event)
    first, second = state.ranks()
    return (1 + second - first) / 2


def duel(game, *, matches, seconds, uct_c, seed, times):
    """Give `mcts`'s score in each match, from the seats in turn."""
    scores = []
    for number in range(matches):
        rng, seat = Random(f"{seed} {uct_c} {number}"), number % 2
        state = start_at_random(game, seats=2, rng=rng)
        ours = Ours(seat, seconds=seconds, seed=rng.getrandbits(31))
        peer = Peer(state, seconds=seconds, seed=rng.getrandbits(31), uct_c=uct_c)
        score = play(state, [peer, ours] if seat else [ours, peer], rng)
        scores.append(1 - score if seat else score)
        times["ours"] += ours.times
        times["peer"] += peer.times
    return scores


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=TUNED_ON + HELD_OUT)
    parser.add_argument("--matches", type=int, default=50, help="For each game and uct_c.")
    parser.add_argument("--uct-c", type=float, nargs="+", default=[0.5, 1, 2])
    parser.add_argument("--seconds", type=float, default=0.05)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    games = [Registry().game(f"openspiel/{name}") for name in args.games]
    gc.freeze()  # As in a bot's process.
    worst, columns = [], {uct_c: [] for uct_c in args.uct_c}
    for game in games:
        times, means = {"ours": [], "peer": []}, []
        for uct_c, column in columns.items():
            how = {"matches": args.matches, "seconds": args.seconds, "seed": args.seed}
            column += (scores := duel(game, uct_c=uct_c, times=times, **how))
            means.append(fmean(scores))
        worst.append(min(means))
        print(
            f"{game.name:24}{'  '.join(f'{mean:4.0%}' for mean in means)}   ms a move: "
            f"mcts {1000 * fmean(times['ours']):.1f} (at most {1000 * max(times['ours']):.1f}), "
            f"peer {1000 * fmean(times['peer']):.1f}",
            flush=True,
        )
    for uct_c, column in columns.items():
        margin = 1.96 * stdev(column) / len(column) ** 0.5
        print(f"Against uct_c={uct_c}: {fmean(column):.1%} ± {margin:.1%}")
    print(f"Against the best uct_c for each game: {fmean(worst):.1%}")


if __name__ == "__main__":
    main()
