import hashlib
import json
import os
import shutil
import signal
import socket
from contextlib import suppress

import psutil
import pytest
from handins import BOT, as_bytes, write, zipped
from processes import are_gone, descendants, eventually
from systems import as_nobody, needs, without_syscalls

# Each of these always plays the sign SIGN in rpsls.
C = r"""
#include <stdio.h>
#include <string.h>
int main(void) {
    static char line[9999];
    while (fgets(line, sizeof line, stdin)) {
        if (strstr(line, "\"start\"")) puts("{\"protocol\": 1}");
        else printf("{\"move\": %d}\n", SIGN);
        fflush(stdout);
    }
}
"""
JAVA = r"""
public class Entry {
    public static void main(String[] args) {
        for (var in = new java.util.Scanner(System.in); in.hasNextLine(); )
            System.out.println(
                in.nextLine().contains("\"start\"") ? "{\"protocol\": 1}" : "{\"move\": 3}");
    }
}
"""
RUST = r"""
fn main() {
    for line in std::io::stdin().lines() {
        let starts = line.unwrap().contains("\"start\"");
        println!("{}", if starts { "{\"protocol\": 1}" } else { "{\"move\": 4}" });
    }
}
"""
MAKEFILE = "bot: bot.o\n\t$(CC) -o bot bot.o\nbot.o:\n\t$(CC) -DSIGN=1 -c bot.c\n"
MAKE = 'build = ["make"]\ncommand = ["./bot"]\n'
SHELL = 'build = ["sh", "build.sh"]\nscript = "bot.py"\n'
RPSLS = ["--game", "rpsls", "--option", "rounds=2", "--move-time", "20s", "--load-time", "60s"]


def signs_played(arena, bots):
    settings = {"bots": bots, "options": {"rounds": 1}, "move_time": 20, "load_time": 60}
    matches = arena.play("rpsls", against=["random"], matches=1, **settings)
    played = {m.seats[each.seat].bot: each.move for m in matches for each in m.log}
    return {bot: sign for bot, sign in played.items() if bot != "random"}


def problems(arena, **popen):
    # To list the built-in bots of rpsls would import torch and numba.
    listed = arena.json("bots", "--game", "attrition", **popen)["bots"]
    return {each["name"]: each["problem"] for each in listed if each["path"]}


def drop_scripts(arena, scripts):
    for name, script in scripts.items():
        write(arena.bots / name, {"bot.toml": SHELL, "build.sh": script, "bot.py": BOT})


def test_c_cpp_java_and_rust_are_built_from_source_and_stale_files_are_not_trusted(arena):
    needs("make", "cc", "g++", "javac", "jar", "cargo")
    elf = b"\x7fELF from another machine"
    stale = {"bot.o": "an object from last week", "bot": elf}
    write(arena.bots / "c", {"bot.toml": MAKE, "Makefile": MAKEFILE, "bot.c": C} | stale)
    windows = "bot:\r\n\tg++ -DSIGN=2 -o real bot.cpp\r\n\tchmod +x real\r\n\tln -s real bot\r\n"
    write(arena.bots / "cpp", {"bot.toml": MAKE, "Makefile": windows, "bot.cpp": C, "bot": elf})
    java = {
        "bot.toml": 'build = ["./build.sh"]\ncommand = ["java", "-jar", "bot.jar"]',
        "build.sh": "#!/bin/sh\r\njavac Entry.java && jar cfe bot.jar Entry Entry.class\r\n",
    }
    write(arena.bots / "java", java | {"Entry.java": JAVA, "Entry.class": "old", "bot.jar": "PK"})
    rust = {
        "bot.toml": 'build = ["cargo", "build"]\ncommand = ["target/debug/bot"]',
        "Cargo.toml": '[package]\nname = "bot"\nversion = "0.1.0"\nedition = "2021"',
    }
    write(arena.bots / "rust", rust | {"src/main.rs": RUST, "target/debug/bot": elf})
    signs = {"c": 1, "cpp": 2, "java": 3, "rust": 4}
    assert signs_played(arena, list(signs)) == signs
    assert (arena.bots / "c/bot").read_bytes() == elf


def test_a_vendored_crate_builds_though_cargo_checks_every_file_of_it(arena):
    needs("cargo")
    crate = {
        "Cargo.toml": '[package]\nname = "sign"\nversion = "1.0.0"\nedition = "2021"',
        "src/lib.rs": 'pub const SIGN: &str = include_str!("../README.md");',
        "README.md": "5",
        ".github/ci.yml": "",
        "Makefile": "all:\r\n",
        "lib/libsign.a": "!<arch>",
        "tests/damaged.zip": "PK",
        "tools/bot.py": BOT,
    }
    sums = {name: hashlib.sha256(as_bytes(text)).hexdigest() for name, text in crate.items()}
    crate[".cargo-checksum.json"] = json.dumps({"files": sums, "package": "0" * 64})
    files = {
        "bot.toml": 'build = ["cargo", "build"]\ncommand = ["target/debug/bot"]',
        "Cargo.toml": '[package]\nname = "bot"\nversion = "0.1.0"\nedition = "2021"\n'
        '[dependencies]\nsign = "1"',
        ".cargo/config.toml": '[source.crates-io]\nreplace-with = "own"\n'
        '[source.own]\ndirectory = "vendor"',
        "src/main.rs": RUST.replace('"{}", if', '"{}", (if').replace(
            '4}" })', '4}" }).replace("4", sign::SIGN))'
        ),
    } | {f"vendor/sign/{name}": text for name, text in crate.items()}
    write(arena.bots / "folder", files)
    arena.drop("zipped.zip", zipped({f"work/{name}": text for name, text in files.items()}))
    assert signs_played(arena, ["folder", "zipped"]) == {"folder": 5, "zipped": 5}


def test_a_version_is_built_once_and_is_named_for_its_source(arena):
    # Each build makes another bot, so a second build would show.
    script = "echo \"print('$(od -An -N8 -tx8 /dev/urandom)')\" >> bot.py"
    drop_scripts(arena, {"ada": script})

    def played(bot="ada"):
        (match,) = arena.play("rpsls", bots=[bot, "random"], matches=1, options={"rounds": 1})
        seat = next(seat for seat in match.seats if seat.bot != "random")
        return seat.version, seat.output

    version, token = played()
    assert token.strip()
    assert played() == (version, token)
    shutil.move(arena.bots, arena.folder / "away")
    assert played(f"ada@{version[:8]}") == (version, token)
    shutil.move(arena.folder / "away", arena.bots)
    arena.db = arena.folder / "other.db"
    same_version, other_token = played()
    assert same_version == version
    assert other_token != token


def test_the_organisers_submission_builds_a_folder_that_says_nothing_itself(arena):
    needs("make", "cc")
    (arena.folder / "compete.toml").write_text(f"[submission]\n{MAKE}[submission.info]\ndepth = 3")
    write(
        arena.bots / "plain", {"Makefile": MAKEFILE, "bot.c": C, "ai.py": "class Mine(Bot): pass"}
    )
    write(arena.bots / "python", {"bot.py": BOT})
    broken = "int unused;\n" + C.replace("puts(", "puts(nothing + ")
    write(arena.bots / "broken", {"Makefile": MAKEFILE, "bot.c": broken})
    bots = ["--bot=plain", "--bot=python", "--bot=broken"]
    run = arena.json("run", *RPSLS, *bots, "--against", "random", "--matches", 1, "--jobs", 2)
    played = {seat["bot"]: seat["fault"] for match in run["matches"] for seat in match["seats"]}
    assert played == {"plain": None, "python": None, "random": None}
    ((bot, reason),) = [each.values() for each in run["skipped"]]
    assert bot == "broken"
    assert reason.startswith("its build, make, exited with status 2: bot.c:8:")
    assert "puts(nothing + " in reason


@pytest.fixture(params=["as it is", "an ordinary user", "no namespaces"])
def system(request, arena):
    """Gives the arguments of `Popen` for a kind of system, once the files are in place."""
    if request.param == "an ordinary user":
        if os.getuid():
            pytest.skip("the tests are not being run as root")
        arena.environment["HOME"] = str(arena.folder)
        return lambda: {"preexec_fn": as_nobody(arena.folder)}
    hide = without_syscalls("unshare") if request.param == "no namespaces" else None
    return lambda: {"preexec_fn": hide}


def test_a_build_keeps_to_its_folder_and_its_limits_and_leaves_no_process(arena, system):
    (arena.folder / "compete.toml").write_text('build_disk = "32M"')
    secret = write(arena.folder, {"secret": "s3cret"}) / "secret"
    before = secret.stat()
    marker = f"30.{os.getpid()}"
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f'IO::Socket::INET->new("127.0.0.1:{server.getsockname()[1]}") or die $!'
        drop_scripts(
            arena,
            {
                "allowed": "set -e; mkdir d; :>d/a; ln d/a b; ln -s b c; chmod 600 b; cp -p b e",
                "reads": f"cat {secret}",
                "writes": f"echo > {secret}",
                "links": f"ln {secret} mine",
                "modes": f"chmod 777 {secret}; touch -d 2001-01-01 {secret}; false",
                "connects": f"perl -MIO::Socket -e '{connect}'",
                "signals": f"kill -0 {os.getpid()}",
                "points": f"ln -s {secret} mine",
                "swaps": f'here=$PWD; cd ..; mv "$here" moved; ln -s {arena.folder} "$here"',
                "lingers": f"setsid sleep {marker} & (sleep {marker} &) ; true",
                "spawns": f"for n in $(seq 300); do sleep {marker} & done; wait",
                "fills": "for n in 1 2 3; do fallocate -l 12M $n || exit 1; done; sleep 30",
            },
        )
        found = problems(arena, **system())
    assert (found.pop("allowed"), found.pop("lingers")) == ("", "")
    assert "more than 256 processes" in found.pop("spawns")
    assert "more than 32M" in found.pop("fills")
    assert "a link that leaves its folder" in found.pop("points")
    assert "removed its own folder" in found.pop("swaps")
    assert all("exited with status" in problem for problem in found.values()), found
    assert "s3cret" not in str(found)
    after = secret.stat()
    assert (after.st_mode, after.st_mtime, after.st_size) == (before.st_mode, before.st_mtime, 6)
    assert not [p for p in psutil.process_iter(["cmdline"]) if marker in (p.info["cmdline"] or ())]


def test_a_build_is_stopped_when_it_takes_too_long_or_too_much_memory(arena):
    (arena.folder / "compete.toml").write_text('build_time = "300ms"')
    loop = "perl -e '{} while time < $^T + 20'"
    drop_scripts(
        arena, {"sleeps": "sleep 20", "spins": loop.format(1), "talks": loop.format("print 1")}
    )
    assert all("took longer than 300ms" in each for each in problems(arena).values())
    shutil.rmtree(arena.bots)
    (arena.folder / "compete.toml").write_text('build_memory = "64M"')
    hold = "perl -e 'vec($text, 25e6, 8) = 1; sleep 20'"
    pipes = "perl -e 'pipe($r[$_], $w[$_]) for 1..100; sleep 20'"  # The kernel's buffers count.
    drop_scripts(arena, {"shares": f"{hold} & {hold} & {hold}", "pipes": f"{pipes} & {pipes}"})
    assert ["used more than 64M" in each for each in problems(arena).values()] == [True, True]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_build_ends_with_the_command(arena, number):
    drop_scripts(arena, {"slow": "sleep 60 & sleep 60"})
    with arena.start("bots") as process:

        def both_sleep():
            with suppress(psutil.NoSuchProcess):
                family = psutil.Process(process.pid).children(recursive=True)
                return [each.name() for each in family].count("sleep") == 2

        eventually(both_sleep)
        pids = descendants(process.pid)
        process.send_signal(number)
    eventually(lambda: are_gone(pids))
