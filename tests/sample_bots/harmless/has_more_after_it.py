from compete import Bot


class HasMoreAfterIt(Bot):
    def choose(self, state):
        return Picker().pick(state, self)


class Picker:
    def pick(self, state, bot):
        return any_move(state, bot)


def any_move(state, bot):
    return state.random_move(bot.seat, bot.rng)


if __name__ == "__main__":
    raise SystemExit("run as a script")
