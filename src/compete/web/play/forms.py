"""What a page posts to start a match or a review. Whoever sends it may be a stranger."""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from random import Random

from msgspec import Struct

from compete.entrants.catalogue import read_spec
from compete.entrants.environment import Environment
from compete.platform.errors import InputError, checking_field, unknown
from compete.platform.game import Game
from compete.platform.options import options_of, read_option, show_value
from compete.platform.store import Reader, Store
from compete.platform.text.words import counted
from compete.settings import Settings
from compete.tournament.single_match import Start, read_name, seat_names, start_from, viewpoint
from compete.web.config import Config

_NUMBER_OR_WORD = re.compile(r"[\w+-]*|-?\d*\.\d+")


class SeatForm(Struct, frozen=True, forbid_unknown_fields=True):
    """A bot with its options, as in `depth=4,threads=2`. With no bot, a person with a name."""

    bot: str = ""
    options: str = ""
    name: str = ""


class StartForm(Struct, frozen=True, forbid_unknown_fields=True):
    """The position after a ply of a stored match."""

    match: int
    ply: int


class MatchForm(Struct, frozen=True, forbid_unknown_fields=True):
    game: str
    seats: list[SeatForm]
    options: dict[str, str] = {}
    start: StartForm | None = None
    """With this, the options are those of the stored match."""


class ReviewForm(Struct, frozen=True, forbid_unknown_fields=True):
    match: int
    bot: str


@dataclass(frozen=True, kw_only=True)
class Lineup:
    """A form that has been checked."""

    form: MatchForm
    game: Game
    settings: Settings
    specs: list[str]
    """Empty for a person."""
    names: list[str]
    start: Start | None

    @property
    def people(self) -> list[int]:
        return [seat for seat, spec in enumerate(self.specs) if not spec]


def read_form(form: MatchForm, *, environment: Environment, config: Config) -> Lineup:
    registry = environment.registry
    if form.game not in registry.games:
        raise unknown("game", form.game, registry.games)
    kind = registry.games[form.game]
    defaults = {name: show_value(option.default) for name, option in options_of(kind).items()}
    options = {name: value for name, value in form.options.items() if value != defaults.get(name)}
    for name, value in options.items():
        with checking_field(f"option {name}"):
            read_option(kind, name, value, label=form.game)
            _refuse_files({name: value}, allowed=config.files)
    start = None
    if form.start:
        start = _read_start(form, form.start, environment)
        options = {name: show_value(value) for name, value in start.match.pool.options.items()}
    with checking_field("options" if len(form.seats) in kind.seats else "seats"):
        settings = config.settings.replace(game=form.game, options=options, seats=len(form.seats))
        game, _ = settings.rules, settings.pool
    bots = environment.catalogue.on_offer(form.game)
    specs, people = [], []
    for seat, each in enumerate(form.seats):
        with checking_field(f"seat {seat}"):
            specs.append(_spec(each, bots=bots, files=config.files))
            people += [] if each.bot else [read_name(each.name, bots=bots)]
    lineup = Lineup(
        form=form,
        game=game,
        settings=settings,
        specs=specs,
        start=start,
        names=seat_names(specs, people=people, bots=bots),
    )
    with checking_field("seats"):
        viewpoint(game.start(game.setup(len(specs), Random(0))), lineup.people)
    return lineup


def _read_start(form: MatchForm, wanted: StartForm, environment: Environment) -> Start:
    with Store(environment.db) as store:
        match = Reader(store, public=True).match(wanted.match)
    if (match.game, len(match.seats)) != (form.game, len(form.seats)):
        seats = counted(len(match.seats), "seat")
        raise InputError(f"Match {match.id} is of {match.game}, with {seats}.")
    return start_from(match, environment.registry.game_of(match.pool), ply=wanted.ply)


def _spec(seat: SeatForm, *, bots: Collection[str], files: Collection[str]) -> str:
    """Only a bot on offer: a spec could also be a path, or a version from the database."""
    if not seat.bot:
        return ""
    if seat.bot not in bots:
        raise unknown("bot", seat.bot, bots)
    text = f"{seat.bot}:{seat.options}" if seat.options.strip() else seat.bot
    spec = read_spec(text, names=bots)
    if spec.name != seat.bot:
        raise InputError(f"{seat.options!r} cannot be read as options of {seat.bot}.")
    _refuse_files(spec.options, allowed=files)
    return text


def _refuse_files(options: Mapping[str, str], *, allowed: Collection[str]) -> None:
    """Any option might name a file, whose contents an error or a setup would then give away."""
    for name, value in options.items():
        parts = [part.strip() for part in value.split(",")]
        is_plain = all(_NUMBER_OR_WORD.fullmatch(part) for part in parts)
        is_file = any(map(os.path.isfile, [value, value.strip(), *parts]))
        if value not in allowed and (is_file or not is_plain):
            raise InputError(
                f"The option {name} could name a file, which a page may not do. "
                "To offer one, start the server with --allow-file FILE."
            )
