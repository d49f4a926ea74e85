"""The chance that an attack succeeds: exact, simulated, and learnt from the simulation.

"Attackers" are the armies that may fight, without the one that stays behind.
"""

from compete.plugins.risk.odds.exact import MOST_ARMIES, conquest_odds

__all__ = ["MOST_ARMIES", "conquest_odds"]
