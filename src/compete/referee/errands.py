"""Short tasks in the real sandbox before any match: proving the guards, and inspecting a bot."""

import logging
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from random import Random

import msgspec

from compete.platform.dialect import Briefing
from compete.platform.game import Game, usual_seats
from compete.platform.options import show_value
from compete.platform.records import Entrant, Limits
from compete.platform.registry import Registry
from compete.platform.values import Json
from compete.referee.host import wire
from compete.referee.launcher import Guards, Launcher
from compete.referee.manifest import Program
from compete.referee.player import Player
from compete.referee.sandbox.kernel import SandboxError
from compete.referee.snapshot import UnfitBotError
from compete.referee.switchboard import Switchboard

log = logging.getLogger(__name__)


def proven_launcher(
    registry: Registry,
    *,
    snapshots: Callable[[str], bytes],
    private: Sequence[Path] = (),
    game: Game | None = None,
) -> Launcher:
    """A launcher whose guards have just been seen to hold. Raises SandboxError, with the cause."""
    if sys.platform != "linux":
        raise SandboxError(f"it needs Linux, and this is {sys.platform}")

    def attempt(*, tmpfs: bool) -> Launcher:
        guards = Guards(confined=True, tmpfs=tmpfs, private=private)
        launcher = Launcher(registry, guards, snapshots=snapshots)
        try:
            if breaches := find_breaches(launcher, game=game):
                raise SandboxError(f"a confined process could {', '.join(breaches)}")
        except BaseException:
            launcher.close()
            raise
        return launcher

    try:
        return attempt(tmpfs=True)
    except SandboxError as error:
        launcher = attempt(tmpfs=False)
        log.warning("Scratch folders are on disk, and capped by measuring them: %s.", error)
        return launcher


def find_breaches(launcher: Launcher, *, game: Game | None = None) -> list[str]:
    """What a bot started by this launcher could do that it must not."""
    canary = Path(launcher.workspace, "canary")
    canary.touch()
    limits = Limits(move_time=1, bank=0)
    try:
        answer = _await(launcher.assign(wire.Prove(str(canary)), limits, game=game))
    except UnfitBotError as error:
        raise SandboxError(f"its proof failed: {error}") from None
    return list(answer)


def inspect_bot(
    launcher: Launcher, entrant: Entrant, *, name: str, limits: Limits, game: Game | None
) -> wire.Description:
    """Load a bot as a match would. Raises UnfitBotError, with its traceback, if that fails."""
    code = launcher.code_of(entrant)
    if isinstance(code, Program):
        if game is not None and code.game in (None, game.name):
            _greet(launcher, entrant, game=game, limits=limits)
        settings = {key: show_value(value) for key, value in code.settings.items()}
        summary = f"A program that speaks {code.dialect.name}."
        return wire.Description(game=code.game, summary=summary, options=settings)
    task = wire.Inspect(code=code, name=name, options=entrant.options)
    answer = _await(launcher.assign(task, limits, entrant=entrant, game=game))
    try:
        return msgspec.convert(answer, wire.Description)
    except msgspec.ValidationError:
        raise UnfitBotError("it wrote to the referee's pipe while loading") from None


def _greet(launcher: Launcher, entrant: Entrant, *, game: Game, limits: Limits) -> None:
    """Start a program and wait until it is ready. Raises UnfitBotError if it never is."""
    seats = usual_seats(game)
    try:
        setup = game.setup(seats, Random(0))
    except Exception:  # The rules' failure, which its matches will report.
        return
    briefing = Briefing(
        game=game, setup=setup, seat=0, seats=seats, seed=0, limits=limits, settings={}
    )
    _await(launcher.seat(entrant, briefing))


def _await(player: Player) -> Json:
    with closing(Switchboard(move_time=1)) as switchboard:
        switchboard.add(player)
        switchboard.wait()
        if player.forfeit and player.answer is None:
            detail = player.forfeit.detail
            raise UnfitBotError(f"{detail}\n{player.process.transcript()}".strip())
        return player.answer
