"""A starter bot for Attrition. Copy this file, give it your name, and make it better."""

from compete import Bot


class Raider(Bot):
    """Keeps to cheap ground, but sends its first army at the enemy's largest."""

    game = "attrition"

    def choose(self, state):
        prey = max(state.armies[1 - self.seat], key=lambda army: army.troops)
        # A move is one of "N", "E", "S" and "W" for each living army.
        return [self.direction(state, army, prey) for army in state.armies[self.seat]]

    def direction(self, state, army, prey):
        exits = state.terrain.exits[army.cell]

        def badness(direction):
            (row, column), cost = exits[direction]
            if army.id == 0 and army.troops < prey.troops:
                cost += 2 * (abs(row - prey.cell[0]) + abs(column - prey.cell[1]))
            return cost + self.rng.random()

        return min(exits, key=badness)
