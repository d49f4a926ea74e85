from compete import Bot


class OneHugeAllocation(Bot):
    def choose(self, state):
        return bytearray(8 << 30)
