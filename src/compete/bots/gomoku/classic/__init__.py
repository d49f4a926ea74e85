"""`greedy` and `alphabeta`: a table of scores for seven-cell windows, and minimax over it."""
