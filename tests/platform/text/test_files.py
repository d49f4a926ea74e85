import pytest
from hypothesis import given
from hypothesis import strategies as st

from compete.platform.errors import InputError
from compete.platform.text.files import decode_text, read_text

RUSSIAN, JAPANESE = ["Иванов", "Петрова", "Сергей"], ["田中", "さくら", "山田太郎"]


def sheet(names, rows):
    pairs = ((names[row % len(names)], names[(row + 1) % len(names)]) for row in range(rows))
    return "a,b,result\n" + "".join(f"{one},{other},1-0\n" for one, other in pairs)


@pytest.mark.parametrize("rows", [1, 3, 300])
@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (RUSSIAN, "cp1251"),
        (RUSSIAN, "koi8-r"),
        (JAPANESE, "shift_jis"),
        (JAPANESE, "euc_jp"),
        (JAPANESE, "utf-16-le"),
        *(([name, "bob"], "cp1252") for name in ("José", "Müller", "Søren", "Åsa", "João", "Weiß")),
    ],
)
def test_names_come_out_right_in_the_encoding_of_their_country(names, encoding, rows):
    assert decode_text(sheet(names, rows).encode(encoding)) == sheet(names, rows)


@given(st.text(st.characters(min_codepoint=32, codec="utf-8", exclude_characters="\ufeff")))
def test_valid_utf_8_is_always_read_as_utf_8(text):
    assert decode_text(text.encode()) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_name_that_comes_late_in_a_long_file_decides_its_encoding(tmp_path, encoding):
    text = sheet(["ann", "bob"], 100_000) + sheet(["José", "bob"], 2)
    (tmp_path / "long.csv").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "long.csv") == text


def test_an_encoding_that_is_given_is_used_or_refused(tmp_path):
    text = sheet(["ann", "bob"], 100_000) + sheet(RUSSIAN, 2)
    (tmp_path / "long.csv").write_bytes(text.encode("cp1251"))
    assert read_text(tmp_path / "long.csv", encoding="cp1251") == text
    with pytest.raises(InputError, match="is not in utf-8"):
        read_text(tmp_path / "long.csv", encoding="utf-8")
