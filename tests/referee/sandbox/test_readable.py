from compete.referee.sandbox.readable import without


def test_a_private_folder_is_carved_out_of_one_that_bots_may_read(tmp_path):
    for folder in ("usr/lib", "usr/src/app/.venv", "usr/src/other"):
        (tmp_path / folder).mkdir(parents=True)
    app = tmp_path / "usr/src/app"
    (tmp_path / "usr/shortcut").symlink_to(app)

    granted = without([tmp_path / "usr", app, app / ".venv", tmp_path / "missing"], [app])

    assert granted == [
        str(tmp_path / "usr" / each) for each in ("lib", "src/app/.venv", "src/other")
    ]


PEEKER = """
import helper_module, helper_package
def get_robot_move(A, B, i):
    for path in {paths}:
        try:
            print(open(path, "rb").read(6))
        except PermissionError:
            print("refused")
    return 1
"""


def test_a_folder_on_the_import_path_gives_bots_only_its_modules(arena, tmp_path):
    checkout = tmp_path / "checkout"
    secrets = [".env", ".git/config", "data/answers.csv"]
    for name in [*secrets, "helper_module.py", "helper_package/__init__.py"]:
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        (checkout / name).write_text("'text'")
    # Everything in a package can be read, unless it is the database's folder.
    (stored := checkout / "helper_package/stored").mkdir()
    arena.db.symlink_to(stored / "contest.db")
    paths = [*secrets, "helper_package/stored/contest.db", "helper_module.py"]
    arena.drop("peeker.py", PEEKER.format(paths=[str(checkout / name) for name in paths]))
    arena.environment["PYTHONPATH"] = str(checkout)
    arena.db.touch()

    bots = ["--bot", "peeker", "--bot", "random", "--option", "rounds=1", "--matches", 1]
    arena.cli("run", "--game", "rpsls", *bots)

    assert arena.sql("SELECT output FROM outputs") == [("refused\n" * 4 + "b\"'text'\"\n",)]
