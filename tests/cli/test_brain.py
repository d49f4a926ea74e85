WATCHER = """
    from compete import Bot

    class Watcher(Bot):
        game = "gomoku"
        seen = 0

        def observe(self, event):
            self.seen += 1

        def choose(self, state):
            print("thinking aloud")
            if state.at(8, 8) is not None:
                open({secret!r})
            if state.at(9, 9) is not None:
                return (9, 9)
            return (self.seen, int(self.time_left() / 100))
"""


def test_a_built_in_bot_plays_as_a_brain(arena):
    stones = ["0,0,1", "1,0,2", "2,0,1", "1,1,2", "0,1,1", "2,1,2", "1,2,1", "0,2,2"]
    script = "\r\n".join(["ABOUT", "START 3", "BOARD", *stones, "DONE", "END", ""])
    about, ok, move = arena.cli("brain", "random", input=script).stdout.splitlines()
    assert about.startswith('name="random", version="')
    assert (ok, move) == ("OK", "2,2")
    assert not list(arena.folder.iterdir())


def test_a_dropped_bot_gets_each_moves_time_and_stays_in_its_sandbox(arena):
    secret = arena.folder / "secret"
    secret.touch()
    arena.drop("watcher.py", WATCHER.format(secret=str(secret)))
    script = [
        *["START 15", "INFO timeout_turn 1000000", "BEGIN", "INFO timeout_turn 500000", "TURN 7,7"],
        *["TURN 8,8", "RESTART", "TURN 9,9", "RESTART", "BEGIN"],
    ]
    ran = arena.cli("brain", "watcher", input="\n".join(script))
    replies = ran.stdout.splitlines()
    assert replies[:3] == ["OK", "0,9", "2,4"]
    assert replies[3].startswith("ERROR watcher forfeited (crash): raised PermissionError")
    assert replies[5] == "ERROR watcher played (9, 9): that cell already has a black stone"
    assert replies[6:] == ["OK", "0,4"]
    assert "Traceback" in ran.stderr


def test_a_bot_that_cannot_play_is_bad_input_before_any_command(arena):
    arena.drop("broken.py", "def")
    ran = arena.cli("brain", "broken", input="START 15\n", status=2)
    assert "SyntaxError" in ran.stderr
    assert not ran.stdout
