import pytest

import compete
from compete.platform.errors import InputError
from compete.settings import Settings, read_settings


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "compete.toml").write_bytes(text.encode(encoding))
    return read_settings(tmp_path).given


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_settings_come_with_underscores_lists_and_paths_from_the_files_folder(tmp_path, encoding):
    text = (
        'move-time = "1s"\r\ntop_up = true\r\nbot = "Zoë"\r\ndb = "a.db"\r\n[options]\r\nsize = 9'
    )
    assert read(tmp_path, text, encoding) == {
        "move_time": 1,
        "top_up": True,
        "bots": ("Zoë",),
        "db": tmp_path / "a.db",
        "options": {"size": 9},
    }


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("matchs = 4", "Unknown key 'matchs'. Did you mean 'matches'"),
        ("unconfined = true", "only as a flag"),
        ('matches = "4"', "matches must be a whole number, not '4'"),
        ("matches = true", "matches must be a whole number"),
        ('bots = ["a", "b"]', "the list of who plays is `bot`"),
        ("bot = [1]", "bot must be a list of bots"),
        ("options = { a = { b = 1 } }", "options must be a table"),
        ('clock = "cpu"', '"fair" or "wall"'),
        ("top-up = true\ntop_up = false", "set twice"),
        ("[contest]\ndeadline = 2027-03-01T12:00:00", "deadline must be .* with its zone"),
        ('[contest]\nupload_size = "big"', "upload_size must be a size"),
        ("[contest]\nsubmissions_per_day = -1", "must be from 0 to"),
        ("game = gomoku", "line 1.*not valid TOML"),
        ("seed = 1\ngame = “gomoku”\n", "The line is: game = “gomoku”.*straight quotes"),
    ],
)
def test_a_mistake_is_refused_by_name(tmp_path, text, complaint):
    with pytest.raises(InputError, match=rf"compete\.toml.*{complaint}"):
        read(tmp_path, text)


def test_capitals_and_no_break_spaces_change_nothing(tmp_path):
    text = 'clock\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"Wall"\nformat = "Swiss"'
    assert read(tmp_path, text) == {"clock": "wall", "format": "swiss"}


@pytest.mark.parametrize(
    ("key", "spelled"),
    [("memory", 268435456), ("memory", "268435456"), ("memory", "256 MiB"), ("game", "RPSLS")],
)
def test_the_file_the_flags_and_the_keywords_take_the_same_spellings(arena, key, spelled):
    chosen = {"game": "rpsls", "memory": "256M", key: spelled}
    rest = ["run", "--option=rounds=1", "--bot=random", "--bot=nash", "--jobs=1"]
    arena.cli_here(*rest, *(f"--{name}={value}" for name, value in chosen.items()))
    arena.run(**chosen, options={"rounds": 1}, bots=["random", "nash"])
    (arena.folder / "compete.toml").write_text("\n".join(f"{k} = {v!r}" for k, v in chosen.items()))
    arena.cli_here(*rest)
    matches = compete.matches("Rpsls", db=arena.db)
    assert [(match.pool.id, match.limits.memory) for match in matches] == [(1, 256 << 20)] * 6


@pytest.mark.parametrize("command", ["leaderboard", "matches", "bots"])
def test_any_command_takes_a_game_in_any_case(arena, command):
    arena.run("rpsls", options={"rounds": 1}, bots=["random", "nash"])
    assert "nash" in arena.cli_here(command, "--game", "RPSLS").stdout


def test_another_game_sets_aside_what_the_file_says_of_its_own(tmp_path):
    (tmp_path / "compete.toml").write_text('game = "gomoku"\nbank = 7\noptions = { size = 9 }')
    same, other = (read_settings(tmp_path).replace(game=g) for g in ("Gomoku", "rpsls"))
    assert (same.replace(options=["line=4"]).options, other.options) == (
        {"size": 9, "line": "4"},
        {},
    )
    assert (other.limits.bank, other.limits.move_time) == (7, other.rules.move_time)


def test_a_misspelt_keyword_is_refused_by_name():
    with pytest.raises(InputError, match="Did you mean 'matches'"):
        Settings(matchs=4)
