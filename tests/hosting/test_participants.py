import json

import pytest
from hosting import SMALL_GOMOKU, configure, records_of
from hypothesis import given
from hypothesis import strategies as st

from compete.hosting.participants import holder_of_token, invite, join, name_key, read_name
from compete.hosting.roster import read_roster
from compete.platform.errors import InputError
from compete.platform.records import Entrant
from compete.platform.store import Writer


def test_a_token_is_stored_only_as_a_hash_and_can_be_replaced(arena):
    [first] = arena.json("invite", "ada", "--url", "https://example.org/")["participants"]
    [second] = arena.json_here("invite", "ada", "--replace")["participants"]

    assert first["link"] == f"https://example.org/signin/{first['token']}"
    assert second["token"].encode() not in arena.db.read_bytes()
    with records_of(arena) as records:
        assert holder_of_token(records, first["token"]) is None
        assert holder_of_token(records, second["token"]).name == "ada"
        assert len(records.participants()) == 1


@pytest.mark.parametrize("how", [["bob", "ada"], ["--roster", "list.txt"], ["ada", "--organiser"]])
def test_a_name_that_somebody_has_is_refused_and_nobody_is_invited(arena, how):
    (arena.folder / "list.txt").write_text("bob\nada\ncy\n")
    with records_of(arena) as records:
        token = join(records, "ada", bots=(), most=10).token
        refused = arena.cli_here("invite", *how, status=2)

        assert "already has ada" in refused.stderr and "--replace" in refused.stderr
        assert records.participants() == [ada := holder_of_token(records, token)]
        assert not ada.organiser


def test_an_own_deadline_is_refused_and_never_holds_while_the_contest_has_none(arena):
    contest = configure(arena)
    refused = arena.cli_here("invite", "ada", "--deadline", "2999-03-08T12:00Z", status=2)
    assert "The contest has no deadline" in refused.stderr

    configure(arena, deadline="2001-01-01T00:00:00Z")  # The organiser then takes it out again.
    arena.cli_here("invite", "ada", "--deadline", "2002-01-01T00:00Z")
    with records_of(arena) as records:
        assert not contest.is_closed(records, records.participants()[0])


def test_an_own_deadline_keeps_the_link_and_never_gives_less_time_than_the_contests(arena):
    contest = configure(arena, deadline="2999-03-01T12:00:00Z")
    with records_of(arena) as records:
        [(_, token)] = invite(records, ["ada"], bots=())
        for time, why in [
            ("2999-03-08T12:00", "zone"),
            ("friday", "zone"),
            ("2999-02-01T12:00Z", "is later"),
            ("9999-12-31T23:59-12:00", "year"),
        ]:
            assert (
                why in arena.cli_here("invite", "new", "ada", "--deadline", time, status=2).stderr
            )
        assert len(records.participants()) == 1
        done = arena.cli_here("invite", "ada", "new", "--deadline=2999-03-08T13:00+01:00", "--json")
        ada, new = json.loads(done.stdout)["participants"]
        assert (ada["token"], ada["deadline"]) == (None, "2999-03-08T12:00:00+00:00")
        assert holder_of_token(records, new["token"]).deadline.day == 8

        ada = holder_of_token(records, token)
        assert contest.deadline(records, ada).day == 8
        contest.move_deadline(records, ada.deadline.replace(day=20))
        assert contest.deadline(records, ada).day == 20


@pytest.mark.parametrize(
    "name",
    [
        *(
            "ADA",
            "a-d-a",
            "Ad\u00e1",
            "\u0430da",
            "\uff41da",
            "ada\u3164",
            "a\u200bda",
            "ada\u202e",
        ),
        *("Random", "rand0m", "randorn", "r\u0430nd\u043em", "builtin/random", "Organiser"),
        *("ada@1f2e3d4c", "ada#2", "x:depth=3", "..", "-x", "", "\u3164", "x" * 51),
    ],
)
def test_a_name_cannot_pose_as_another_or_as_a_bot(arena, name):
    with records_of(arena) as records:
        invite(records, ["ada"], bots=())
        with pytest.raises(InputError):
            join(records, name, bots=["random"], most=10)
        assert [each.name for each in records.participants()] == ["ada"]


@pytest.mark.parametrize(
    "keys", ['bot = ["private/house.py:depth=3"]', '[marks]\nbeats = { "private/house.py" = 10 }']
)
def test_nobody_gets_the_name_of_an_organisers_bot_that_is_entered_by_its_path(arena, keys):
    assert "house" in configure(arena, SMALL_GOMOKU + keys).reserved_names()


def test_nobody_joins_as_the_owner_of_a_bot_that_played_with_options(arena):
    with records_of(arena) as records:
        Writer(records.database).add_entrants([Entrant(name="house:depth=3", version="1f2e")], {})
        with pytest.raises(InputError, match="looks like the bot 'house'"):
            join(records, "house", bots=(), most=10)


def test_it_does_not_start_with_a_bot_whose_words_a_participant_would_own(arena):
    contest = configure(arena, SMALL_GOMOKU + 'bot = ["mcts:iterations=5"]')
    with records_of(arena) as records:
        invite(records, ["mcts"], bots=())
    with pytest.raises(InputError, match="A participant is called mcts"):
        contest.admit_own_bots()


def test_names_of_any_alphabet_are_told_apart(arena):
    names = ["O'Neil & Zo\u00eb", "\u674e\u96f7", "\u674e\u660e", "\u0418\u0432\u0430\u043d"]
    names += ["\u0930\u093e\u092e", "\u0930\u092e\u093e", "team 1", "team 2", "<b>"]
    with records_of(arena) as records:
        assert [each.name for each in invite(records, names, bots=["random"])] == names


def test_one_bad_name_invites_nobody(arena):
    with records_of(arena) as records:
        with pytest.raises(InputError, match="looks like the bot 'random'"):
            invite(records, ["ada", "RANDOM"], bots=["random"])
        assert records.participants() == []


@given(st.text(max_size=8))
def test_any_name_that_is_taken_can_be_a_folder_and_keeps_its_key(text):
    try:
        name = read_name(text)
    except InputError:
        return
    assert name.encode() and "/" not in name and name[0] != "."
    assert read_name(name) == name and name_key(name)


@pytest.mark.parametrize(
    ("filename", "text"),
    [
        ("list.txt", "Ada L\r\n\r\n Zo\u00eb B \r\n"),
        ("bare.csv", "Ada L,\nZo\u00eb B,\n"),
        (
            "class.csv",
            "A title\n\nid;Name;mail\n1;Ada L;a@example.org\n2;Zo\u00eb B;z@example.org\n;;\n",
        ),
        ("moodle.csv", '"First name",Surname\nAda,L\nZo\u00eb,B\n'),
        ("canvas.csv", "Student,ID\n    Points Possible,\nAda L,1\nZo\u00eb B,2\n"),
        ("teams.tsv", "name\tteam\nx\tAda L\ny\tAda L\nz\tZo\u00eb B\n"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_roster_is_a_list_or_a_sheet(tmp_path, filename, text, encoding):
    (tmp_path / filename).write_bytes(text.encode(encoding))
    assert read_roster(tmp_path / filename) == ["Ada L", "Zo\u00eb B"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [("name\nAda\nAda", "more than once"), ("a,b\nc,d", "several columns"), ("\n", "no name")],
)
def test_a_roster_that_is_unclear_is_refused(tmp_path, text, complaint):
    (tmp_path / "roster.csv").write_text(text)
    with pytest.raises(InputError, match=complaint):
        read_roster(tmp_path / "roster.csv")
