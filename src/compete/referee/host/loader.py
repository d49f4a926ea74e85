"""Finding the bot in a file. This runs the file, so it belongs inside the sandbox."""

import os
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pkgutil import resolve_name
from types import CodeType, ModuleType

from compete.platform.bot import Bot
from compete.platform.textfiles import decode_text
from compete.referee.host.wire import Code

# Not the file's own name: a dropped random.py must not hide the standard library's.
MODULE = "dropped_bot"


class NotABotError(Exception):
    """The file ran, but does not hold exactly one bot."""


def load_bot(code: Code) -> type[Bot]:
    if code.target:
        installed: type[Bot] = resolve_name(code.target)
        return installed
    module = _run(code)
    candidates = _candidates(module, folder=os.path.dirname(code.script))
    if len(candidates) > 1:
        names = " and ".join(sorted(each.__name__ for each in candidates))
        raise NotABotError(f"it has more than one bot, {names}. Keep one in each file")
    if candidates:
        return candidates[0]
    for game in code.adapters:
        if adapted := resolve_name(game).adapt(module):
            kind: type[Bot] = adapted
            return kind
    raise NotABotError("it has no subclass of compete.Bot with a method choose(self, state)")


def _run(code: Code) -> ModuleType:
    loader = SourceFileLoader(MODULE, code.script)
    spec = ModuleSpec(MODULE, loader, origin=code.script)
    spec.has_location = True
    if code.is_package:
        folder = os.path.dirname(code.script)
        spec.submodule_search_locations = [folder]
        sys.path.insert(0, folder)
    module = sys.modules[MODULE] = module_from_spec(spec)
    exec(_compile(code.script), vars(module))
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
    """The file's own bots, else those it imports from its folder; never their base classes."""
    bots = {
        each
        for each in vars(module).values()
        if isinstance(each, type) and issubclass(each, Bot) and each.choose is not Bot.choose
    }
    own = [each for each in bots if each.__module__ == MODULE] or [
        each
        for each in bots
        if str(getattr(sys.modules.get(each.__module__), "__file__", "")).startswith(folder)
    ]
    return [each for each in own if not any(each in other.__mro__[1:] for other in own)]
