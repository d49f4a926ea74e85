"""Finding the bot in a file. This runs the file, so it belongs inside the sandbox."""

import marshal
import os
import random
import sys
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from pkgutil import resolve_name
from types import CodeType, FunctionType, ModuleType
from typing import Any

from compete.platform.bot import Bot
from compete.platform.game import Game
from compete.platform.game_modules import PREFIX, compile_source, share_rules
from compete.platform.options import read_options
from compete.platform.values import decode, encode
from compete.referee.in_bot.wire import Code

# Not the file's own name: a dropped random.py must not hide the standard library's.
MODULE = "dropped_bot"
KAGGLE_FOLDER = "/kaggle_simulations/agent"
"""Where Kaggle puts an agent's files. Here they are in its working folder."""
_BOT_CLASS = "subclass of compete.Bot with a method choose(self, state)"


class NotABotError(Exception):
    """The file ran, but does not hold exactly one bot."""


def preload(modules: Iterable[str], *, prepare: Iterable[str], rules: str = "") -> None:
    """Import libraries ahead of a bot, and call `prepare()` of each installed bot's module."""
    if rules:
        share_rules(Path(rules))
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
    module = _run(code, folder=os.path.dirname(code.script))
    chosen, classes = vars(module).get("BOT"), _bot_classes(module, code)
    if isinstance(chosen, type):
        if not _can_play(chosen):
            raise NotABotError(f"its BOT, {chosen.__name__}, is no {_BOT_CLASS}")
        return chosen
    meant = vars(module).get(chosen) if isinstance(chosen, str) else None
    if isinstance(chosen, Bot) or (isinstance(meant, type) and _can_play(meant)):
        name = chosen if isinstance(chosen, str) else type(chosen).__name__
        raise NotABotError(f"its BOT must be the class itself. Write BOT = {name}")
    # Any other `BOT` is some value of the author's, as in `BOT, RIVAL = 1, 2`.
    if isinstance(chosen, FunctionType) or (callable(chosen) and not classes):
        return _kaggle_bot(module, code, chosen=chosen)
    if classes:
        _require_one([each.__name__ for each in classes])
        return classes[0]
    for game in code.adapters:
        if game.startswith(PREFIX) and code.rules:  # Only the version that is played is here.
            game = code.rules.target
        if adapted := resolve_name(game).adapt(module):
            kind: type[Bot] = adapted
            return kind
    return _kaggle_bot(module, code)


def _require_one(names: Sequence[str]) -> None:
    if len(names) > 1:
        raise NotABotError(say_ambiguous(names))


def say_ambiguous(names: Sequence[str]) -> str:
    """Tell an author that several classes or functions could play, and how to choose."""
    shown = [f"{name:.40}" for name in names[:6]]
    return (
        f"it has more than one bot, {', '.join(shown[:-1])} and {shown[-1]}. "
        f"Say which plays with a last line such as BOT = {shown[0]} or BOT = {shown[-1]}"
    )


def _kaggle_bot(module: ModuleType, code: Code, *, chosen: Any = None) -> type[Bot]:
    from compete.referee.in_bot import kaggle  # Few bots need it.

    problem = f"it has no {_BOT_CLASS}"
    if (function := chosen or kaggle.last_callable(module)) is None:
        raise NotABotError(problem)
    if not chosen:
        _require_one(kaggle.possible_agents(module))
    is_agent = bool(chosen) or kaggle.is_named_as_agent(function)
    if (rules := code.rules) is None:
        if is_agent:
            return type("KaggleBot", (Bot,), {"__doc__": "An agent written for Kaggle."})
        raise NotABotError(problem)
    agent = kaggle.Agent(function, path=code.script, clock=rules.clock)
    game = load_game(rules.target, encode(rules.options))
    try:
        if adapted := game.adapt_kaggle(agent):
            return adapted
    except ValueError as error:
        raise NotABotError(f"{problem}. If it is an agent for Kaggle, {error}") from None
    if is_agent:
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
        # Where `default_rng()` gets its entropy when it is given no seed.
        numpy_random.bit_generator.randbits = random.Random(seed + 1).getrandbits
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
        return compile_source(file.read().replace(KAGGLE_FOLDER.encode(), b"."), script)


def _can_play(kind: type) -> bool:
    is_abstract = getattr(kind, "__abstractmethods__", None)
    return issubclass(kind, Bot) and kind.choose is not Bot.choose and not is_abstract


def _bot_classes(module: ModuleType, code: Code) -> list[type[Bot]]:
    """List the public bots that a file defines, or imports from its own folder.

    A class that it imports as the base of a public one of its own is not among them.
    If none of its subclasses of Bot is public, list the private ones.
    """
    folder = [os.path.dirname(code.script), *code.above][-1]

    def is_authors(kind: type) -> bool:
        if kind.__module__ == MODULE:
            return True
        file = getattr(sys.modules.get(kind.__module__), "__file__", None)
        # A path that the bot added to `sys.path` may lead through its scratch folder.
        return bool(file and os.path.realpath(file).startswith(os.path.realpath(folder) + os.sep))

    classes = dict.fromkeys(each for each in vars(module).values() if isinstance(each, type))
    bots = [each for each in classes if issubclass(each, Bot) and each is not Bot]
    bots = [each for each in bots if is_authors(each)]
    public = [each for each in bots if not each.__name__.startswith("_")]
    bases = {base for each in public if each.__module__ == MODULE for base in each.__mro__}
    public = [each for each in public if each.__module__ == MODULE or each not in bases]
    return [each for each in public or bots if _can_play(each)]
