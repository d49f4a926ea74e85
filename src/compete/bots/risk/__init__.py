"""Built-in bots for `risk`."""
