import asyncio

from compete import Bot


class UsesAsyncio(Bot):
    def choose(self, state):
        return asyncio.run(asyncio.sleep(0, state.random_move(self.seat, self.rng)))
