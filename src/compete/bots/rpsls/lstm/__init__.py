"""The bot `lstm`: a network that learns its opponent during the match."""
