"""Built-in bots for `gomoku`."""
