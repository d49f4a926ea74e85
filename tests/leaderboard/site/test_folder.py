import errno
import signal
import subprocess
import sys
import time

import pytest
from filelock import FileLock

from compete.leaderboard.site.folder import refreshing

WAITER = """
import sys
from pathlib import Path
from compete.leaderboard.site.folder import refreshing
print("waiting", flush=True)
with refreshing(Path(sys.argv[1])):
    print("in")
"""


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_a_second_process_waits_for_the_lock_or_for_ctrl_c(out, is_interrupted):
    with refreshing(out):
        command = [sys.executable, "-c", WAITER, out]
        waiter = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert waiter.stdout.readline() == "waiting\n"
        time.sleep(0.5)
        assert waiter.poll() is None
        if is_interrupted:
            waiter.send_signal(signal.SIGINT)
            waiter.wait(60)

    assert waiter.communicate()[0] == ("" if is_interrupted else "in\n")


def test_a_site_is_written_to_a_drive_that_has_no_locks(publish, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(FileLock, "acquire", refuse)
    assert "compete run" in publish().read_text()
