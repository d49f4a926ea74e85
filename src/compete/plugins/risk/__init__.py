"""The game `risk`."""
