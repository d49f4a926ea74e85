"""Turning a Jupyter notebook into the Python files that it stands for, without running it."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

import msgspec

from compete.entrants.handins.magics import MagicError, Translator
from compete.entrants.handins.sources import FUNCTION_BOT
from compete.platform.text.files import decode_text
from compete.platform.text.words import plural
from compete.referee.in_bot.loader import say_ambiguous
from compete.referee.launcher import LoadError

# Parsing Python takes some hundred times the size of the text in memory.
_LARGEST_CELL, _MOST_CODE = 200_000, 1_000_000

_CLASS_BOT = re.compile(r"def +choose\b|class \w+\(.{0,80}Bot")
_CHOICE = re.compile(r"(?m)^BOT *= *[A-Za-z_]")
_FUTURE_IMPORT = re.compile(r"(?m)^from __future__ import [\w, ]+\n")


class _StoredCell(msgspec.Struct):
    cell_type: str = ""
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    cells: list[_StoredCell]


@dataclass(frozen=True, kw_only=True)
class _Effects:
    """What a cell, or the body of a function, does to names when it runs."""

    sets: set[str] = field(default_factory=set)
    """The names whose items or attributes it sets, or that it declares global."""
    calls_on: set[str] = field(default_factory=set)
    """The names whose methods it calls as a statement, as `book.update(...)` does, or fits."""
    calls: list[tuple[str, set[str]]] = field(default_factory=list)
    """Each function that it calls by name, with the names that it passes."""
    parameters: set[str] = field(default_factory=set)


@dataclass(frozen=True, kw_only=True)
class _Cell:
    """A cell as Python, with what it does with global names."""

    number: int
    text: str
    defines: set[str] = field(default_factory=set)
    assigns: set[str] = field(default_factory=set)
    """The names that it defines other than by an import."""
    effects: _Effects = field(default_factory=_Effects)
    functions: dict[str, _Effects] = field(default_factory=dict)
    """What a call to each of its functions does to global names and to its parameters."""
    uses: set[str] = field(default_factory=set)
    uses_later: dict[str, set[str]] = field(default_factory=dict)
    """For each of its functions and classes, the names that it uses, and its own."""


def convert_notebook(data: bytes, *, name: str) -> tuple[dict[str, str], list[str]]:
    """Give Python text by file name, and notes that name every cell or line that is left out.

    The files are the notebook's own code, and what its cells write.
    """
    translator, cells, notes = Translator(), [], []
    left_out: dict[str, list[int]] = {}
    for number, source in code_cells(data, name=name):
        try:
            text, lines = translator.translate(source)
            cells += [_read_cell(number, text)] if text else []
        except MagicError as error:
            raise LoadError(f"{name} {error}") from None
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            if _CLASS_BOT.search(source) or FUNCTION_BOT.search(source):
                cells.append(_Cell(number=number, text=source))  # Loading it shows the error.
            else:
                left_out.setdefault("not being valid Python", []).append(number)
            continue
        if lines:
            shown = ", ".join(f"`{line:.40}`" for line in lines[:3])
            shown += " and more" if len(lines) > 3 else ""
            notes.append(f"code cell {number} of {name} plays without {shown}")
    files = translator.files
    has_bot = any(_has_bot(cell.text) for cell in cells)
    kept = _needed(cells) if has_bot or not any(file.endswith(".py") for file in files) else []
    if unneeded := sorted({cell.number for cell in cells} - {cell.number for cell in kept}):
        left_out["setting nothing that the bot uses"] = unneeded
    if kept:
        stem = PurePosixPath(name).stem
        files[f"{stem}_notebook.py" if f"{stem}.py" in files else f"{stem}.py"] = _script(kept)
    for reason, numbers in left_out.items():
        which = f"{plural(len(numbers), 'cell')} {', '.join(map(str, numbers))}"
        notes.append(f"{name} plays without code {which}, for {reason}")
    return files, notes


def code_cells(data: bytes, *, name: str) -> Iterator[tuple[int, str]]:
    try:
        notebook = msgspec.json.decode(decode_text(data), type=_Notebook)
    except (ValueError, RecursionError):
        raise LoadError(f"{name} is not a whole notebook. Save it again") from None
    cells = ["".join(cell.source) for cell in notebook.cells if cell.cell_type == "code"]
    if sum(len(cell) + 50 for cell in cells) > _MOST_CODE:
        raise LoadError(f"{name} has more than {_MOST_CODE:,} characters of code")
    for number, cell in enumerate(cells, start=1):
        if len(cell) > _LARGEST_CELL:
            raise LoadError(f"{name} has a cell of more than {_LARGEST_CELL:,} characters")
        if cell.strip():
            yield number, cell.replace("\r\n", "\n").lstrip("\n") + "\n"


def _has_bot(text: str) -> bool:
    return any(pattern.search(text) for pattern in (_CLASS_BOT, FUNCTION_BOT, _CHOICE))


def _needed(cells: Sequence[_Cell]) -> list[_Cell]:
    """Keep the cells up to the last with a bot, and later ones that set what the bot uses.

    The rest try the bot out or draw charts, which would fail or take long in a match.
    """
    # Beside a class, a function such as `test_agent` is no bot.
    ends = [cell.number for cell in cells if _CLASS_BOT.search(cell.text)]
    ends = ends or [cell.number for cell in cells if FUNCTION_BOT.search(cell.text)]
    if not ends:
        return list(cells)
    waiting = [cell for cell in cells if cell.number <= ends[-1] or _CHOICE.search(cell.text)]
    defined = {name for cell in waiting for name in cell.defines}
    imported = {name for cell in cells for name in cell.defines - cell.assigns}
    functions: dict[str, _Effects] = {}
    definers, changers = dict[str, list[_Cell]](), dict[str, list[_Cell]]()
    for cell in cells:
        for name in cell.defines - defined:
            definers.setdefault(name, []).append(cell)
        functions |= cell.functions
        for name in cell.assigns | _changed(cell.effects, functions, imported=imported):
            changers.setdefault(name, []).append(cell)
    kept: dict[int, _Cell] = {}
    while waiting:
        if (cell := waiting.pop()).number not in kept:
            kept[cell.number] = cell
            waiting += [each for name in cell.uses for each in definers.pop(name, ())]
            # A function sees the last value that any cell gave to a name.
            later = set[str]().union(*cell.uses_later.values())
            waiting += [each for name in later for each in changers.pop(name, ())]
    return [kept[number] for number in sorted(kept)]


def _changed(effects: _Effects, functions: dict[str, _Effects], *, imported: set[str]) -> set[str]:
    """Find the names that a cell changes, itself or by a call such as `train(model)`."""
    changed, waiting, seen = set[str](), [effects], set[str]()
    while waiting:
        each = waiting.pop()
        changed |= (each.sets | (each.calls_on - imported)) - each.parameters
        for name, passed in each.calls:
            if called := functions.get(name):
                if called.parameters & (called.sets | called.calls_on):
                    changed |= passed - each.parameters
                waiting += [] if name in seen else [called]
                seen.add(name)
    return changed


def _script(cells: Sequence[_Cell]) -> str:
    script = "\n".join(cell.text for cell in cells)
    if not (_CLASS_BOT.search(script) or _CHOICE.search(script)):
        script += _choose_agent(cells, names=FUNCTION_BOT.findall(script))
    # Any cell may start with such an import, but in a file it must come first.
    return "".join(_FUTURE_IMPORT.findall(script)) + _FUTURE_IMPORT.sub("", script)


def _choose_agent(cells: Sequence[_Cell], *, names: Sequence[str]) -> str:
    """Give a line that names the agent. A notebook's last function is often something else."""
    if "get_robot_move" in names:
        return ""
    uses = {name: used for cell in cells for name, used in cell.uses_later.items()}
    helpers = {used for name in names for used in uses.get(name, set()) - {name}}
    agents = [name for name in dict.fromkeys(names) if name in uses and name not in helpers]
    if len(agents) > 1:
        raise LoadError(say_ambiguous(agents))
    # Another function may wrap it, and then Kaggle's rule and the loader decide.
    is_wrapped = any(used & {*agents} - {name} for name, used in uses.items())
    return f"\nBOT = {agents[0]}\n" if agents and not is_wrapped else ""


def _read_cell(number: int, text: str) -> _Cell:
    with warnings.catch_warnings(action="ignore"):
        table, tree = symtable.symtable(text, "cell", "exec"), ast.parse(text)
    own = [each for each in table.get_symbols() if each.is_local()]
    uses_later: dict[str, set[str]] = {}
    for child in table.get_children():
        uses_later.setdefault(child.get_name(), {child.get_name()}).update(_globals_in(child))
    agents, functions = FUNCTION_BOT.findall(text), {}
    for node in tree.body:
        # A call to the agent only tries it out, whatever it remembers.
        if isinstance(node, ast.FunctionDef) and node.name not in agents:
            parameters = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
            visible = uses_later[node.name] | parameters
            functions[node.name] = _effects(node.body, visible=visible, parameters=parameters)
    return _Cell(
        number=number,
        text=text,
        defines={each.get_name() for each in own},
        assigns={each.get_name() for each in own if not each.is_imported()},
        effects=_effects(tree.body, visible=_globals_in(table), parameters=set()),
        functions=functions,
        uses=_globals_in(table),
        uses_later=uses_later,
    )


def _effects(body: Sequence[ast.AST], *, visible: set[str], parameters: set[str]) -> _Effects:
    sets, calls_on, calls = set(), set(), []
    for node in _run_at_once(body):
        match node:
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                sets.add(_first_name(node))
            case ast.Global(names):
                sets.update(names)
            case ast.Expr(ast.Call(ast.Attribute(owner))) | ast.Call(ast.Attribute(owner, "fit")):
                calls_on.add(_first_name(owner))
            case ast.Call(ast.Name(name), args, keywords):
                passed = map(_first_name, [*args, *(each.value for each in keywords)])
                calls.append((name, visible.intersection(passed)))
    return _Effects(
        sets=sets & visible, calls_on=calls_on & visible, calls=calls, parameters=parameters
    )


def _run_at_once(body: Sequence[ast.AST]) -> Iterator[ast.AST]:
    """Walk some code, but not the functions and classes that it defines."""
    waiting = list(body)
    while waiting:
        node = waiting.pop()
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node
            waiting += ast.iter_child_nodes(node)


def _first_name(node: ast.expr) -> str:
    """Give `book` for `book.lines[3]`, and nothing for `Ada().moves`, which is a new object's."""
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _globals_in(table: symtable.SymbolTable) -> set[str]:
    names = {each.get_name() for each in table.get_symbols() if each.is_global()}
    return names.union(*map(_globals_in, table.get_children()))
