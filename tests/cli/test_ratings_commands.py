import csv
import io
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import compete
from compete.cli import main

RESULTS = "first,second,first_score\nash,elm,1\nelm,ash,0.5\nash,elm,0\nelm,ash,0\n"
THROWS = """
from compete import Bot

class Thrower(Bot):
    def choose(self, state):
        return self.rng.choice({})
"""


@pytest.fixture
def cli(arena, monkeypatch):
    """The command line in this process, which saves starting Python for each call."""
    monkeypatch.chdir(arena.folder)

    def invoke(command, *, status=0):
        result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in command and not status else result.output

    return invoke


def test_imported_results_are_stored_rated_and_published(cli):
    Path("r.csv").write_text(RESULTS)
    matches = cli("import r.csv --game chess --json")["matches"]
    assert [[(seat["bot"], seat["rank"]) for seat in match["seats"]] for match in matches] == [
        [("ash", 1), ("elm", 2)],
        [("elm", 1), ("ash", 1)],
        [("ash", 2), ("elm", 1)],
        [("elm", 2), ("ash", 1)],
    ]
    best, _ = cli("leaderboard --game chess --json")["ratings"]
    assert (best["bot"], best["matches"]) == ("ash", 4)
    assert best["low"] < 1500 < best["elo"] < best["high"]
    assert Path("site/index.html").exists()
    row, _ = csv.DictReader(io.StringIO(cli("leaderboard --csv --no-site")))
    assert float(row["elo"]) == best["elo"] == compete.ratings("chess")[0].elo


def test_importing_twice_does_not_double_and_a_grown_file_adds_its_new_rows(cli):
    Path("r.csv").write_text(RESULTS)
    Path("resaved.csv").write_text(RESULTS.replace(",", ";").replace(".", ","), encoding="utf-16")
    cli("import r.csv --game chess")
    assert cli("import r.csv resaved.csv --game chess").count("imported before") == 2
    Path("r.csv").write_text(RESULTS + "oak,ash,1\n")
    assert "Imported 1 match " in cli("import r.csv --game chess")
    assert len(compete.matches("chess")) == 5
    assert "Imported 5 matches" in cli("import r.csv --game go")
    assert "Imported 5 matches" in cli("import r.csv --game go --again")


def test_a_file_has_the_digest_that_format_1_gave_it_and_so_is_not_imported_again(cli, arena):
    rows = "oak,ash,1\nash,oak,0.5\nÉlm,ash,0\noak,Élm,1\nash,oak,0\nash b,oak,0\n"
    Path("r.csv").write_text(f"first,second,first_score\n{rows}", encoding="utf-8")
    cli("import r.csv --game chess")
    [(digest,)] = arena.sql("SELECT digest FROM runs")
    assert digest == "67ed66111cfd59f55466ae10bcda1c52da0c38efb259b19bc7dd419804b093ea"


def test_names_that_differ_in_letter_case_are_one_bot_unless_they_meet(cli):
    Path("r.csv").write_text(RESULTS + "ASH,Oak,1\noak,Oak,1\n")
    assert "'ASH' is taken to be 'ash'" in cli("import r.csv --game chess")
    Path("more.csv").write_text(RESULTS[:25] + "Ash,oak,1\n")
    cli("import more.csv --game chess")
    matches = {rating.bot: rating.matches for rating in compete.ratings("chess")}
    assert matches == {"ash": 6, "elm": 4, "Oak": 2, "oak": 2}


def test_one_bad_row_imports_nothing(cli):
    Path("good.csv").write_text(RESULTS)
    Path("bad.csv").write_text(RESULTS + "ash,elm,won\n")
    assert "bad.csv, line 6" in cli("import good.csv bad.csv --game chess", status=2)
    assert not Path("compete.db").exists()


def test_more_bots_than_can_be_rated_are_not_imported(cli):
    Path("few.csv").write_text(RESULTS)
    Path("many.csv").write_text(RESULTS[:25] + "".join(f"a{n},b{n},1\n" for n in range(2500)))
    assert "5,002 bots" in cli("import few.csv many.csv --game chess", status=2)
    assert compete.matches() == []


def test_a_match_in_a_games_own_format_is_imported_once(cli):
    cli("run --game gomoku --bot random --bot greedy --matches 1 --jobs 1 --seed 1")
    Path("one.psq").write_text(cli("export 1 --format psq"))
    [match] = cli("import one.psq --db other.db --json")["matches"]
    assert (match["game"], match["status"]) == ("gomoku", "finished")
    assert cli("import one.psq --db other.db --json") == {"matches": []}


def test_the_leaderboard_shows_the_pool_last_played_and_names_the_others(cli):
    for rounds in (5, 7):
        cli(f"run --game rpsls --bot random --bot nash --option rounds={rounds} --jobs 1")
    assert cli("leaderboard --game rpsls --json")["options"]["rounds"] == 7
    assert "See it with --pool 1" in cli("leaderboard")
    assert cli("leaderboard --pool 1 --json")["options"]["rounds"] == 5


def test_an_empty_leaderboard_says_so_and_writes_nothing(cli):
    assert "No matches yet" in cli("leaderboard")
    assert cli("leaderboard --game gomoku --json")["ratings"] == []
    assert "Did you mean 'gomoku'" in cli("leaderboard --game gomuku", status=2)
    assert "no pool 3" in cli("leaderboard --pool 3", status=2)
    assert list(Path().iterdir()) == []


def test_a_contest_against_robots_is_ranked_by_rounds_won(cli, arena):
    for name, move in {"paper": 3, "stone": 2, "scissors": 1}.items():
        arena.drop(f"{name}.py", THROWS.format([move]))
    run = "run --game rpsls --option rounds=10 --jobs 1 --bot stone --bot paper --against scissors"
    rows = cli(f"{run} --json")["rounds"]
    assert [(row["bot"], row["wins"], row["losses"]) for row in rows] == [
        ("stone", 10, 0),
        ("paper", 0, 10),
    ]
    shown = cli(f"{run} --against again=stone")
    assert ["paper", "0", "10"] in [line.split() for line in shown.splitlines()]
    assert "Rounds won" in cli("leaderboard")


def test_compare_stops_at_the_same_verdict_on_any_number_of_cores(cli, arena):
    arena.drop("paper.py", THROWS.format([3, 3, 3, 1]))
    arena.drop("stone.py", THROWS.format([2]))
    flags = "--game rpsls --option rounds=9 --seed 1 --elo1 150"
    alone = cli(f"compare paper stone {flags} --jobs 1 --json")
    assert alone["verdict"] == "better"
    assert alone["llr"] > 2.94 and 0 < alone["low"] <= alone["elo"] <= alone["high"]
    assert len(compete.matches()) == 2 * alone["pairs"]
    shared = arena.json("compare", "paper", "stone", *flags.split(), "--jobs", 2)
    assert shared | {"run": 1} == alone
    assert "stone is not better than paper" in cli(f"compare stone paper {flags} --jobs 1")


def test_compare_gives_up_at_its_cap_and_on_bots_that_repeat_one_match(cli):
    flags = "--game rpsls --option rounds=9 --seed 1 --jobs 1"
    capped = cli(f"compare random nash {flags} --matches 7 --json")
    assert (capped["verdict"], capped["pairs"], len(compete.matches())) == ("undecided", 3, 6)
    words = cli(f"compare robot:kind=3 robot:kind=2 {flags}")
    assert "Undecided" in words and "keep repeating" in words


def test_flags_take_precedence_over_the_contest_file_which_serves_every_command(cli):
    Path("compete.toml").write_text(
        'game = "rpsls"\nbot = ["random", "nash"]\nmatches = 4\njobs = 1\ndb = "cup.db"\n'
        'out = "www"\nformat = "swiss"\nrounds = 2\noptions = { rounds = 3, rules = "rps" }\n'
    )
    assert len(cli("run --json")["matches"]) == 8
    assert len(cli("run --format gauntlet --matches 2 --option rounds=4 --json")["matches"]) == 2
    assert cli("leaderboard --json")["options"] == {"rounds": 4, "rules": "rps"}
    assert len(cli("run --game=gomoku --bot random --bot random --json")["matches"]) == 8
    assert cli("leaderboard --json")["game"] == "rpsls"
    assert Path("www/index.html").exists() and not Path("compete.db").exists()
    Path("compete.toml").write_text("gmae = 1")
    assert "'gmae'. Did you mean 'game'" in cli("matches", status=2)


def test_the_prior_in_the_contest_file_holds_for_every_command(cli):
    Path("compete.toml").write_text("prior = 0")
    Path("r.csv").write_text(
        "first,second,first_score\n" + "ash,elm,1\nelm,ash,0\n" * 3 + "ash,elm,0\nelm,ash,1\n"
    )
    plain = 1595  # Odds of three to one are 191 Elo.
    assert str(plain) in cli("import r.csv")
    cli("withdraw ash")
    cli("withdraw ash --undo")  # Each refreshes the site.
    assert str(plain) in Path("site/index.html").read_text()
    assert round(cli("leaderboard --json")["ratings"][0]["elo"]) == plain
    assert round(compete.ratings("r")[0].elo) == plain
    assert cli("leaderboard --prior 2 --json")["ratings"][0]["elo"] < plain - 10
    assert str(plain) in Path("site/index.html").read_text()  # A trial is not published.
    Path("compete.toml").write_text("prior = -1")
    assert "virtual draws, from 0 to 1000" in cli("matches", status=2)


def test_bots_with_no_chance_repeat_their_matches_and_others_do_not(cli, arena):
    for name, throw in (("ash", 1), ("elm", 2)):
        arena.drop(f"{name}.py", THROWS.format([throw]))
    flags = "--game rpsls --option rounds=30 --matches 20 --jobs 1"
    assert "18 matches repeated" in cli(f"run --bot ash --bot elm {flags}")
    assert cli("leaderboard --json")["ratings"][0]["better_than_next"] < 0.9
    cli(f"run --bot ash --bot random {flags}")
    assert cli("leaderboard --json")["repeats"] == 18


def test_matches_that_different_seats_forfeit_are_no_repeats(cli, arena):
    arena.drop("ash.py", THROWS.format([1, 1, 99]))
    arena.drop("elm.py", THROWS.format([1, 99, 1]))
    cli("run --game rpsls --option rounds=1 --bot ash --bot elm --matches 40 --seed 1 --jobs 1")
    # In each of two seatings, the first seat wins, the second does, or they draw.
    table = cli("leaderboard --json")
    assert table["matches"] - table["repeats"] == 6


@pytest.mark.parametrize(("seeds", "repeats"), [((1, 2), 0), ((1, 1), 40)])
def test_deals_that_fall_alike_are_repeats_only_with_the_same_seed(cli, seeds, repeats):
    flags = "--game openspiel/kuhn_poker --bot random --bot b=random --luck fresh --jobs 1"
    for seed in seeds:
        cli(f"run {flags} --matches 40 --seed {seed}")
    assert cli("leaderboard --json")["repeats"] == repeats


def test_resuming_a_run_leaves_the_mended_version_current_under_one_label(cli, arena):
    flags = "--game rpsls --option rounds=3 --bot ash --bot random --jobs 1"
    arena.drop("ash.py", THROWS.format([1]))
    with (
        pytest.raises(ZeroDivisionError),
        arena.tournament("rpsls", options={"rounds": 3}, bots=["ash", "random"], matches=40) as run,
    ):
        run.play(lambda match: 1 / 0)
    old = f"ash@{run.plan.entrants[0].version[:8]}"
    arena.drop("ash.py", THROWS.format([2]))
    mended = cli(f"run {flags} --json")["matches"]
    resumed = cli("run --resume --jobs 1 --json")["matches"]

    assert resumed[-1]["id"] > mended[-1]["id"]
    assert {seat["label"] for seat in resumed[-1]["seats"]} == {old, "random"}
    assert {row["bot"]: row["matches"] for row in cli("leaderboard --json")["ratings"]} == {
        "ash": 2,
        old: 40,
        "random": 42,
    }
    assert len(cli(f"matches --with {old} --json")["matches"]) == 40
    cli("replay 1 --html m.html")
    for shown in (
        cli("matches"),
        cli("matches --csv"),
        cli("replay 1"),
        cli("review 1 --bot nash"),
        Path("m.html").read_text(),
    ):
        assert old in shown


def test_a_name_is_current_in_each_game_apart(cli):
    cli("run --game gomoku --option size=7 --bot a=random --bot random --jobs 1")
    cli("run --game rpsls --option rounds=3 --bot a=nash --bot random --jobs 1")
    assert {seat.label for match in compete.matches() for seat in match.seats} == {"a", "random"}


def test_an_earlier_version_has_its_label_in_a_games_own_file_and_in_python(cli):
    for bot in ("random", "greedy"):
        cli(f"run --game gomoku --option size=7 --bot a={bot} --bot random --jobs 1")
    match = compete.replay(1)
    old = f"a@{match.seat_of('a').version[:8]}"
    assert match.seat_of(old) == match.seat_of("a")
    assert old in cli("export 1 --format psq").splitlines()
    assert {each.label for each in compete.positions("gomoku")} == {old, "a", "random"}
