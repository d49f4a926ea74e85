from hypothesis import given
from hypothesis import strategies as st

from compete.platform.dialect import ProtocolError
from compete.platform.values import encode
from compete.referee.in_bot.wire import ReportedFaultError
from compete.referee.protocols.python import read_answer

PIECES = [b"[", b"]", b"{", b"}", b",", b":", b"0", b"1e999", b'"crash"', b'"\\ud800"', b"\xff"]


@given(st.binary() | st.lists(st.sampled_from(PIECES)).map(b"".join))
def test_any_line_is_an_answer_or_the_bots_fault_in_storable_words(line):
    try:
        heard = read_answer(b"[0," + line + b"]", turn=0)
    except (ProtocolError, ReportedFaultError) as error:
        heard = str(error)
    assert len(encode(heard)) < 1000
