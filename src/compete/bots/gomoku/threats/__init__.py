"""`threats`, the tournament engine. From the bottom up:

`patterns` names what a stone would make, `position` keeps those names up to date, `network` judges
a position, `moves` ranks its moves, `fours` finds forced wins, `memory` is the transposition table,
`search` looks ahead, and `engine` deepens the search on the clock.
"""
