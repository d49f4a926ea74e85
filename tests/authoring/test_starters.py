"""The starter bots in other languages, really built, and played in the sandbox."""

import pytest
from systems import needs

from compete import Game, HiddenState, hookimpl
from compete.classroom.similar.sources import read_starters
from compete.platform.registry import Registry

TEXT = 'a "b" \\ \n\x01 é, [}'
MOVES = [1.0, 2**63 - 1, TEXT, (), (-1.5e-30, (None, True, "\\"))]


class Awkward(HiddenState):
    """Two seats move at once. Each ply has one legal move, which is hard to send back."""

    ply = 0

    def to_move(self):
        return (0, 1) if self.ply < len(MOVES) else ()

    def legal_moves(self, seat):
        return [MOVES[self.ply]]

    def view(self, seat):
        return {"none": {}, "a:b": [[None, 2.5], True], "text": TEXT}

    def resolve(self, moves, rng):
        return 1

    def apply(self, event):
        self.ply += 1

    def forfeit(self, seat):
        self.ply = len(MOVES)

    def ranks(self):
        return (1, 1)


class AwkwardGame(Game):
    name = "awkward"

    def start(self, setup):
        return Awkward()


@hookimpl
def compete_games():
    return [AwkwardGame]


# The tool, the file that a student edits, the start of its last line, and a line to put before it.
STARTERS = {
    "javascript": (
        "node",
        "bot.js",
        "return moves",
        'const v = view["a:b"]; console.error(`${v[0][1] * 2 + match.seats} ${view.text}`);',
    ),
    "cpp": (
        "c++",
        "bot.cpp",
        "return moves",
        'auto& v = view["a:b"]; if (v[0][0].is_null() && v[1].truth()) std::cerr << '
        'v[0][1].number() * 2 + match["seats"].number() << " " << view["text"].text() << "\\n";',
    ),
    "java": (
        "javac",
        "Bot.java",
        "return moves",
        'Json v = view.get("a:b"); if (v.get(0).get(0).isNull() && v.get(1).truth()) '
        'System.err.println((int) (v.get(0).get(1).number() * 2 + match.get("seats").number())'
        ' + " " + view.get("text").text());',
    ),
    "rust": (
        "cargo",
        "src/bot.rs",
        "moves[rng",
        'let v = &view["a:b"]; if v[0][0].is_null() && v[1].truth() { eprintln!("{} {}", '
        'v[0][1].number() * 2.0 + game["seats"].number(), view["text"].text()); }',
    ),
}
GAMES = {"gomoku": {"size": 7}, "risk": {"setup": "random", "max_rounds": 3}, "attrition": {}}


@pytest.mark.parametrize("language", STARTERS)
def test_a_starter_plays_any_game_and_a_student_can_read_the_view(arena, language):
    tool, file, last, line = STARTERS[language]
    needs(tool)
    said = arena.cli_here("new", "bot", "ada", "--language", language).stdout
    assert "compete check bots/ada " in said
    for game, options in GAMES.items():
        run = arena.run(game, bots=["ada", "random"], seats=2, matches=1, options=options)
        [match] = run.matches
        assert (match.status, match.seat_of("ada").fault) == ("finished", None)
        assert match.seat_of("ada").moves > 2
    assert arena.sql("SELECT DISTINCT unconfined FROM runs") == [(0,)]

    path = arena.bots / "ada" / file
    path.write_text(path.read_text().replace(last, f"{line}\n{last}"))
    plugin = type("Plugin", (), {"compete_games": staticmethod(compete_games)})
    with arena.tournament("awkward", bots=["ada", "ada"], matches=1, plugins=[plugin]) as run:
        run.play((played := []).append)
    [match] = played

    for seat in match.seats:
        assert (seat.fault, seat.output) == (None, f"7 {TEXT}\n" * len(MOVES))


def test_the_python_starter_for_any_game_plays_one_that_is_hidden(arena):
    arena.cli_here("new", "bot", "ada")
    arena.cli_here("check", "ada", "--game", "openspiel/kuhn_poker")


def test_a_starter_for_one_game_names_it_and_shows_its_view(arena):
    arena.cli_here("new", "bot", "ada", "--language", "javascript", "--game", "rpsls")
    assert 'game = "rpsls"' in (arena.bots / "ada/bot.toml").read_text()
    assert 'view["rounds"]: 2000' in (arena.bots / "ada/bot.js").read_text()
    assert "already exists" in arena.cli_here("new", "bot", "ada", status=2).stderr


def test_similar_leaves_out_every_starter():
    languages = {file.language for file in read_starters([], Registry(), game=None)}
    assert languages == {"python", *STARTERS}
