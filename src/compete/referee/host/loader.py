"""Finding the bot in a file. This runs the file, so it belongs inside the sandbox."""

import marshal
import os
import random
import sys
import warnings
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from pkgutil import resolve_name
from types import CodeType, FunctionType, ModuleType

from compete.platform.bot import Bot
from compete.platform.game import Game
from compete.platform.options import read_options
from compete.platform.textfiles import decode_text
from compete.platform.values import decode, encode
from compete.referee.host.wire import Code

# Not the file's own name: a dropped random.py must not hide the standard library's.
MODULE = "dropped_bot"


class NotABotError(Exception):
    """The file ran, but does not hold exactly one bot."""


def preload(modules: Iterable[str], *, prepare: Iterable[str]) -> None:
    """Import libraries ahead of a bot, and call `prepare()` of each installed bot's module."""
    for module in modules:
        with suppress(ImportError):  # The bot that needs it will meet the same error itself.
            import_module(module)
    for module in prepare:
        getattr(import_module(module), "prepare", lambda: None)()


def load_bot(code: Code, *, seed: int) -> type[Bot]:
    """Seed the global generators, run the bot's file and give its class."""
    _seed_globals(seed + 1)  # Not the seed of the bot's own generator.
    if code.target:
        installed: type[Bot] = resolve_name(code.target)
        return installed
    folder = os.path.dirname(code.script)
    module = _run(code, folder=folder)
    candidates = _candidates(module, folder=folder)
    if len(candidates) > 1:
        names = " and ".join(sorted(each.__name__ for each in candidates))
        raise NotABotError(f"it has more than one bot, {names}. Start each helper's name with _")
    if candidates:
        return candidates[0]
    for game in code.adapters:
        if adapted := resolve_name(game).adapt(module):
            kind: type[Bot] = adapted
            return kind
    return _kaggle_bot(module, code)


def _kaggle_bot(module: ModuleType, code: Code) -> type[Bot]:
    from compete.referee.host import kaggle  # Few bots need it.

    problem = "it has no subclass of compete.Bot with a method choose(self, state)"
    if (function := kaggle.last_callable(module)) is None:
        raise NotABotError(problem)
    if (rules := code.rules) is None:
        if kaggle.is_named_as_agent(function):
            return type("KaggleBot", (Bot,), {"__doc__": "An agent written for Kaggle."})
        raise NotABotError(problem)
    agent = kaggle.Agent(function, path=code.script, move_time=rules.move_time, bank=rules.bank)
    game = load_game(rules.target, encode(rules.options))
    try:
        if adapted := game.adapt_kaggle(agent):
            return adapted
    except ValueError as error:
        raise NotABotError(f"{problem}. If it is an agent for Kaggle, {error}") from None
    if kaggle.is_named_as_agent(function):
        problem += f", and {game.name} takes no agents written for Kaggle"
    raise NotABotError(problem)


@cache
def load_game(target: str, options: bytes) -> Game:
    """The rules, from `module:Class` and their options as JSON."""
    rules = resolve_name(target)
    game: Game = rules(**read_options(rules, decode(options), label="game"))
    return game


def precompile(script: str) -> bytes:
    """A script's bytecode. Empty after an error or a warning, so that each match shows it."""
    try:
        with warnings.catch_warnings(action="error"):
            return marshal.dumps(_compile(script))
    except Exception:
        return b""


def _seed_globals(seed: int) -> None:
    """Without this, every fork would repeat its template's numbers."""
    random.seed(seed)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(seed % 2**32)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)


def _run(code: Code, *, folder: str) -> ModuleType:
    # By hand: `module_from_spec` would add a twentieth to the cost of starting a bot.
    module = sys.modules[MODULE] = ModuleType(MODULE)
    module.__file__, module.__package__ = code.script, ""
    module.__loader__ = SourceFileLoader(MODULE, code.script)
    module.__spec__ = spec = ModuleSpec(MODULE, module.__loader__, origin=code.script)
    spec.has_location = True
    if code.is_package:
        module.__package__ = MODULE
        module.__path__ = spec.submodule_search_locations = [folder]
        sys.path[:0] = [folder, *code.above]
        # A log that it writes beside `__file__` then lands in its scratch folder.
        if os.path.realpath(link := os.path.abspath(os.path.basename(code.script))) == code.script:
            module.__file__ = link
    exec(marshal.loads(code.bytecode) if code.bytecode else _compile(code.script), vars(module))
    return module


def _compile(script: str) -> CodeType:
    with open(script, "rb") as file:
        source = file.read()
    try:
        return compile(source, script, "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        pass
    # Python reads only UTF-8 or what a file declares, but editors on Windows save other things.
    return compile(decode_text(source), script, "exec", dont_inherit=True)


def _candidates(module: ModuleType, *, folder: str) -> list[type[Bot]]:
    """The file's own bots, else those it imports from its folder, less their helpers."""
    bots = {
        each
        for each in vars(module).values()
        if isinstance(each, type) and issubclass(each, Bot) and each.choose is not Bot.choose
    }
    own = [each for each in bots if each.__module__ == MODULE]
    if len(own) == 1:
        return own
    own = own or [
        each
        for each in bots
        if str(getattr(sys.modules.get(each.__module__), "__file__", "")).startswith(folder)
    ]
    return _without_helpers(own)


def _without_helpers(bots: list[type[Bot]]) -> list[type[Bot]]:
    """Leave out names that start with `_`, then classes that another uses, then base classes."""
    bots = [each for each in bots if not each.__name__.startswith("_")] or bots
    bots = [each for each in bots if not any(_uses(other, each) for other in bots)] or bots
    return [each for each in bots if not any(each in other.__mro__[1:] for other in bots)]


def _uses(user: type[Bot], helper: type[Bot]) -> bool:
    """Whether the methods of one class name another, which is not a base of its own."""
    waiting = [each.__code__ for each in vars(user).values() if isinstance(each, FunctionType)]
    while waiting and not issubclass(user, helper):
        code = waiting.pop()
        if helper.__name__ in code.co_names:
            return True
        waiting += [each for each in code.co_consts if isinstance(each, CodeType)]
    return False
