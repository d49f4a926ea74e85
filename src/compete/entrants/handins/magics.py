"""Turning a notebook's cells into plain Python.

IPython rewrites each magic and shell command as a call on `get_ipython()`. Those calls that only
wrap Python are replaced by that Python, and the rest are left out.
"""

import ast
import re
import warnings
from pathlib import PurePosixPath

_WRAPPERS = ("time", "timeit", "capture", "prun")
_SPECIAL_LINE = re.compile(r"(?m)^[ \t]*+[%!?/,;]|=[ \t]*+[%!]|\?[ \t]*+$")
_MOST_REREAD = 3_000_000
"""IPython reads a cell once for each of its magics. This many characters take a few seconds."""


class MagicError(Exception):
    """A notebook would take too long to translate."""


class Translator(ast.NodeTransformer):
    """Translates the cells of one notebook, in order."""

    def __init__(self) -> None:
        self.files: dict[str, str] = {}
        """What the cells have written with `%%writefile`, by name."""
        self._from_colab: set[str] = set()
        self._left_out: list[str] = []
        self._reread = 0

    def translate(self, cell: str) -> tuple[str, list[str]]:
        """Give a cell as Python, and the lines that it lacks. Raises what `ast.parse` does."""
        self._left_out = []
        with warnings.catch_warnings(action="ignore"):
            return self._python(cell), self._left_out

    def _python(self, cell: str) -> str:
        try:
            tree = ast.parse(cell)
        except SyntaxError:
            tree = ast.parse(cell := self._with_calls(cell))
        match tree.body:
            case [ast.Expr(call)] if (magic := _magic(call)) and magic[0] == "run_cell_magic":
                return self._cell_magic(*magic[1:])
        if not any(word in cell for word in ("get_ipython", "google", *self._from_colab)):
            return cell
        before = ast.dump(tree)
        tree.body = [node for node in self.visit(tree).body if not self._needs_colab(node)]
        if ast.dump(tree) == before:
            return cell  # With its comments.
        tree.body = [node for node in tree.body if not isinstance(node, ast.Pass)]
        return f"{ast.unparse(tree)}\n" if tree.body else ""

    def _with_calls(self, cell: str) -> str:
        from IPython.core.inputtransformer2 import TransformerManager  # It takes 0.3 s.

        magics = 0 if cell.startswith("%%") else len(_SPECIAL_LINE.findall(cell))
        self._reread += len(cell) * (magics + 1)
        if self._reread > _MOST_REREAD or magics > 400:
            raise MagicError("has too many magics. Hand in its code as a .py file")
        try:
            return str(TransformerManager().transform_cell(cell))  # type: ignore[no-untyped-call]
        except Exception as error:  # It raises several kinds on text that is no code.
            raise SyntaxError from error

    def _cell_magic(self, name: str = "", line: str = "", body: str = "", *_: str) -> str:
        if name in _WRAPPERS:
            return self._python(body)
        if name in ("writefile", "file"):
            path, appends = re.subn(r"(^| )(-a|--append)( |$)", "", line)
            file = PurePosixPath(path.strip("\"' ")).name
            self.files[file] = (self.files.get(file, "") if appends else "") + body
        else:
            self._left_out.append(f"%%{name}")
        return ""

    def visit_Expr(self, node: ast.Expr | ast.Assign) -> ast.stmt | list[ast.stmt]:
        match _magic(node.value):
            case None:
                return node
            case ["run_line_magic", "time", code] if isinstance(node, ast.Assign):
                node.value = ast.parse(code, mode="eval").body
                return node
            case ["run_line_magic", "time", code]:
                return ast.parse(self._python(code)).body or ast.Pass()
            case ["run_line_magic", "run", file] if re.fullmatch(r"(?!\d)\w+\.py", file):
                return ast.parse(f"from {file.removesuffix('.py')} import *").body
            case [method, *words]:
                mark = "%" if method.endswith("magic") else "!"
                self._left_out.append(mark + " ".join(" ".join(words).split()))
        return ast.Pass()

    visit_Assign = visit_Expr

    def _needs_colab(self, node: ast.stmt) -> bool:
        """Tell whether a statement imports from Colab, or uses what an earlier one imported."""
        if isinstance(node, ast.Import | ast.ImportFrom):
            if needs := bool(re.search(r"\bgoogle(\.| import )colab\b", ast.unparse(node))):
                self._from_colab |= {each.asname or each.name.split(".")[0] for each in node.names}
        else:
            names = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
            # Its author may have gone on to use such a name, as `files`, for something else.
            self._from_colab -= {each.id for each in names if isinstance(each.ctx, ast.Store)}
            is_simple = isinstance(node, ast.Expr | ast.Assign)
            needs = is_simple and any(each.id in self._from_colab for each in names)
        if needs:
            self._left_out.append(ast.unparse(node))
        return needs


def _magic(node: ast.expr) -> list[str] | None:
    """Give the method and the arguments of a call on `get_ipython()`, or None for other code."""
    match node:
        case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), arguments):
            return [method, *(str(getattr(each, "value", "")) for each in arguments)]
    return None
