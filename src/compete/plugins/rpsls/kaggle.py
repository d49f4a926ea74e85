"""The form of Kaggle's rock-paper-scissors, in which signs count from 0."""

from typing import TYPE_CHECKING

from compete.platform.bot import Bot
from compete.platform.game import KaggleAgent
from compete.platform.values import Move
from compete.plugins.rpsls.rulesets import LIZARD, PAPER, SCISSORS, SPOCK, STONE, RuleSet

if TYPE_CHECKING:
    from compete.plugins.rpsls.rules import RpslsState

_SIGNS = (STONE, PAPER, SCISSORS, SPOCK, LIZARD)


def bot_from(agent: KaggleAgent, rules: RuleSet) -> type[Bot]:
    if rules.name == "ferit":
        raise ValueError("pass --option rules=rps, or rules=classic for five signs")
    signs = _SIGNS[: len(rules.moves)]

    class KaggleBot(Bot):
        """An agent for Kaggle's rock-paper-scissors."""

        def choose(self, state: "RpslsState") -> Move:
            points, rival = state.points(), 1 - self.seat
            observation = {"step": state.round, "reward": points[self.seat] - points[rival]}
            if state.round:
                observation["lastOpponentAction"] = signs.index(state.history(rival)[-1])
            steps = state.rounds + 1  # Kaggle counts the position before the first round.
            configuration = {"signs": len(signs), "episodeSteps": steps, "tieRewardThreshold": 1}
            sign = agent(observation, configuration)
            if sign is None:  # Kaggle's default action, which its own `statistical` relies on.
                return signs[0]
            if isinstance(sign, int) and 0 <= sign < len(signs):
                return signs[sign]
            return f"sign {sign!r:.30}, where Kaggle's are 0 to {len(signs) - 1}"

    return KaggleBot
