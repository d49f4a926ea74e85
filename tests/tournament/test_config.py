import pytest

from compete.platform.errors import InputError
from compete.tournament.config import ConfigFile, read_config


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "compete.toml").write_bytes(text.encode(encoding))
    return read_config(tmp_path / "compete.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_settings_come_with_underscores_lists_and_paths_from_the_files_folder(tmp_path, encoding):
    text = (
        'move-time = "1s"\r\ntop_up = true\r\nbot = "Zoë"\r\ndb = "a.db"\r\n[options]\r\nsize = 9'
    )
    assert read(tmp_path, text, encoding) == ConfigFile(
        move_time="1s", top_up=True, bot=["Zoë"], db=str(tmp_path / "a.db"), options={"size": 9}
    )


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
        ('[contest]\nupload_size = "big"', "upload size must be a size"),
        ("[contest]\nsubmissions_per_day = -1", "0 or more"),
        ("game = gomoku", "line 1.*not valid TOML"),
        ("seed = 1\ngame = “gomoku”\n", "The line is: game = “gomoku”.*straight quotes"),
    ],
)
def test_a_mistake_is_refused_by_name(tmp_path, text, complaint):
    with pytest.raises(InputError, match=rf"compete\.toml.*{complaint}"):
        read(tmp_path, text)


def test_capitals_and_no_break_spaces_change_nothing(tmp_path):
    text = 'clock\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"Wall"\nformat = "Swiss"'
    assert read(tmp_path, text) == ConfigFile(clock="wall", format="swiss")
