import pytest
from small_games import Draws, game_of

from compete import InputError
from compete.testing import ContractError, check_playthrough


def draws(version=1, **methods):
    return game_of(type("Changed", (Draws,), methods), version=version)


@pytest.fixture
def recording(tmp_path, monkeypatch):
    path = tmp_path / "playthroughs" / "draws.jsonl"
    monkeypatch.setenv("COMPETE_RECORD", "1")
    check_playthrough(draws(), path)
    monkeypatch.delenv("COMPETE_RECORD")
    return path


CHANGES = {
    "event gives": draws(resolve=lambda _, moves, rng: (*moves, 21)),
    "now illegal": draws(legal_moves=lambda *_: [("draw", 8)]),
    "legal moves": draws(legal_moves=lambda *_: [("draw", 6), ("draw", 8), ("draw", 20)]),
    "redaction": draws(redact=lambda _, event, seat: event),
    "ranks gives": draws(ranks=lambda self: [3 - rank for rank in Draws.ranks(self)]),
    "points gives": draws(points=lambda self: [0, 0]),
    "and now": draws(to_move=lambda self: (0,)),
    "At ply 1": draws(to_move=lambda self: ()),
    "setup gives": game_of(Draws, setup=lambda *_: {"seats": 2, "jokers": 1}),
    "ZeroDivisionError": draws(apply=lambda *_: 1 / 0),
}


@pytest.mark.parametrize("symptom", CHANGES)
def test_changed_rules_with_the_same_version_fail_even_when_recording(
    recording, symptom, monkeypatch
):
    monkeypatch.setenv("COMPETE_RECORD", "1")
    before = recording.read_bytes()
    with pytest.raises(ContractError, match=f"only with their version.*{symptom}.*Small.version"):
        check_playthrough(CHANGES[symptom], recording)
    assert recording.read_bytes() == before


def test_what_is_not_a_rule_may_change(recording):
    restyled = draws(
        legal_moves=lambda *_: [("draw", 20), ("draw", 6)],
        random_move=lambda *_: ("draw", 6),
        text=lambda *_: "a new picture",
        value=lambda *_: 0.5,
    )
    assert check_playthrough(restyled, recording) is None


def test_a_new_version_fails_until_it_is_recorded(recording, monkeypatch):
    changed = draws(version=2, legal_moves=lambda *_: [("draw", 8)])
    with pytest.raises(ContractError, match=r"no match of version 2.*COMPETE_RECORD=1"):
        check_playthrough(changed, recording)
    monkeypatch.setenv("COMPETE_RECORD", "1")
    check_playthrough(changed, recording)
    assert '["draw",8]' in recording.read_text()


def test_a_missing_recording_is_a_failure(tmp_path, monkeypatch):
    monkeypatch.delenv("COMPETE_RECORD", raising=False)
    with pytest.raises(ContractError, match="no match of version 1"):
        check_playthrough(draws(), tmp_path / "none.jsonl")


def test_a_recording_checked_out_on_windows_reads_the_same(recording):
    recording.write_bytes(b"\xef\xbb\xbf" + recording.read_bytes().replace(b"\n", b"\r\n"))
    assert check_playthrough(draws(), recording) is None


def test_a_recording_cut_short_anywhere_is_refused(recording):
    whole = recording.read_bytes().rstrip()
    for length in range(0, len(whole), 3):
        recording.write_bytes(whole[:length])
        with pytest.raises(InputError, match="not a whole playthrough"):
            check_playthrough(draws(), recording)
