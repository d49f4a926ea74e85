"""The statistics behind the standings: Elo, means and their intervals."""
