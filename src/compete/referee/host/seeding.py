"""Seeding the global generators. A fork would otherwise repeat its template's numbers."""

import random
import sys


def seed_globals(seed: int) -> None:
    seed += 1  # Apart from the bot's own generator.
    random.seed(seed)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(seed % 2**32)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)
