"""The `jsonl` protocol, in which a program in any language plays any game. It is a plugin too."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from random import Random

from compete.platform.dialect import CHATTER, Dialect, ProtocolError
from compete.platform.game import State
from compete.platform.hooks import hookimpl
from compete.platform.values import RESIGN, Event, Json, Move, brief, encode
from compete.referee.in_bot.wire import quote, read_json

VERSION = 1
"""Raise this when a key goes or changes its meaning. A new key needs no new version."""
MOST_LISTED = 4096
SAMPLED = 16

_READY = f'{{"protocol": {VERSION}}}'
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class JsonLines(Dialect):
    name = "jsonl"
    reusable = True

    def greet(self) -> None:
        briefing = self.briefing
        self._rng, self._is_ready = Random(briefing.seed), False
        self._say(
            {
                "type": "start",
                "protocol": VERSION,
                "game": briefing.game.name,
                "rules_version": briefing.game.version,
                "options": briefing.game.options,
                "seat": briefing.seat,
                "seats": briefing.seats,
                "seed": briefing.seed % 2**31,  # It fits every language's integers.
                "move_time": briefing.limits.move_time,
                "bank": briefing.limits.bank,
                "keeps_time": briefing.limits.keeps_time,
                "info": briefing.settings,
                "setup": briefing.setup,
            }
        )

    def ask(self, state: State, *, events: Sequence[Event], time_left: float, bank: float) -> None:
        self._say(
            {
                "type": "move",
                "time_left": round(time_left, 4),
                "bank": round(bank, 4),
                "view": state.view(self.briefing.seat),
                "events": events,
                **self._moves(state),
            }
        )

    def hear(self, line: bytes) -> Move:
        line = line.removeprefix(_BYTE_ORDER_MARK).strip()  # .NET starts its output with one.
        if not line:
            return CHATTER
        if self._is_ready:
            message = _read_message(line, "move", "resign", due='{"move": ...}')
            self.note = message.get("note")
            return RESIGN if message.get("resign") is True else message.get("move")
        version = _read_message(line, "protocol", due=_READY)["protocol"]
        if type(version) is not int or version != VERSION:
            raise ProtocolError(
                f"speaks version {brief(version)} of jsonl, and this referee speaks {VERSION}"
            )
        self._is_ready = True
        return None

    def _moves(self, state: State) -> Mapping[str, Json]:
        seat = self.briefing.seat
        legal = state.legal_moves(seat)
        with suppress(OverflowError):  # More than a machine word can count.
            if len(legal) <= MOST_LISTED:
                return {"legal_moves": list(legal)}
        sample = [state.random_move(seat, self._rng) for _ in range(SAMPLED)]
        return {"legal_moves": None, "sample_moves": sample}

    def _say(self, message: Json) -> None:
        self.send(encode(message) + b"\n")


def _read_message(line: bytes, *keys: str, due: str) -> Json:
    message = read_json(line) if line.startswith(b"{") else {}
    if message.keys().isdisjoint(keys):
        raise ProtocolError(
            f"printed {quote(line)} where {due} was due. Print other lines on stderr"
        )
    return message


@hookimpl
def compete_dialects() -> list[type[Dialect]]:
    return [JsonLines]
