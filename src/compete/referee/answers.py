"""Reading JSON from a process that cannot be trusted."""

import msgspec

from compete.platform.dialect import ProtocolError
from compete.platform.values import Json, brief, decode
from compete.referee.host.wire import DEEPEST_ANSWER


def read_json(line: bytes) -> Json:
    try:
        value = decode(line)
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise ProtocolError(f"sent {quote(line)}, which is not a line of JSON") from None
    except RecursionError:
        pass
    else:
        if len(line) <= 2 * DEEPEST_ANSWER or not _is_deeper(value, DEEPEST_ANSWER):
            return value
    raise ProtocolError(f"sent an answer nested more than {DEEPEST_ANSWER} deep")


def quote(line: bytes) -> str:
    return brief(line[:200].decode(errors="replace"))


def _is_deeper(value: Json, depth: int) -> bool:
    if not isinstance(value, list | dict):
        return False
    parts = value.values() if isinstance(value, dict) else value
    return depth == 0 or any(_is_deeper(part, depth - 1) for part in parts)
