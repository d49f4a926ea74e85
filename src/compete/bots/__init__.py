"""The built-in bots: generic ones, and a folder for each game."""
