import io
import json
import re
import sys
import zipfile
from random import Random

import pytest
from chromium import browser, expect, fits_the_window, page, serious_findings  # noqa: F401
from hypothesis import given
from hypothesis import strategies as st

from compete.classroom.downloads import Student, System
from compete.classroom.register import Enrolment, Register, write_register
from compete.classroom.similar import fingerprints
from compete.classroom.similar.comparison import Comparison
from compete.classroom.similar.sources import SourceFile, Work
from compete.entrants.snapshot import take_snapshot
from compete.hosting.participants import invite
from compete.platform.records import Entrant
from compete.platform.store import Store
from compete.platform.store.contest import ContestStore

# Each has a name, `$0` to `$5`, in every place for which its lexer has a kind of token.
# `~` stands where a comment may go.
PROGRAMS = {
    "py": """
import $0 as $1
from $0.$2 import $3
@$3
class $4($5):
    ~
    def $2(self, $0, $1=3):
        ~
        for $3 in $1.$5($0):
            if $3 > self.$4 and not $0[$3]:
                raise $5(f"{$3} is bad")
        return [$3 * 2 for $3 in $0 if $3 % 2]
""",
    "cpp": """
#include <vector>
#define $5 3
namespace $0 { ~
struct $1 { int $2; };
class $3 : public $1 { };
int $3::$4($1 *$2, int $5) { ~
    $0: switch ($5) { case $4: return $2->$2 * 2; default: goto $0; }
    for (auto &$1 : $2) if ($1 > $5 && !$4($1)) $5 += $1[0];
} }
""",
    "java": """
package $0.$1;
import $0.$2;
@$3 public class $4 extends $5 { ~
    static int $2(int[] $0, $4 $1) { ~
        $3: for (int $5 : $0) { if ($5 > $1.$4 && !$2($0, null)) continue $3; }
        while ($0[1] % 2 == 0) $0[1] /= 2;
        return new $4($0).$5 * 2;
    }
}
""",
    "js": """
import { $0 } from "./$1.js";
class $2 extends $3 { ~
  $4($0, $1) { ~
    const $5 = { $2: `${$0} is bad`, $3: $1 };
    for (let $4 of $0) if ($4 > this.$5 && !$1[$4]) throw new $2($4);
    return $0.$3(($4) => $4 * 2);
  }
}
function $1($5) { return $5 % 2; }
""",
    "rs": """
use $0::$1;
mod $2; ~
struct $3<'$4> { $5: &'$4 $1, $0: i32 }
~
fn $2($0: $3, $1: &[u8]) -> $4 {
    for $5 in $1.$3() { if $5 > $0.$4 && !$2($5) { $4!($5); } }
    let $5: $3 = $3 { $0: $1 };
    $4::$2($5 * 2)
}
""",
}
PROGRAMS["c"] = PROGRAMS["cpp"]
PLAIN_NAMES = ["alpha", "beta", "gamma", "Delta", "Epsilon", "ZETA"]
# Lexers know some of these as built in, and break others at the accent.
ODD_NAMES = ["max", "größe", "drop", "Map", "_x9", "window"]


def written(program, names, comment=""):
    return re.sub(r"\$(\d)", lambda found: names[int(found[1])], program).replace("~", comment)


def functions(seed, count=6):
    """Python that has next to nothing in common with that of another seed."""
    rng = Random(seed)

    def term():
        return rng.choice(["a", "2", "f(a)", "a[b]", "a.b", "-a", "(a, 1)", "[b]", "None"])

    def line():
        signs = rng.choices(["+", "-", "*", "//", "%", "<", "and", "or", "|", "in"], k=4)
        return "    a = " + " ".join(f"{term()} {sign}" for sign in signs) + " b\n"

    return [f"def f{n}(a, b):\n{line()}{line()}{line()}    return a\n" for n in range(count)]


def code(seed, count=6):
    return "\n".join(functions(seed, count))


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def compare(arena, files, *flags):
    for name, text in files.items():
        arena.drop(name, text)
    found = json.loads(arena.cli_here("similar", "--json", *flags).stdout)
    return found | {"shares": {" ".join(each["bots"]): each["share"] for each in found["pairs"]}}


@pytest.mark.parametrize("ending", PROGRAMS)
def test_renaming_comments_and_layout_hide_nothing(arena, ending):
    program = PROGRAMS[ending]
    if ending == "py":
        copy = written(program, ODD_NAMES, '"""Mine."""  # All mine.')
        copy = copy.replace("    ", "\t").replace("($0)", "(\n$0,\n)").replace('f"', "f'")
        copy = copy.replace('bad"', "wrong'").replace("self", "this").replace("=3", " = 3,\n")
    else:
        copy = written(program, ODD_NAMES, "/** Mine. */\n/// All mine.\n")
        copy = copy.replace(" {", "\n{\n").replace("; ", ";\n\n").replace(" * ", "*")
    files = {f"ada/bot.{ending}": written(program, PLAIN_NAMES), f"bob/x.{ending}": copy}

    assert compare(arena, files | {"eve.py": code(1)})["shares"] == {"ada bob": 1}


def test_a_copy_shows_when_reordered_split_padded_or_in_part(arena):
    parts = functions(1)
    files = {
        "ada.py": code(1),
        "split/b.py": "\n".join(parts[2::-1]),
        "split/a/c.py": "\n".join(parts[:2:-1]),
        "padded.py": code(2, 40) + code(1) + code(3, 40),
        "half.py": "\n".join(parts[:3]) + code(4),
        "eve.py": code(5),
    }
    found = compare(arena, files)

    assert found["shares"]["ada split"] == found["shares"]["ada padded"] == 1
    assert found["shares"]["ada half"] == pytest.approx(0.5, abs=0.06)
    assert not any("eve" in pair for pair in found["shares"])
    assert [*found["shares"].values()] == sorted(found["shares"].values(), reverse=True)
    shorter = compare(arena, {}, "--top", 3)
    assert shorter["pairs"] == found["pairs"][:3]
    assert shorter["next_share"] == found["pairs"][3]["share"]


def test_notebooks_archives_loose_files_and_other_encodings_are_read(arena):
    cells = [{"cell_type": "code", "source": text} for text in ["!pip install x", *functions(1)]]
    program = written(PROGRAMS["cpp"], PLAIN_NAMES)
    files = {
        "ada.py": code(1),
        "book.ipynb": json.dumps({"cells": [{"cell_type": "markdown", "source": code(2)}, *cells]}),
        "nested.zip": zipped({"inner.zip": zipped({"work/A.PY": code(1)})}),
        "wide.py": f"# é\n{code(1)}".replace("\n", "\r\n").encode("utf-16"),
        "eve.py": code(2),
        "loose.cpp": program,
        "tidy/main.cc": program,
    }
    shares = compare(arena, files)["shares"]

    assert {shares[f"ada {name}"] for name in ("book", "nested", "wide")} == {1}
    assert shares["loose tidy"] == 1
    assert "book eve" not in shares


@pytest.mark.parametrize("starter", ["kit/start.py", "kit", "kit.zip"])
def test_starter_code_is_left_out(arena, starter):
    (arena.folder / "kit").mkdir()
    (arena.folder / "kit/start.py").write_text(code(0, 20))
    (arena.folder / "kit.zip").write_bytes(zipped({"start.py": code(0, 20)}))
    seeds = {"ada": 1, "bob": 1, "eve": 2}
    files = {f"{name}.py": code(0, 20) + code(seed) for name, seed in seeds.items()}

    assert compare(arena, files)["shares"]["ada eve"] > 0.7
    assert compare(arena, {}, "--starter", starter)["shares"] == {"ada bob": 1}


@pytest.mark.parametrize("game", [[], ["--game", "gomoku"], ["--game", "attrition"]])
def test_what_new_bot_writes_is_left_out(arena, game):
    for seed, name in enumerate(["ada", "bob", "idle"]):
        arena.cli_here("new", "bot", name, *game)
        with (arena.bots / f"{name}.py").open("a") as file:
            file.write(code(seed) * (name != "idle"))
    found = compare(arena, {})

    assert found["pairs"] == []
    assert found["not_compared"] == {"idle": "it has too little code of its own"}


@pytest.mark.parametrize(
    "library",
    [
        {"vendor/lib.py": code(0, 30)},
        {"node_modules/x/lib.py": code(0, 30)},
        {"build/lib/made.py": code(0, 30)},
        {"sorts/core.py": code(0, 30), "sorts-1.0.dist-info/RECORD": ""},
        {"single.py": "# SPDX-License-Identifier: MIT\n" + code(0, 80)},
        {"huge.py": code(0, 30) + "# padding\n" * 20_000},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_library_neither_joins_strangers_nor_hides_a_copy(arena, library):
    path = next(iter(library))
    files = {f"{name}/{each}": text for name in ("ada", "eve") for each, text in library.items()}
    files |= {"ada/bot.py": code(1), "eve/bot.py": code(2), "bob/bot.py": "import lib"}
    found = compare(arena, files | {"bob/vendor/lib.py": code(1)})

    assert found["shares"] == {"ada bob": 1}
    assert found["libraries"] == {"ada": [path], "bob": ["vendor/lib.py"], "eve": [path]}


def test_what_most_of_a_class_has_is_left_out_but_a_ring_shows(arena):
    files = {f"s{n}.py": code(0) + code(max(n, 11)) for n in range(1, 25)}
    found = compare(arena, files, "--top", 100)

    ring = {f"s{n}" for n in range(1, 12)}
    alike = [pair["bots"] for pair in found["pairs"] if pair["share"] > 0.3]
    assert len(alike) == 55
    assert {bot for pair in alike for bot in pair} == ring
    assert "more than half" in arena.cli_here("similar").stdout


def test_tables_of_numbers_are_not_code(arena):
    def table(seed):
        return f"WEIGHTS = {Random(seed).choices(range(99), k=3000)}\n"

    files = {"ada.py": code(1) + table(1), "eve.py": code(2) + table(2)}
    assert compare(arena, files)["shares"].get("ada eve", 0) < 0.15


def test_broken_entries_are_compared_and_never_run_and_the_rest_are_said(arena):
    student = Student(system=System.PLAIN, id="gone", name="gone")
    arena.drop("ada.py", f"open({str(arena.folder / 'ran')!r}, 'w')\n" + code(1))
    record = Enrolment(bot="gone", student=student, problem="it has more than one bot")
    write_register(Register(enrolments={"gone": record}), arena.bots)
    files = {
        "broken/bot.py": "def (:\n" + code(1),
        "broken/old.ipynb": "{",
        "short.py": code(1)[:40],
        "binary/pbrain-x": b"\x7fELF",
        "cut.zip": zipped({"bot.py": code(1)})[:200],
    }
    found = compare(arena, files)
    said = arena.cli_here("similar").stdout

    assert [*found["shares"]] == ["ada broken"]
    assert found["shares"]["ada broken"] > 0.95
    assert not (arena.folder / "ran").exists()
    reasons = {"binary": "no source", "cut": "damaged", "gone": "than one", "short": "too little"}
    assert found["not_compared"].keys() == reasons.keys()
    for name, reason in reasons.items():
        assert re.search(f"Not compared: {name}, .*{reason}", said)
    assert "Not read: old.ipynb of broken" in said


def test_a_link_does_not_lend_one_entry_the_source_of_another(arena):
    arena.drop("eve/bot.py", code(2))
    (arena.bots / "eve/more.py").symlink_to(arena.drop("ada.py", code(1)))
    found = compare(arena, {})

    assert found["pairs"] == []
    assert "is a link" in found["unread"]["eve"]["more.py"]


def test_an_entry_that_is_too_large_or_too_slow_to_read_is_said(arena, monkeypatch):
    monkeypatch.setattr(fingerprints, "_LEXING_SECONDS", -1)
    found = compare(arena, {"ada.py": code(1), "big.py": "#" * 1_000_001})

    assert found["not_compared"] == {
        "ada": "it takes too long to read",
        "big": "the entry has too much source",
    }


def test_worker_processes_find_the_same(arena, monkeypatch):
    alone = compare(arena, {"ada.py": code(1), "bob.py": code(1, 3) + code(2), "eve.py": code(2)})
    monkeypatch.setattr(fingerprints, "_TEXT_FOR_A_WORKER", 1)

    assert [*alone["shares"]] == ["bob eve", "ada bob"]
    assert compare(arena, {}) == alone


def test_a_hosted_contests_current_versions_are_compared(arena, tmp_path):
    with Store(arena.db, create=True) as store:
        records = ContestStore(store)
        invite(records, ["ada", "bob", "eve", "failed", "idle"], bots=())
        ids = {each.name: each.id for each in records.participants()}
        for name, seed in [
            ("ada", 1),
            ("bob", 2),
            ("eve", 1),
            ("bob", 1),
            ("eve", 3),
            ("failed", 0),
        ]:
            upload = records.add_submission(ids[name], filename="a.py", file=io.BytesIO(), size=0)
            (path := tmp_path / f"{name}.py").write_text(code(seed))
            hash_, archive = take_snapshot(path)
            entrant = Entrant(name=name, version=hash_, source=hash_)
            if seed:
                records.accept(upload, entrant, {hash_: archive}, report="")
            else:
                records.reject(upload, problem="it crashed")
    found = compare(arena, {"house.py": code(3)})

    assert found["shares"] == {"ada bob": 1, "eve house": 1}
    assert found["not_compared"] == {"failed": "none of its uploads was accepted"}


@pytest.mark.parametrize(
    ("config", "flags", "cause"),
    [
        ("", ["--out", "site/deep/a.html"], "is private"),
        ('out = "www"', ["--out", "other/../www/a.html"], "is private"),
        ("", ["--out", "bots/ada/a.html"], "is private"),
        ("", ["--out", "compete.db"], "ends in .html"),
        ("", ["--starter", "compete.toml"], "has no source"),
        ("", ["--bots", "elsewhere"], "no folder of bots"),
    ],
)
def test_bad_flags_are_refused_and_nothing_is_written(arena, config, flags, cause):
    arena.drop("ada/bot.py", code(1))
    (arena.folder / "compete.toml").write_text(config)
    before = set(arena.folder.rglob("*"))

    assert cause in arena.cli_here("similar", *flags, status=2).stderr
    assert set(arena.folder.rglob("*")) == before


def test_the_sites_folder_is_not_the_default_for_the_page(arena):
    (arena.folder / "compete.toml").write_text('out = "www"')
    assert compare(arena, {"ada.py": code(1), "bob.py": code(1)})["shares"] == {"ada bob": 1}
    assert not (arena.folder / "www").exists()


def test_a_missing_extra_is_named(arena, monkeypatch):
    monkeypatch.setitem(sys.modules, "copydetect", None)
    assert 'pip install "compete[similar]"' in arena.cli_here("similar", status=2).stderr


@given(
    st.sampled_from(list(PROGRAMS)),
    st.lists(st.text(max_size=5) | st.sampled_from(['"', "/*", "'''", "#", "\\", "`${", "{", "}"])),
    st.randoms(use_true_random=True),
)
def test_any_text_gives_passages_that_lie_in_order_inside_it(ending, scraps, rng):
    text = written(PROGRAMS[ending], PLAIN_NAMES) * 2
    for scrap in scraps:
        at = rng.randrange(len(text))
        text = text[:at] + scrap + text[at:]
    works = [Work(bot=bot, files=[SourceFile(path=f"a.{ending}", text=text)]) for bot in "ab"]
    comparison = Comparison(works, [SourceFile(path="a.py", text=code(0))], advance=lambda: None)

    assert [pair.share for pair in comparison.pairs(9)] == ([] if works[0].problem else [1])
    edges = [e for _, found in comparison.passages("a", "b") for each in found for e in each[:2]]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)


def test_the_page_marks_shared_passages_and_keeps_text_as_text(arena, page):  # noqa: F811
    first, second = (each.strip() for each in functions(1, 2))
    markup = "# </pre></script><img src=x onerror=alert(1)> &amp; \u202e\n"
    between = f"while 1: pass\n{code(2, 30)}del x; del y[0]"
    files = {
        "ada.py": f"{first}\nassert 0\n{second}\n",
        "b&amp;b/x&lt;.py": f"\n{markup}{second}\n{between}\n{first}",
    }
    compare(arena, files, "--out", "private/alike.html")
    page.goto((arena.folder / "private/alike.html").as_uri())
    left, right = (page.locator(".files").nth(side) for side in (0, 1))

    assert left.locator("mark").all_text_contents() == [first, second]
    assert right.locator("mark").all_text_contents() == [second, first]
    shown = files["b&amp;b/x&lt;.py"].replace("\u202e", "\\u202e")
    assert right.locator("pre").last.text_content() == shown
    expect(page.locator("summary")).to_contain_text("ada and b&amp;b")
    expect(right.locator("h3")).to_have_text("x&lt;.py")
    expect(right.locator("mark").last).not_to_be_in_viewport()
    left.locator("mark").first.click()
    expect(right.locator("mark").last).to_be_in_viewport()
    assert fits_the_window(page)
    assert serious_findings(page) == []
