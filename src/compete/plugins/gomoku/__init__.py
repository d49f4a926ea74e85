"""The game `gomoku`."""
