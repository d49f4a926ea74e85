import crowd

import compete
from compete.authoring.position import find_position

COUNTS_ITS_TURNS = """
    from compete import Bot

    class Counter(Bot):
        def __init__(self):
            self.turns = 0
            assert self.seat != 1

        def choose(self, state):
            self.turns += 1
            assert (self.seat, self.turns) != (2, 2)
            return self.turns
"""


def test_a_seat_has_a_turn_for_each_time_that_it_was_asked_even_in_a_ply_of_forfeits(arena):
    arena.drop("ada.py", COUNTS_ITS_TURNS)
    with arena.tournament("crowd", bots=["ada"] * 4, matches=1, plugins=[crowd]) as tournament:
        tournament.play()
    match = compete.replay(1, db=arena.db)
    assert [seat.forfeit_ply for seat in match.seats] == [None, 1, 3, None]

    turns = find_position(match, crowd.Crowd(), ply=5, seats=[0], preferred=[]).requests()
    assert [turn.ply for turn in turns] == [2, 3, 4, 5]
    assert [turn.played and turn.played.move for turn in turns] == [1, None, 3, 4]
    assert find_position(match, crowd.Crowd(), ply=3, seats=range(4), preferred=[0]).seat == 2
