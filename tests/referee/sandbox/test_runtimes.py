"""Programs in other languages play confined, and are held to their memory."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from arena import TESTS
from systems import needs

from compete import Fault
from compete.referee.sandbox.linux.landlock import Landlock

SIGNALS = f"-DLANDLOCK_HOLDS_SIGNALS={int(Landlock([]).holds_signals)}"


def compile_c_sharp(dotnet, folder):
    """The compiler alone, because `dotnet build` is slow and wants the network."""
    root = Path(dotnet).resolve().parent
    framework = max(root.glob("shared/Microsoft.NETCore.App/*"))
    options = {"framework": {"name": "Microsoft.NETCore.App", "version": framework.name}}
    (folder / "Entry.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": options}))
    libraries = max(root.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*"))
    names = ("System.Runtime", "System.Console")
    compiler = max(root.glob("sdk/*/Roslyn/bincore/csc.dll"))
    return [compiler, "-out:Entry.dll", *(f"-r:{libraries / name}.dll" for name in names)]


# The source, the tool that compiles it, that tool's arguments, and the command.
RUNTIMES = {
    "java": ("Entry.java", "javac", [], ["java", "Entry"]),
    "dotnet": ("Entry.cs", "dotnet", compile_c_sharp, ["dotnet", "Entry.dll"]),
    "go": ("entry.go", "go", ["build"], ["./entry"]),
    "rust": ("entry.rs", "rustc", ["-O"], ["./entry"]),
    "musl": ("entry.c", "musl-gcc", ["-static", "-pthread", "-o", "entry", SIGNALS], ["./entry"]),
    "node": ("entry.js", "node", ["--check"], ["node", "entry.js"]),
}


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_a_program_plays_within_its_memory_and_forfeits_for_memory_past_it(arena, runtime):
    source, tool, arguments, command = RUNTIMES[runtime]
    needs(tool)
    path = shutil.which(tool)
    folder = arena.drop(
        f"modest/{source}", (TESTS / "sample_programs" / source).read_bytes()
    ).parent
    arguments = arguments(path, folder) if callable(arguments) else arguments
    subprocess.run([path, *arguments, source], cwd=folder, check=True)
    shutil.copytree(folder, arena.bots / "hungry")
    for name, megabytes in {"modest": "60", "hungry": "600"}.items():
        arena.drop(f"{name}/bot.toml", f"command = {json.dumps([*command, megabytes])}")

    limits = {"memory": "256M", "move_time": "20s", "options": {"rounds": 10}, "matches": 1}
    matches = arena.play("rpsls", bots=["modest", "hungry"], against=["random"], **limits)

    modest, hungry = (match.seats[0] for match in matches)
    assert (modest.fault, modest.output) == (None, ""), modest.detail
    assert hungry.fault is Fault.MEMORY, hungry.output
