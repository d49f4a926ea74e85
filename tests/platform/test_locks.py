import signal
import subprocess
import sys
import time

import pytest

from compete.platform.store.locks import locked

WAITER = """
import sys
from compete.platform.store.locks import locked
print("waiting", flush=True)
with locked(sys.argv[1]):
    print("in")
"""


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_a_second_process_waits_for_the_lock_or_for_ctrl_c(tmp_path, is_interrupted):
    command = [sys.executable, "-c", WAITER, tmp_path / "lock"]
    with locked(tmp_path / "lock"):
        waiter = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert waiter.stdout.readline() == "waiting\n"
        time.sleep(0.5)
        assert waiter.poll() is None
        if is_interrupted:
            waiter.send_signal(signal.SIGINT)
            waiter.wait(60)

    assert waiter.communicate()[0] == ("" if is_interrupted else "in\n")
