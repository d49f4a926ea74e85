"""Reading what a Python file imports, without running it.

Only its import statements are parsed. The rest may have a syntax error, and parsing the whole of a
stranger's file takes some hundred times its size in memory.
"""

import ast
import re
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

_MOST_STATEMENTS = 5000
_STATEMENT = re.compile(
    # Comments and strings are matched too, so that nothing in them is taken for a statement.
    r"""#.*|("{3}|'{3})(?s:.*?)(?:\1|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
    r"|\b(?P<statement>(?:from\b[. \t]*+(?:(?!import\b)[\w.]{1,200}+)?(?:[ \t]|\\\r?\n)*+)?"
    r"import\b(?:[\w., \t*]|\\\r?\n|\((?:[\w,\s]|#.*){0,5000}+\)){1,1000}+)"
)


class Import(NamedTuple):
    """`from module import name as alias`. With no `name`, it is `import module as alias`."""

    module: str
    """A relative one starts with its dots."""
    name: str
    alias: str

    @property
    def top(self) -> str:
        """The top-level module that it loads. Empty if it is relative."""
        return self.module.partition(".")[0]

    @property
    def words(self) -> list[str]:
        """The parts of the module's name, and then the name. Any of them may be a file's."""
        return [*filter(None, [*self.module.split("."), self.name])]


def read_imports(source: str) -> list[Import]:
    """List a file's imports, wherever in it they stand."""
    found: list[Import] = []
    statements = filter(None, (each["statement"] for each in _STATEMENT.finditer(source)))
    for statement in islice(statements, _MOST_STATEMENTS):
        with suppress(SyntaxError, ValueError):
            match ast.parse(statement).body:
                case [ast.Import(names)]:
                    found += (Import(each.name, "", each.asname or "") for each in names)
                case [ast.ImportFrom(module, names, level)]:
                    module = "." * level + (module or "")
                    found += (Import(module, each.name, each.asname or "") for each in names)
    return found
