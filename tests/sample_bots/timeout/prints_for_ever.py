from compete import Bot


class PrintsForEver(Bot):
    def choose(self, state):
        while True:
            print("still thinking")
