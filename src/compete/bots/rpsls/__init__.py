"""Built-in bots for `rpsls`."""
