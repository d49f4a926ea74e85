"""A real `dask scheduler` and its `dask worker`s, on loopback and with no dashboard."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil

_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

# Dask's watch over itself costs processor time while a test waits.
_QUIET = {
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "1s",
    "DASK_DISTRIBUTED__ADMIN__SYSTEM_MONITOR__INTERVAL": "1h",
}

_NOTE_ARRIVALS = """
from distributed import WorkerPlugin

class Arrivals(WorkerPlugin):
    def transition(self, key, start, finish, **_):
        if finish == "memory":
            with open("arrivals", "a") as file:
                print(key, file=file)

async def dask_setup(worker):
    await worker.plugin_add(plugin=Arrivals())
"""


def wait_until(condition):
    deadline = time.monotonic() + 240
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return result


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Node:
    """One `dask` command, with a working folder and a temporary folder that nobody shares."""

    def __init__(self, folder, *arguments, environment=None, **popen):
        self.folder = folder
        self.temporary = folder / "tmp"
        self.temporary.mkdir(parents=True)
        own = {"TMPDIR": str(self.temporary), "DASK_TEMPORARY_DIRECTORY": str(folder)}
        with (folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "dask", *arguments, *_LOOPBACK],
                cwd=folder,
                env=os.environ | _QUIET | own | (environment or {}),
                stdout=log,
                stderr=log,
                **popen,
            )

    def wait_for_log(self, text):
        def has_said_it():
            log = (self.folder / "log").read_text()
            assert self.process.poll() is None, log
            return text in log

        wait_until(has_said_it)

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def bots(self):
        """A Dask worker's processes start templates, which fork bots."""
        found = []
        with suppress(psutil.NoSuchProcess):
            for child in psutil.Process(self.process.pid).children():
                found += [bot for template in child.children() for bot in template.children()]
        return [bot for bot in found if is_alive(bot)]

    def arrivals(self):
        """The keys of all that Dask has put in this worker's memory."""
        return (self.folder / "arrivals").read_text().split()

    def leftovers(self):
        return [*self.descendants(), *self.temporary.iterdir()]

    def kill(self):
        self.process.kill()
        self.process.wait()


class DaskCluster:
    def __init__(self, folder, *flags, environment=None):
        self._folder = folder
        self._workers = []
        file = folder / "scheduler.json"
        self.scheduler = Node(
            folder / "scheduler",
            *["scheduler", "--port", "0", "--scheduler-file", str(file), *flags],
            environment=environment,
        )
        try:
            self.scheduler.wait_for_log("Scheduler at")
            wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        except BaseException:
            self.close()
            raise
        self.address = json.loads(file.read_text())["address"]

    def add_worker(self, name, *, threads=1, **settings):
        worker = Node(
            self._folder / name,
            *["worker", self.address, "--name", name, "--nthreads", str(threads), "--no-nanny"],
            *["--memory-limit", "0", "--preload", _NOTE_ARRIVALS],
            **settings,
        )
        self._workers.append(worker)
        worker.wait_for_log("Registered to")
        return worker

    def close(self):
        for node in [*self._workers, self.scheduler]:
            node.kill()
