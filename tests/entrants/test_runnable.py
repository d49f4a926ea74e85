import shutil
import sys
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from compete.entrants.runnable import read_bot
from compete.platform.registry import Registry
from compete.referee.launcher import LoadError
from compete.referee.protocols.program import Program

REGISTRY = Registry()
ELF = b"\x7fELF"
CLEAN = 'command = ["./bot", "--fast"]\ngame = "gomoku"\nprotocol = "piskvork"\n[info]\nn = 1\n'


def read(arena, files, *, top="ada"):
    """Files whose names end in `*` get the run bit."""
    for name, content in files.items():
        arena.drop(name.removesuffix("*"), content).chmod(0o755 if name[-1] == "*" else 0o644)
    return read_bot(arena.bots / top, REGISTRY)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        f"# Zoë\n{CLEAN}".encode("cp1252"),
        CLEAN.replace('"piskvork"', '"Piskvork "').replace('"gomoku"', '" gomoku"').encode(),
    ],
)
def test_a_manifest_reads_the_same_however_it_was_saved(arena, saved):
    assert read(arena, {"ada/bot.toml": saved, "ada/bot*": ELF}).code == Program(
        command=[str(arena.bots / "ada/bot"), "--fast"],
        dialect=REGISTRY.dialects["piskvork"],
        game="gomoku",
        settings={"n": 1},
    )


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [
        ("command = [", "bot.toml: Invalid value"),
        ('command = "./bot"', "command must be a list of words"),
        ("", "command must be a list of words"),
        ('comand = ["./bot"]', "Did you mean 'command'?"),
        ('command = ["./bot"]\nprotocol = "json"', "Did you mean 'jsonl'?"),
        ('command = ["./bot"]\nprotocol = "piskvork"\ngame = "risk"', "only 'gomoku', not"),
        ('command = ["./bot"]\n[info]\nprotocol = "piskvork"', "must come before the line [info]"),
        ('command = ["./bot"]\n[info]\nweights = [1]', "info must be a table of numbers"),
        (f'command = ["./bot"]\n[info]\nn = {2**64}', "info must be a table of numbers"),
        ('command = ["./bot"]\ngame = 5', "game must be a name in quotes"),
        ('command = ["./engine"]', "'./engine' is neither in the bot's folder nor on the PATH"),
        ('command = ["node bot.js"]', "Give each word apart"),
        ('command = ["./plain"]', "plain is not executable. Run: chmod +x plain"),
        ('command = ["main.py"]', "Name its interpreter too"),
        ('command = ["./script"]', "script needs the interpreter 'cobol9'"),
        ('command = ["../rival/bot"]', "neither in the bot's folder nor on the PATH"),
    ],
)
def test_a_bad_manifest_is_refused_with_its_cause(arena, manifest, cause):
    files = {"ada/bot*": ELF, "ada/plain": ELF, "ada/main.py": "", "rival/bot*": ELF}
    files |= {"ada/script*": "#!/usr/bin/env cobol9\n", "ada/bot.toml": manifest}
    with pytest.raises(LoadError) as error:
        read(arena, files)
    assert cause in str(error.value)


@pytest.mark.parametrize("form", ["{} = 1", "[{}]", "x = {{ {} = 1 }}", "[[ {} ]]"])
@pytest.mark.parametrize("part", ["a", " 'a.b' ", '"\\""'])
def test_a_key_of_many_parts_is_refused_unread(arena, form, part):
    with pytest.raises(LoadError, match="more than 32 parts"):
        read(arena, {"ada/bot.toml": form.format(".".join([part] * 5000))})


def test_a_bot_cannot_name_any_file_as_its_program_and_so_read_it(arena):
    rival = arena.bots / "rival/sh"
    for manifest in (f"command = ['{rival}']", "command = ['./script']"):
        with pytest.raises(LoadError, match="on the PATH"):
            read(arena, {"rival/sh*": ELF, "ada/script*": f"#!{rival}", "ada/bot.toml": manifest})


@pytest.mark.parametrize(
    ("first_line", "interpreter"),
    [
        ("#!/usr/bin/env sh\r\n", [shutil.which("sh")]),
        ("\ufeff#! /bin/sh -e\n", ["/bin/sh", "-e"]),
        (f"#!/usr/bin/env -S {sys.executable} -u\n", [sys.executable, "-u"]),
    ],
)
def test_a_scripts_interpreter_is_found_for_it(arena, first_line, interpreter):
    program = read(arena, {"pbrain-a*": first_line.encode()}, top="pbrain-a")
    assert program.code.command == [*interpreter, str(arena.bots / "pbrain-a")]


def test_a_python_file_is_a_brain_only_with_the_name_and_the_first_line_of_one(arena):
    files = {"pbrain-a.py": "#!/bin/sh", "pbrain-b.py": "", "c.py": "#!/bin/sh"}
    assert [isinstance(read(arena, files, top=name).code, Program) for name in files] == [
        True,
        False,
        False,
    ]


def test_slow_imports_are_found_in_any_encoding(arena):
    script = read(arena, {"ada.py": "import os, numpy\n".encode("utf-16")}, top="ada.py")
    assert script.libraries == ("numpy", "numpy.random")


def test_a_folder_with_one_brain_needs_no_manifest(arena):
    program = read(arena, {"ada/pbrain-ada*": ELF, "ada/pbrain-ada.cfg": "depth 3"})
    assert (program.code.command, program.code.game) == (
        [str(arena.bots / "ada/pbrain-ada")],
        "gomoku",
    )


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"pbrain-a": ELF}, "pbrain-a is not executable. Run: chmod +x pbrain-a"),
        ({"pbrain-a.exe": b"MZ\x90"}, "pbrain-a.exe is a Windows program"),
        ({"pbrain-a.zip": b"PK\x03"}, "pbrain-a.zip is an archive"),
        ({"ada/pbrain-a*": ELF, "ada/pbrain-b*": ELF}, "could start with pbrain-a and pbrain-b"),
        ({"ada/main.js": ""}, "no bot.py and no bot.toml"),
        ({"ada/ada/bot.py": "", "ada/setup.py": ""}, "Move ada/ada/bot.py up"),
        ({"ada/main.py": ""}, "Rename main.py to bot.py"),
        ({"ada/a.py": "", "ada/b.py": ""}, "Rename the file with the Bot to bot.py"),
        ({"ada/bot.toml.txt": "", "ada/main.py": ""}, "Rename bot.toml.txt to bot.toml"),
    ],
)
def test_files_that_make_no_bot_are_refused_with_the_cause(arena, files, cause):
    with pytest.raises(LoadError) as error:
        read(arena, files, top=next(iter(files)).partition("/")[0])
    assert cause in str(error.value)


VALUES = st.sampled_from(
    ['["./bot"]', '[""]', '["."]', "[]", "[1]", '""', '"jsonl"', "1", "{a = 1}", "2020-01-01"]
) | st.sampled_from(['["\\u0000"]', f'["{"x" * 5000}"]', "9" * 5000, "0x" + "f" * 5000, "[" * 5000])


@given(
    table=st.dictionaries(st.sampled_from(["game", "protocol", "info"]), VALUES, max_size=2),
    command=VALUES,
    program=st.binary(max_size=20).map(lambda rest: b"#!" + rest),
)
def test_any_manifest_is_a_program_or_an_unfit_bot(tmp_path_factory, table, command, program):
    folder = tmp_path_factory.mktemp("ada")
    lines = [f"{key} = {value}" for key, value in (table | {"command": command}).items()]
    (folder / "bot.toml").write_text("\n".join(lines))
    (folder / "bot").write_bytes(program)
    (folder / "bot").chmod(0o755)
    with suppress(LoadError):
        assert read_bot(folder, REGISTRY).code.command[0].startswith("/")
