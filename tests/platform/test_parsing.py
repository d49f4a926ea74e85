"""What users type and save: options, durations, sizes and text files."""

from typing import Annotated, Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from compete import InputError
from compete.platform.options import options_of, read_options
from compete.platform.text.files import decode_text
from compete.platform.text.terminal import escaped
from compete.platform.values import same
from compete.plugins.gomoku import Gomoku
from compete.settings import Settings


class Knobs:
    def __init__(
        self,
        size: Annotated[int, range(3, 27), "Cells a side."] = 19,
        rule: Literal["free", "exact"] = "free",
        depth: "int | None" = None,
        armies: tuple[int, ...] = (1, 2),
        rate=0.5,
        loud=False,
        anything=None,
    ):
        pass


@pytest.mark.parametrize(
    ("name", "given", "value"),
    [
        ("size", " 15 ", 15),
        ("rule", "Exact", "exact"),
        ("depth", "none", None),
        ("depth", "4", 4),
        ("armies", "1000, 3000", (1000, 3000)),
        ("armies", [5], (5,)),
        ("rate", "1", 1.0),
        ("loud", "no", False),
        ("anything", "3", 3),
        ("anything", "three", "three"),
    ],
)
def test_an_option_takes_its_declared_type(name, given, value):
    assert repr(read_options(Knobs, {name: given}, label="knobs")[name]) == repr(value)


@pytest.mark.parametrize(
    ("name", "given"),
    [("size", 27), ("size", 3.5), ("size", True), ("rate", "nan"), ("loud", "2"), ("armies", "1,")],
)
def test_a_wrong_option_is_refused_by_name(name, given):
    with pytest.raises(InputError, match=f"knobs option {name} must be"):
        read_options(Knobs, {name: given}, label="knobs")


@given(st.sampled_from(list(options_of(Knobs))), st.text() | st.text("0123456789,.-e "))
def test_an_option_that_is_accepted_reads_the_same_a_second_time(name, text):
    try:
        values = read_options(Knobs, {name: text}, label="knobs")
    except InputError as error:
        assert name in str(error)
    else:
        assert read_options(Knobs, values, label="knobs") == values


def test_limits_read_as_people_write_them():
    limits = Settings(move_time="100 MS", bank="0", memory="1.5GiB", load_time="2m").limits_for(
        Gomoku
    )

    assert (limits.move_time, limits.bank, limits.load_time) == (0.1, 0, 120)
    assert limits.memory == 3 << 29


@given(st.text("0123456789.-ms ") | st.floats())
def test_a_move_time_is_sensible_or_refused(given):
    try:
        assert 0.001 <= Settings(move_time=given).limits_for(Gomoku).move_time <= 7 * 24 * 3600
    except InputError as error:
        assert "move time" in str(error)


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(encoding, ending):
    assert decode_text(f"Québec{ending}Zürich".encode(encoding)) == "Québec\nZürich"


@given(st.binary())
def test_any_bytes_become_text_that_a_terminal_only_prints(data):
    assert not {"\x1b", "\r", "\x07", "\x08", "\x9b"} & set(escaped(decode_text(data)))


def test_moves_compare_as_json():
    assert same((1, {"a": 1, "b": 2}), [1, {"b": 2, "a": 1}])
    assert not same(1, True)
    assert not same(1, 1.0)
