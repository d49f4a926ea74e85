import pytest

PRINTS = "print(\"ModuleNotFoundError: No module named 'fast'\", flush=True)\n"


@pytest.mark.parametrize(
    ("later", "status"),
    [
        (PRINTS + "1 / 0", 0),
        (PRINTS + "import os; os.abort()", 0),
        ("try: import fast\nexcept ImportError: raise RuntimeError('Install it')", 2),
    ],
)
def test_a_resume_is_refused_only_if_a_missing_library_ended_the_bot(
    arena, tmp_path_factory, monkeypatch, later, status
):
    (library := tmp_path_factory.mktemp("site") / "rare.py").touch()
    monkeypatch.syspath_prepend(library.parent)
    arena.drop("ada.py", "import compete, rare\nclass Ada(compete.Bot):\n choose = print")
    with arena.tournament("gomoku", bots=["ada", "random"], matches=2):
        pass
    library.write_text(later)

    arena.cli_here("run", "--resume", "--jobs", 1, status=status)

    assert arena.sql("SELECT count(*) FROM matches") == [(0 if status else 2,)]
