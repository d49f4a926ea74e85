"""Time `compete similar` on a large class with planted copies, beside copydetect's own detector.

    python -m benchmarks.classroom.similar [--entries 300] [--lines 500] [--no-peer]

Each entry is the starter bot, and functions of this Python's standard library that no other entry
has. They are dealt at random, so functions of one module, by one author, land in different entries.
"""

import argparse
import ast
import json
import sys
import sysconfig
import tempfile
import warnings
from itertools import cycle, islice
from pathlib import Path
from random import Random

from benchmarks.measuring import COMPETE, compile_package, measure
from compete.authoring.new import starter_files
from compete.platform.registry import Registry

COPIES_OF_EACH = 4
PEER = """
import json
from pathlib import Path
from copydetect import CopyDetector

detector = CopyDetector(
    test_dirs=["bots"], boilerplate_dirs=["starter"], extensions=["py"], display_t=0, silent=True
)
detector.run()
names, shares = [Path(file).stem for file in detector.test_files], detector.similarity_matrix
pairs = [
    {"bots": [names[a], names[b]], "share": float(shares[a, b].max())}
    for a in range(len(names))
    for b in range(a)
]
print(json.dumps({"pairs": pairs}))
"""


def library_functions(rng):
    """Give each function of 8 to 60 lines once, however often the library repeats it."""
    root, found = Path(sysconfig.get_path("stdlib")), {}
    for path in sorted(root.rglob("*.py")):
        if "site-packages" in path.relative_to(root).parts:
            continue
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(path.read_bytes())
        except (SyntaxError, ValueError):
            continue
        classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
        for node in (each for parent in [tree, *classes] for each in parent.body):
            if isinstance(node, ast.FunctionDef):
                text = ast.unparse(node)
                if 8 <= text.count("\n") + 1 <= 60:
                    found[text] = None
    return rng.sample(list(found), len(found))


def take(functions, lines):
    taken = []
    while lines > 0:
        if not functions:
            raise SystemExit("This standard library is too small. Lower --entries or --lines.")
        taken.append(functions.pop())
        lines -= taken[-1].count("\n") + 2
    return taken


def renamed(functions, rng, _junk):
    names, trees = {}, [ast.parse(text) for text in functions]
    for node in (node for tree in trees for node in ast.walk(tree)):
        for field in ("id", "arg", "attr", "name"):
            if isinstance(old := getattr(node, field, None), str):
                setattr(node, field, names.setdefault(old, f"n{rng.randrange(10**6)}"))
    return [ast.unparse(tree) for tree in trees]


def commented(functions, rng, _junk):
    """Swap docstrings, add comments and blank lines, and indent by tabs."""
    texts = []
    for text in functions:
        [node] = ast.parse(text).body
        kept = node.body[bool(ast.get_docstring(node)) :]
        node.body = [ast.Expr(ast.Constant("My own work.")), *kept]
        lines = ast.unparse(node).replace("    ", "\t").split("\n")
        texts.append("\n".join(line + rng.choice(["", "", "\n", "  # mine"]) for line in lines))
    return texts


def reordered(functions, rng, _junk):
    return rng.sample(functions, len(functions))


def padded(functions, _rng, junk):
    """Add twice as much other code."""
    return functions + junk(2)


def interleaved(functions, rng, _junk):
    """Put a useless statement before one statement in five."""
    trees = [ast.parse(text) for text in functions]
    for node in [node for tree in trees for node in ast.walk(tree.body[0])]:
        if isinstance(getattr(node, "body", None), list):
            useless = ast.parse("unused = 0").body
            node.body = [new for old in node.body for new in [*useless * (rng.random() < 0.2), old]]
    return [ast.unparse(tree) for tree in trees]


def half_copied(functions, _rng, junk):
    return functions[::2] + junk(0.5)


def all_at_once(functions, rng, junk):
    for disguise in (padded, renamed, interleaved, reordered, commented):
        functions = disguise(functions, rng, junk)
    return functions


DISGUISES = [renamed, commented, reordered, padded, interleaved, half_copied, all_at_once]


def write_class(folder, *, entries, lines):
    """Give the disguise of each planted pair."""
    rng = Random(0)
    functions = library_functions(rng)
    [starter] = starter_files("my", "python", game="gomoku", registry=Registry()).values()
    copies = min(COPIES_OF_EACH * len(DISGUISES), entries // 2)
    own_lines = lines - starter.count("\n")
    works = [take(functions, own_lines) for _ in range(entries - copies)]
    planted = {}
    for number, disguise in enumerate(islice(cycle(DISGUISES), copies)):
        planted[frozenset({f"bot{number}", f"bot{len(works)}"})] = disguise.__name__
        works.append(disguise(works[number], rng, lambda times: take(functions, times * own_lines)))
    files = {f"bots/bot{n}.py": "\n\n".join([starter, *work]) for n, work in enumerate(works)}
    for name, text in (files | {"starter/bot.py": starter}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text + "\n", "utf-8")
    total = sum(text.count("\n") + 1 for text in files.values())
    print(f"{entries} entries, {total:,} lines, {copies} planted copies")
    return planted


def report(title, command, folder, planted):
    cost = measure(command, cwd=folder)
    pairs = json.loads((folder / "printed.txt").read_text().splitlines()[-1])["pairs"]
    shares = {frozenset(pair["bots"]): pair["share"] for pair in pairs}
    innocent = [share for bots, share in shares.items() if bots not in planted]
    listed = sorted(shares, key=shares.get, reverse=True)[:50]
    print(f"\n{title}: {cost.wall:.1f} s, {cost.cpu:.1f} CPU-s, {cost.peak / 2**20:.0f} MB")
    print(f"  {len(planted.keys() & listed)} of {len(planted)} copies are in the first 50 pairs")
    print(f"  the most alike innocent pair has {max(innocent, default=0):.0%}")
    for disguise in dict.fromkeys(planted.values()):
        lowest = min(shares.get(bots, 0) for bots, name in planted.items() if name == disguise)
        above = sum(share >= lowest for share in innocent)
        print(f"  {disguise:12} lowest share {lowest:4.0%}, with {above} innocent pairs above")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=300)
    parser.add_argument("--lines", type=int, default=500)
    parser.add_argument("--no-peer", action="store_true", help="Leave out copydetect's detector.")
    args = parser.parse_args()
    compile_package("compete")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        planted = write_class(folder, entries=args.entries, lines=args.lines)
        ours = [*COMPETE, "similar", "--json"]
        report("compete similar", [*ours, "--top", args.entries**2], folder, planted)
        cost = measure([*ours, "--out", "similar.html"], cwd=folder)
        size = (folder / "similar.html").stat().st_size / 2**20
        print(f"  with a page of 50 pairs ({size:.1f} MB): {cost.wall:.1f} s")
        if not args.no_peer:
            report("copydetect's detector", [sys.executable, "-c", PEER], folder, planted)


if __name__ == "__main__":
    main()
