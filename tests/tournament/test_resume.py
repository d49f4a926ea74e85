"""Choosing which run to resume, and giving one up."""

import pytest

BOTS = ["a=random", "b=random"]


@pytest.fixture
def arena(arena):
    """Runs 1 and 2, each cut short before its first match. Run 2 has a book."""
    book = arena.folder / "book.txt"
    book.write_text("0,0\n")
    for options in ({"size": 5}, {"size": 5, "openings": str(book)}):
        with arena.tournament("gomoku", bots=BOTS, options=options):
            pass
    return arena


def resume(arena, *run, status=0):
    return arena.cli_here("run", "--resume", *run, "--jobs", 1, status=status)


def played(arena):
    return dict(arena.sql("SELECT run_id, count(*) FROM matches GROUP BY 1"))


def test_the_latest_run_resumes_unless_another_is_named(arena):
    resume(arena, 1)
    assert played(arena) == {1: 2}
    resume(arena)
    assert played(arena) == {1: 2, 2: 2}


@pytest.mark.parametrize(("book", "why"), [("1,1\n", "has changed"), (None, "book.txt")])
def test_a_run_that_cannot_resume_is_named_and_blocks_no_other(arena, caplog, book, why):
    path = arena.folder / "book.txt"
    path.write_text(book) if book else path.unlink()
    assert why in resume(arena, 2, status=2).stderr
    assert played(arena) == {}

    resume(arena)
    assert played(arena) == {1: 2}
    for told in (caplog.text, resume(arena, status=2).stderr):
        assert "Cannot resume run 2." in told and why in told and "--give-up 2" in told


def test_a_run_does_not_resume_to_forfeit_a_bot_whose_library_has_gone(
    arena, tmp_path_factory, monkeypatch
):
    (library := tmp_path_factory.mktemp("site") / "rare.py").touch()
    monkeypatch.syspath_prepend(library.parent)
    arena.drop("ada.py", "import compete, rare\nclass Ada(compete.Bot):\n choose = print")
    with arena.tournament("gomoku", bots=["ada", "random"]):
        pass
    library.unlink()
    assert "cannot load ada: No module named 'rare'" in resume(arena, 3, status=2).stderr


def test_a_run_that_was_given_up_resumes_only_if_it_is_named(arena):
    assert arena.json_here("run", "--give-up", 2) == {"given_up": 2}
    resume(arena)
    resume(arena)
    assert played(arena) == {1: 2}
    resume(arena, 2)
    assert played(arena) == {1: 2, 2: 2}
    assert "has finished" in arena.cli_here("run", "--give-up", 2, status=2).stderr


@pytest.mark.parametrize(
    ("words", "told"),
    [
        ("--resume 9", "no run 9. Cut short: 2, 1."),
        ("--resume 0", "no run 0."),
        ("--resume gomoku", "takes a run's number"),
        ("--give-up 99999999999999999999", "no run 999"),
        ("--give-up 1 --resume", "plays nothing"),
        ("--give-up 1 --game rpsls", "plays nothing"),
    ],
)
def test_a_wrong_choice_of_run_changes_nothing(arena, words, told):
    assert told in arena.cli_here("run", *words.split(), status=2).stderr
    assert arena.sql("SELECT finished_at, given_up_at FROM runs") == [(None, None)] * 2


def test_a_run_that_is_being_played_is_neither_given_up_nor_passed_over_in_silence(arena, caplog):
    with arena.tournament("gomoku", bots=BOTS):
        assert "still being played" in arena.cli_here("run", "--give-up", 3, status=2).stderr
        resume(arena)
    assert "Run 3 is still being played" in caplog.text
    assert played(arena) == {2: 2}
