"""The baseline that cannot be exploited."""

from compete.platform.bot import Bot
from compete.plugins.rpsls.rules import RpslsState


class Nash(Bot):
    """Draws each move from the equilibrium, so every opponent breaks even in the long run."""

    game = "rpsls"

    def choose(self, state: RpslsState) -> int:
        return self.rng.choices(state.rules.moves, weights=state.rules.equilibrium)[0]
