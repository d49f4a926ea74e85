def choose(state):
    return None
