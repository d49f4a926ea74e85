"""Time every command, Python call, page and route, at a usual size and at ten times that.

It prints the worst wait first. To time another checkout, run this with that checkout's Python and
its own `--inputs`. A request's CPU time and memory are the server's, without its bots.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

import httpx
import psutil

from benchmarks.measuring import COMPETE, Cost, compile_package, measure
from benchmarks.wide.rows import CALLS, COMMANDS, REQUESTS

SIZES = (1, 10)


def copy_of(folder: Path) -> Path:
    """Copy to where the class was collected, because `collect` checks a moved bot again."""
    shutil.rmtree(work := folder.with_name("work"), ignore_errors=True)
    return shutil.copytree(folder, work)


def time_line(line: str, folder: Path, names: dict[str, object]) -> Cost:
    env = os.environ | {"XDG_CONFIG_HOME": str(folder)}  # For `compete trust`.
    try:
        return measure(["sh", "-c", Template(line).safe_substitute(names)], cwd=folder, env=env)
    except SystemExit as failure:
        raise SystemExit(f"{line}\n{failure}") from None


def time_request(
    line: str, folder: Path, names: dict[str, object], client: httpx.Client, server: psutil.Process
) -> Cost:
    method, path, body = (*Template(line).substitute(names).split(" ", 2), "")[:3]
    content = {"json": json.loads(body)} if body.startswith("{") else {}
    if body.endswith(".py"):
        content = {"files": {"file": (body, (folder / body).read_bytes())}}
    Path(f"/proc/{server.pid}/clear_refs").write_text("5")  # Resets the peak.
    started, cpu = time.perf_counter(), sum(server.cpu_times()[:2])
    with client.stream(method, path, **content) as answer:
        if answer.is_error:
            raise SystemExit(f"{line} failed with {answer.status_code}:\n{answer.read()[-2000:]}")
        # A stream of updates stays open, so it is read up to the person's turn.
        if path.endswith("/updates"):
            next(each for each in answer.iter_lines() if '"turn":{' in each)
        else:
            answer.read()
    wall, cpu = time.perf_counter() - started, sum(server.cpu_times()[:2]) - cpu
    if method == "POST":
        names |= answer.json()
        names["key"] = str(names.get("address")).rpartition("/")[2]
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]
    return Cost(wall, cpu, int(peak) << 10)


def time_server(command: str, lines: list[str], folder: Path, names: dict[str, object]) -> Iterator:
    started, words = time.perf_counter(), [*COMPETE, command, "--port", "0"]
    with psutil.Popen(words, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[1]
            wall, cpu = time.perf_counter() - started, sum(server.cpu_times()[:2])
            yield f"compete {command}", Cost(wall, cpu, server.memory_info().rss)
            names = names | {"url": url, "bot": "team1" if command == "host" else "bot1"}
            headers = {"Authorization": f"Bearer {names['token']}"}
            with httpx.Client(base_url=url, headers=headers, timeout=600) as client:
                for line in lines:
                    if line.startswith("compete"):
                        # In a child, because `measure` would wait for the server too.
                        with ProcessPoolExecutor(1) as child:
                            yield line, child.submit(time_line, line, folder, names).result()
                    else:
                        yield line, time_request(line, folder, names, client, server)
        finally:
            server.terminate()


def time_all(inputs: Path, wanted: re.Pattern[str]) -> Iterator[tuple[str, Cost]]:
    names = json.loads((inputs / "names.json").read_text())
    rows = [(folder, line, line) for folder, lines in COMMANDS.items() for line in lines]
    rows += [
        (folder, call, "python -c " + shlex.quote(f"import compete; n = $n; {call}"))
        for folder, calls in CALLS.items()
        for call in calls
    ]
    for folder, row, line in rows:
        if wanted.search(label := f"{folder}: {row}"):
            yield label, time_line(f"n=$n; {line}", copy_of(inputs / folder), names)
    for (command, folder), lines in REQUESTS.items():
        # All are sent, because a request may need those before it.
        if any(wanted.search(f"{command}: {line}") for line in [f"compete {command}", *lines]):
            for line, cost in time_server(command, lines, copy_of(inputs / folder), names):
                if wanted.search(label := f"{command}: {line}"):
                    yield label, cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default="", type=re.compile, help="For rows' names.")
    parser.add_argument("--inputs", type=Path, help="A folder to keep them in, for later runs.")
    given = parser.parse_args()
    compile_package("compete")
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    costs: dict[str, list[Cost]] = {}
    with TemporaryDirectory() as temporary:
        for n in SIZES:
            inputs = (given.inputs or Path(temporary)).resolve() / f"size-{n}"
            if not (inputs / "names.json").exists():
                # In a child: a process inherits its parent's peak memory.
                maker = [sys.executable, "-m", "benchmarks.wide.inputs", inputs, str(n)]
                subprocess.run(maker, check=True)
            for label, cost in time_all(inputs, given.filter):
                print(f"{cost.wall:7.2f} s at size {n}, {label}", file=sys.stderr)
                costs.setdefault(label, []).append(cost)
    print(f"{'Usual size':>21}{'Ten times':>21}{'Growth':>14}")
    print(f"{'s':>7}{'CPU-s':>7}{'MB':>7}" * 2 + f"{'CPU':>7}{'MB':>7}")
    for label, (usual, large) in sorted(costs.items(), key=lambda row: -row[1][1].wall):
        cells = [f"{c.wall:7.2f}{c.cpu:7.2f}{c.peak / 1e6:7.0f}" for c in (usual, large)]
        growth = max(large.cpu, 0.01) / max(usual.cpu, 0.01)  # A server's clock ticks in 10 ms.
        print(f"{''.join(cells)}{growth:7.1f}{large.peak / usual.peak:7.1f}  {label}")


if __name__ == "__main__":
    main()
