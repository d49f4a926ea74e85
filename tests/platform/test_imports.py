import ast
from pathlib import Path
from random import Random

import pytest

import compete
from compete.platform.imports import Import, read_imports


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import a.b as c, d", [("a.b", "", "c"), ("d", "", "")]),
        ("from .. import a\nfrom .b import *", [("..", "a", ""), (".b", "*", "")]),
        ("from a import (\r\n  b,  # (c)\r\n  d as e,\r\n)", [("a", "b", ""), ("a", "d", "e")]),
        ("from a \\\n  import b, \\\n  c", [("a", "b", ""), ("a", "c", "")]),
        ("try: import a; import b\nexcept: pass", [("a", "", ""), ("b", "", "")]),
        ("\ufeffimport ü  # import b", [("ü", "", "")]),
        ('"""\nimport a\n"""\nprint("import b", \'\\\' import c\')\nimportant = 1', []),
        ("print 'it\ndef (\nimport 1\nimport a", [("a", "", "")]),
    ],
)
def test_imports_are_read_however_they_are_written(source, expected):
    assert read_imports(source) == [Import(*each) for each in expected]


def test_it_finds_what_a_parse_of_the_whole_file_finds():
    for file in sorted(Path(compete.__file__).parent.rglob("*.py"))[::5]:
        nodes = ast.walk(ast.parse(source := file.read_text("utf-8")))
        names = [each.name for each in nodes if isinstance(each, ast.alias)]
        assert sorted(each.name or each.module for each in read_imports(source)) == sorted(names)


def test_any_text_gives_only_imports_that_are_in_it():
    rng, pieces = Random(0), ["import ", "from ", "a", " as ", *"(),.*#'\"\\\n\0; ", '"""']
    for _ in range(2000):
        source = "".join(rng.choices(pieces, k=20))
        assert all(word in source for each in read_imports(source) for word in each.words)
