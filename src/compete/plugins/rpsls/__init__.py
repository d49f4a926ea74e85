"""The game `rpsls`."""
