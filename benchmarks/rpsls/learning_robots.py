"""Sparring partners that learn: ensembles of history matchers that second-guess their opponent.

This is the family of the strongest programs on rpscontest.com. Each has several guesses at the
opponent's next move, tries each in all three shifts, and acts on those that have done best of
late. They play plain rock-paper-scissors, and count moves from 0, so that m + 1 beats m.
"""

from collections import defaultdict
from typing import NamedTuple

from compete import Bot


class Kind(NamedTuple):
    lengths: tuple = (12,)
    """A history matcher for each of these longest contexts."""
    decays: tuple = (0.9,)
    """A selector for each. If there are several, the one that has done best is followed."""
    draw: float = 0.0
    """What a draw adds to a guess's score."""
    drops: bool = False
    """Whether one loss wipes out a guess's score."""
    votes: bool = False
    """Whether all guesses vote by their scores, or the best alone counts."""
    counts: bool = False
    """Whether it also guesses the commonest sequel to the last round."""
    noise: float = 0.0


KINDS = {
    "switcher": Kind(decays=(0.85,), counts=True),
    "dropper": Kind(lengths=(3, 7), decays=(0.95,), drops=True),
    "voter": Kind(lengths=(2, 6, 25), decays=(0.93,), votes=True, counts=True),
    "layered": Kind(lengths=(5, 15), decays=(0.6, 0.88, 0.99), draw=-0.3, counts=True),
    "patient": Kind(lengths=(1, 3, 9), decays=(0.985,), counts=True),
    "noisy": Kind(lengths=(6,), decays=(0.7, 0.94), draw=-1.0, noise=0.4),
}


class SecondGuesser(Bot):
    game = "rpsls"

    def __init__(self, kind: str = "switcher"):
        self.kind = KINDS[kind]
        self.theirs, self.mine, self.both = "", "", ""
        self.guesses, self.picks = [], []
        self.scores = [defaultdict(float) for _ in self.kind.decays]
        self.form = [0.0] * len(self.kind.decays)
        self.sequels = defaultdict(lambda: [0.0] * 3)

    def worth(self, guess, move):
        return (1, self.kind.draw, -1)[(move - guess) % 3]

    def observe(self, event):
        mine, theirs = event[self.seat] - 1, event[1 - self.seat] - 1
        for decay, scores in zip(self.kind.decays, self.scores, strict=True):
            for which, guess in enumerate(self.guesses):
                worth = self.worth(guess, theirs)
                scores[which] = (
                    0 if self.kind.drops and worth == -1 else decay * scores[which] + worth
                )
        for which, pick in enumerate(self.picks):
            self.form[which] = 0.95 * self.form[which] + self.worth(pick, theirs)
        for side, move in enumerate((theirs, mine)):
            sequels = self.sequels[side, self.both[-1:]]
            sequels[:] = [0.9 * count + (each == move) for each, count in enumerate(sequels)]
        self.theirs += str(theirs)
        self.mine += str(mine)
        self.both += str(3 * mine + theirs)

    def sources(self):
        for history in (self.theirs, self.mine, self.both):
            for longest in self.kind.lengths:
                at = self.rng.randrange(len(history))
                for length in range(1, min(longest, len(history) - 1) + 1):
                    if (found := history.rfind(history[-length:], 0, -1)) < 0:
                        break
                    at = found + length
                yield from (int(self.theirs[at]), int(self.mine[at]))
        for side in range(2 * self.kind.counts):
            yield max(range(3), key=self.sequels[side, self.both[-1]].__getitem__)

    def pick(self, scores):
        if not self.kind.votes:
            return self.guesses[max(range(len(self.guesses)), key=scores.__getitem__)]
        votes = [0.0] * 3
        for which, guess in enumerate(self.guesses):
            votes[guess] += max(scores[which], 0) ** 2
        return max(range(3), key=lambda guess: votes[guess] - votes[(guess + 1) % 3])

    def choose(self, state):
        if not self.both:
            return self.rng.randint(1, 3)
        self.guesses = [(source + shift) % 3 for source in self.sources() for shift in range(3)]
        self.picks = [self.pick(scores) for scores in self.scores]
        if self.rng.random() < self.kind.noise:
            return self.rng.randint(1, 3)
        _, guess = max(zip(self.form, self.picks, strict=True))
        return (guess + 1) % 3 + 1
