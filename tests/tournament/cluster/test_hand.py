import subprocess
import sys

import msgspec
import pytest

from compete.platform.errors import InputError
from compete.platform.records import Entrant
from compete.platform.registry import Registry, pool_of
from compete.referee.snapshot import take_snapshot
from compete.tournament.cluster import Cluster, wire


def objection(entrant, *, snapshots=None, **changes):
    """What a real hand says to a run with this bot."""
    pool = msgspec.structs.replace(pool_of(Registry().game("gomoku"), 2), **changes)
    terms = wire.Terms(
        pool=pool,
        entrants=[entrant],
        unconfined=True,
        patience=1,
        log_level=30,
        snapshots=snapshots or {},
    )
    command = [sys.executable, "-P", "-m", "compete.tournament.cluster.hand"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hand:
        wire.write_frame(hand.stdin, msgspec.msgpack.encode(terms))
        return wire.read_frame(hand.stdout).decode()


def test_another_version_of_an_installed_bot_is_refused():
    target = Registry().installed_bots("gomoku")["random"].target
    said = objection(Entrant(name="random", version="0123456789", target=target))
    assert "random@01234567 is not the version" in said


def test_a_game_that_is_not_installed_is_refused():
    assert "'chess' is not installed" in objection(Entrant(name="ada", version=""), game="chess")


def test_a_missing_interpreter_refuses_the_worker_rather_than_forfeiting_the_bot(arena):
    source, archive = take_snapshot(arena.drop("ada/bot.toml", 'command = ["cobol9"]').parent)
    ada = Entrant(name="ada", version=source, source=source)
    assert "It cannot start ada: its command 'cobol9'" in objection(
        ada, snapshots={source: archive}
    )


@pytest.mark.parametrize("address", ["", "127.0.0.1", "127.0.0.1:99999", "http://127.0.0.1:1"])
def test_what_is_not_an_address_is_bad_input(address):
    with pytest.raises(InputError, match="--scheduler takes an address such as"):
        Cluster(address, plan=None, launcher=None, unconfined=False)
