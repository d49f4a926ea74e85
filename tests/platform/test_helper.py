import logging
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from processes import are_gone, eventually

from compete.platform.helper import Helper, HelperError

WORK = """
import logging, os, sys, time
from compete import CompeteError

def work(requests):
    for code in requests:
        answer = {}
        exec(code, globals(), answer)
        yield answer.get("answer")
"""
CHATTER = "while True: logging.getLogger('compete').warning('x' * 200_000)"


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Start a helper that runs each request as Python."""
    (tmp_path / "obliging.py").write_text(WORK)
    monkeypatch.syspath_prepend(tmp_path)
    started = []

    def start(**options):
        started.append(Helper(__import__("obliging").work, name="test", **options))
        return started[-1]

    yield start
    for helper in started:
        helper.reap()
    del sys.modules["obliging"]


def ask(helper, code):
    helper.send(code)
    return helper.receive()


def test_a_helper_starts_clean_and_what_it_prints_is_no_answer(start):
    assert ask(start(), "print('noise'); answer = 'pytest' in sys.modules") is False


LOADING = """
try:
    logging.getLogger('compete').warning('loading')
    time.sleep(3000)
except KeyboardInterrupt:
    raise ImportError('initialization failed')
"""


def test_a_helper_stopped_in_the_middle_of_an_import_ends_in_silence(start, capfd):
    records = []
    helper = start(on_record=records.append)
    helper.send(LOADING)
    eventually(lambda: records)
    helper.reap()
    assert (helper.returncode, capfd.readouterr().err) == (0, "")


def test_a_failure_names_its_cause(start):
    with pytest.raises(HelperError, match=r"^No disk\.$"):
        ask(start(), "raise CompeteError('No disk.')")


def test_a_helper_killed_in_the_middle_of_a_record_harms_no_other(start, capfd):
    theirs, ours = [], []

    def slowly(record):  # So that the pipe is full, with half a record in it.
        theirs.append(len(record.msg))
        time.sleep(0.05)

    doomed, other = start(on_record=slowly), start(on_record=ours.append)
    doomed.send(CHATTER)
    eventually(lambda: theirs)
    doomed.kill()
    with pytest.raises(HelperError):
        doomed.receive()
    doomed.reap()

    ask(other, "for n in range(1000): logging.getLogger('compete').warning('%d', n)")
    other.reap()
    assert [record.getMessage() for record in ours] == list(map(str, range(1000)))
    assert set(theirs) == {200_000}
    assert capfd.readouterr().err == ""


def test_a_record_keeps_its_logger_level_and_traceback(start, caplog):
    helper = start()
    ask(helper, "try: 1 / 0\nexcept Exception: logging.getLogger('rules').exception('%s', os)")
    helper.reap()
    ((name, level, text),) = caplog.record_tuples
    assert (name, level) == ("rules", logging.ERROR)
    assert text.startswith("<module 'os'") and text.endswith("division by zero")


PARENT = """
import multiprocessing, sys
from compete.platform.helper import Helper
from obliging import work
helper = Helper(work, name="test", on_record=lambda record: print(helper.pid, flush=True))
assert multiprocessing.get_start_method(allow_none=True) is None, "the user may still choose it"
helper.send(sys.argv[1])
helper.receive()
"""


def test_a_killed_parent_leaves_no_helper_semaphore_or_warning(tmp_path):
    (tmp_path / "obliging.py").write_text(WORK)
    with subprocess.Popen(
        [sys.executable, "-c", PARENT, CHATTER],
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as parent:
        helper = int(parent.stdout.readline())
        assert [child.pid for child in psutil.Process(parent.pid).children()] == [helper]
        assert "/dev/shm/" not in Path(f"/proc/{parent.pid}/maps").read_text()
        parent.kill()
        assert parent.communicate()[1] == b""
    eventually(lambda: are_gone([helper]))
